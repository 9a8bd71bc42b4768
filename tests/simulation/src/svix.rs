//! What differs for a customer with a `svix` endpoint, and for its receiver.

use serde_json::{Value, json};
use watchpost_domain::ids::{EndpointId, EventId};
use watchpost_domain::svix::HasSvixId;
use watchpost_store::ports::Post;

use crate::api::{Api, input, text};
use crate::world::World;

/// A custom header with the endpoint's description, since Svix's headers name neither the endpoint nor the delivery.
const NAME_HEADER: &str = "X-Name";

/// `operator` has the operator's key, since no customer can make one in a native workspace. Returns it with its secret.
pub async fn create_endpoint(operator: &mut Api, workspace: &str, mut fields: Value) -> Option<(EndpointId, String)> {
    let mut key = [0; 24];
    operator.world.fill(&mut key);
    let secret = key.iter().fold("whsec_".to_owned(), |text, byte| format!("{text}{byte:02x}"));
    fields["secret"] = json!(secret);
    fields["description"] = fields["url"].clone();
    fields["headers"] = json!({NAME_HEADER: fields["url"]});
    let create = async |s: &watchpost_service::Service, c: &_| {
        s.create_svix_endpoint(&s.application(c, workspace).await?, &input(fields.clone())).await
    };
    let created = operator.try_call(create).await.ok()?;
    Some((EndpointId::from_svix_id(&text(&json!(created)["id"])).expect("an endpoint's id"), secret))
}

/// Returns the new secret.
pub async fn rotate(api: &mut Api, workspace: &str, id: &EndpointId) -> String {
    let body = json!({"gracePeriodSeconds": api.world.pick(&[0, 60])});
    let rotate = async |s: &watchpost_service::Service, c: &_| {
        s.rotate_svix_secret(&s.application(c, workspace).await?, &id.svix_id(), &input(body.clone())).await
    };
    text(&json!(api.call(rotate).await)["key"])
}

/// The ids of the delivery and the endpoint that a request is for. A `svix` endpoint gets a second delivery of an event
/// only once all is calm, so it is the newest.
pub fn identify(world: &World, post: &Post) -> (String, String) {
    let header = |name| post.headers.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value.as_str());
    let Some(event) = EventId::from_svix_id(header("svix-id")) else {
        return (header("X-Webhook-Delivery").to_owned(), header("X-Webhook-Endpoint").to_owned());
    };
    let notes = world.notes.lock();
    let endpoint = &notes.described[header(NAME_HEADER)];
    (notes.newest_delivery[&(endpoint.clone(), event)].to_string(), endpoint.to_string())
}
