//! The one place that builds a request to a receiver.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::headers::Stamp;
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{HasSvixId, SvixStamp};
use watchpost_store::body::{body_id, render_body};
use watchpost_store::ports::{Post, ReadReply};
use watchpost_store::records::endpoint_secrets::{open_credentials, open_headers, open_previous_secrets, open_secret};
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
    let parts = body.each_ref().map(|part| &part[..]);
    let unix_seconds = store.clock().wall().secs();
    let profile = endpoint.profile();
    let headers = match profile {
        Profile::Native => Stamp {
            secret: &secrets.current,
            previous_secret: secrets.previous.first(),
            body_id: body_id(delivery),
            delivery: &delivery.id,
            endpoint: &endpoint.id,
            brand: settings.header_brand.as_deref(),
            unix_seconds,
            is_test: delivery.event.is_test,
        }
        .headers(&parts, secrets.headers.clone()),
        Profile::Svix => SvixStamp {
            secret: &secrets.current,
            earlier_secrets: &secrets.previous,
            message_id: &event.id.svix_id(),
            unix_seconds,
            content_type: event.extras.content_type.as_deref(),
        }
        .headers(&parts, secrets.headers.clone()),
    };
    let is_svix = profile == Profile::Svix;
    let read_reply = match (endpoint.extras.keep_replies || is_svix, settings.keep_private_replies) {
        (false, _) => ReadReply::Never,
        (true, false) => ReadReply::IfPublic,
        (true, true) => ReadReply::Always,
    };
    Ok(Request::Signed(Post {
        url: endpoint.url.clone(),
        headers,
        body,
        url_rule: settings.url_rule(profile),
        keeps_case: is_svix,
        read_reply,
        reads_success: endpoint.extras.keep_replies && is_svix,
    }))
}

async fn open_secrets(store: &Store, endpoint: &Endpoint) -> Result<Secrets> {
    let mut headers = open_headers(store, endpoint).await?;
    if let Some(credentials) = open_credentials(store, endpoint).await?
        && !headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
    {
        headers.insert("Authorization".into(), credentials.basic_authorization());
    }
    Ok(Secrets {
        current: open_secret(store, endpoint).await?,
        previous: open_previous_secrets(store, endpoint).await?,
        headers,
    })
}
