//! The receiver that `watchpost doctor` points a deployment at, since the deployment may be unable to reach any other.
//!
//! It stores nothing. The delivery's own row says whether a request is the first attempt.

use serde::Deserialize;
use utoipa::IntoParams;
use watchpost_domain::access::Scope;
use watchpost_domain::signature::{verify, verify_standard};
use watchpost_store::body::body_id;
use watchpost_store::records::endpoint_secrets::open_secret;

use crate::deliveries::own_delivery;
use crate::endpoints::attached_endpoint;
use crate::{Caller, Error, Result, Service};

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SinkOptions {
    /// `true` answers a delivery's first attempt with 503 `planned_failure`.
    pub fail_first: Option<bool>,
}

/// An attempt as it arrived: the values of its headers, and its raw body.
pub struct SinkRequest<'a> {
    pub delivery_id: &'a str,
    pub endpoint_id: &'a str,
    pub signature: &'a str,
    pub standard_id: &'a str,
    pub standard_timestamp: &'a str,
    pub standard_signature: &'a str,
    pub body: &'a [u8],
}

/// What to do with a request that has passed every check.
#[derive(Debug, PartialEq, Eq)]
pub enum SinkAnswer {
    Acknowledge,
    FailAsPlanned,
}

impl Service {
    /// It takes the scope to write, so that a key which only reads cannot use it to test guesses at a secret.
    pub async fn receive_at_sink(
        &self,
        caller: &Caller,
        options: &SinkOptions,
        request: &SinkRequest<'_>,
    ) -> Result<SinkAnswer> {
        let store = &self.store;
        let delivery = own_delivery(store, caller, request.delivery_id, Scope::to_write).await?;
        if request.endpoint_id != delivery.endpoint.as_str() {
            return Err(mismatch("X-Webhook-Endpoint", "is not the delivery's endpoint"));
        }
        if request.standard_id != body_id(&delivery) {
            return Err(mismatch("webhook-id", "is not the id in the delivery's body"));
        }
        let endpoint = attached_endpoint(store, &delivery.tenant, &delivery.endpoint).await?;
        let secret = open_secret(store, &endpoint).await?;
        let now = store.clock().wall().secs();
        let unsigned = "is not a fresh signature of this body with the endpoint's secret";
        if !verify(secret.reveal(), request.signature, request.body, now) {
            return Err(mismatch("X-Webhook-Signature", unsigned));
        }
        let SinkRequest { standard_id, standard_timestamp, standard_signature, body, .. } = request;
        if !verify_standard(&secret, standard_id, standard_timestamp, standard_signature, body, now) {
            return Err(mismatch("webhook-signature", unsigned));
        }
        // An attempt is counted when it ends, so this holds whether or not the sender has claimed the delivery.
        let is_first = delivery.attempts == 0;
        Ok(if is_first && options.fail_first == Some(true) {
            SinkAnswer::FailAsPlanned
        } else {
            SinkAnswer::Acknowledge
        })
    }
}

/// Doctor sees only the status. A proxy is unlikely to answer 409, and unlike a 400 it opens no incident at once.
fn mismatch(header: &str, reason: &str) -> Error {
    Error::conflict("signature_mismatch", reason).at(header)
}
