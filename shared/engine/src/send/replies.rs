//! Making a receiver's reply fit to be kept.

use watchpost_domain::delivery::Delivery;
use watchpost_store::Store;
use watchpost_store::ports::ReplyBody;
use watchpost_store::records::reply::{SealedReply, seal_reply};

use crate::destination::{Destination, Secrets};

/// A shorter word of a header, such as `Bearer` or `1`, is no credential and may well be part of the message.
const SHORTEST_SECRET: usize = 8;

/// `None` if it cannot be kept. That is no reason to leave its attempt unrecorded.
pub async fn prepare_reply(
    store: &Store,
    delivery: &Delivery,
    body: &ReplyBody,
    to: &Destination,
) -> Option<SealedReply> {
    let body = ReplyBody { text: masked(&body.text, to.secrets.get()?), truncated: body.truncated };
    seal_reply(store, delivery, &body).await.inspect_err(|error| tracing::warn!(%error, "cannot keep a reply")).ok()?
}

/// A debug page may repeat the request's headers, or the secret, which those who read deliveries must not see.
fn masked(text: &str, secrets: &Secrets) -> String {
    let signing = [&secrets.current].into_iter().chain(&secrets.previous).map(|secret| secret.reveal());
    let headers = secrets.headers.values().flat_map(|value| value.split(' ').chain([value.as_str()]));
    let mut hidden: Vec<_> = signing.chain(headers).filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    // The longest first, since one may hold another.
    hidden.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    hidden.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
}
