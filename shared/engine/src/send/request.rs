//! The one place that builds a request to a receiver.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::headers::Stamp;
use watchpost_domain::ids::DeliveryId;
use watchpost_store::body::{body_id, render_body};
use watchpost_store::ports::{Post, ReadReply};
use watchpost_store::records::endpoint_secrets::{open_headers, open_previous_secret, open_secret};
use watchpost_store::records::event::Event;
use watchpost_store::tasks::rare;
use watchpost_store::{Error, Result, Store};

use crate::destination::{Destination, Secrets};

pub enum Request {
    Signed(Post),
    /// The endpoint's secrets do not open. That is recorded as an attempt, so that its owner sees it.
    Unsignable {
        delivery: DeliveryId,
        why: String,
    },
}

pub async fn build_request(store: &Store, delivery: &Delivery, event: &Event, to: &Destination) -> Result<Request> {
    let endpoint = &to.endpoint;
    let body = render_body(store, delivery, event).await?;
    let secrets = match to.secrets.get_or_try_init(|| rare(open_secrets(store, endpoint))).await {
        Err(Error::Unreadable(why)) => return Ok(Request::Unsignable { delivery: delivery.id.clone(), why }),
        opened => opened?,
    };
    let settings = store.settings().await?;
    let stamp = Stamp {
        secret: &secrets.current,
        previous_secret: secrets.previous.as_ref(),
        body_id: body_id(delivery),
        delivery: &delivery.id,
        endpoint: &endpoint.id,
        brand: settings.header_brand.as_deref(),
        unix_seconds: store.clock().wall().secs(),
        is_test: delivery.event.is_test,
    };
    let headers = stamp.headers(&body.each_ref().map(|part| &part[..]), secrets.headers.clone());
    let read_reply = match (endpoint.extras.keep_replies, settings.keep_private_replies) {
        (false, _) => ReadReply::Never,
        (true, false) => ReadReply::IfPublic,
        (true, true) => ReadReply::Always,
    };
    Ok(Request::Signed(Post { url: endpoint.url.clone(), headers, body, read_reply }))
}

async fn open_secrets(store: &Store, endpoint: &Endpoint) -> Result<Secrets> {
    Ok(Secrets {
        current: open_secret(store, endpoint).await?,
        previous: open_previous_secret(store, endpoint).await?,
        headers: open_headers(store, endpoint).await?,
    })
}
