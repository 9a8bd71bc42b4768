//! What must hold for the texts that Svix's API accepts.

use axum::http::{HeaderName, HeaderValue};
use watchpost_domain::guard::{Credentials, ReceiverUrl};
use watchpost_domain::ids::{EndpointId, EventId};
use watchpost_domain::signature::{Secret, verify_standard};
use watchpost_domain::svix::{self, HasSvixId, SvixId, SvixStamp};

use crate::query::Query;
use crate::texts::NOW;

pub fn id(text: &str) {
    let Some(id) = SvixId::parse("ep_", text) else { return };
    // Svix's own ids can have more microseconds than a step holds, so only ours come back as they were.
    let ours = EndpointId::of_svix(id).svix_id();
    let endpoint = EndpointId::from_svix_id(&ours).expect("an id that we wrote");
    assert_eq!(EndpointId::parse(endpoint.as_str()).as_ref(), Some(&endpoint));
    assert_eq!(EndpointId::from_svix_id(text).is_some(), ours == text);
    assert!(svix::check_uid::<EndpointId>("uid", Some(text)).is_err() && EventId::from_svix_id(text).is_none());
    let id = endpoint.to_svix();
    assert!(
        SvixId::first_at(id.time).with_prefix("ep_") <= ours && ours <= SvixId::last_at(id.time).with_prefix("ep_")
    );
}

pub fn names(text: &str) {
    // A name stands in a path, and in a list with commas.
    for name in [svix::check_name("a", text), svix::check_channel("a", text)].into_iter().flatten() {
        assert!(name == text && !name.is_empty() && !name.contains(['/', '?', '#', '%', ',', ' ']));
    }
    assert!(svix::check_text("a", text).is_err() || !text.contains('\0'));
    let given: Vec<_> = text.split(',').map(str::to_owned).collect();
    if let Ok(channels) = svix::check_channels(Some(&given)) {
        assert!(channels.is_sorted_by(|a, b| a < b) && given.iter().all(|channel| channels.contains(channel)));
    }
}

pub fn headers(text: &str) {
    let Ok(checked) = svix::check_headers(&crate::texts::pairs(text)) else { return };
    assert_eq!(svix::check_headers(&checked).as_ref(), Ok(&checked));
    let secret = &Secret::generate([7; 32]);
    let stamp = SvixStamp { secret, earlier_secrets: &[], message_id: "a", unix_seconds: NOW, content_type: None };
    let sent = stamp.headers(&[b"{}"], checked);
    for (name, value) in &sent {
        assert!(HeaderName::try_from(name).is_ok() && HeaderValue::from_bytes(value.as_bytes()).is_ok());
        assert_eq!(sent.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name)).count(), 1);
    }
}

/// A pure check: nothing is looked up or dialled.
pub fn credentials(text: &str) {
    let (address, credentials) = Credentials::split_from(text);
    let Ok(receiver) = ReceiverUrl::parse(&address) else { return };
    assert_eq!(receiver.url().host_str(), url::Url::parse(text).unwrap().host_str());
    assert!(Credentials::split_from(&address).1.is_none());
    if let Some(credentials) = credentials {
        assert!(HeaderValue::try_from(credentials.basic_authorization()).is_ok());
        let (again, same) = Credentials::split_from(&credentials.put_into(&address));
        assert_eq!((again, same.map(|it| it.0)), (address, Some(credentials.0)));
    }
}

pub fn secret(text: &str) {
    let Ok(secret) = Secret::import_svix(text) else { return };
    assert_eq!(Secret::import_svix(secret.reveal()).unwrap().reveal(), secret.reveal());
    let signature = secret.sign_svix("a", NOW, &[b"{}"]);
    if secret.reveal().starts_with("whsk_") {
        assert!(signature.starts_with("v1a,") && secret.for_receivers().reveal().starts_with("whpk_"));
    } else {
        assert!(verify_standard(&secret, "a", &NOW.to_string(), &signature, b"{}", NOW));
    }
}

pub fn query(text: &str) {
    let query = Query::parse(text);
    let _ = (query.with_content(), query.status(), query.status_code_class(), query.ordered_page());
    if let Ok(page) = query.page_by_time() {
        assert!([page.before, page.after].iter().flatten().all(|time| time.to_string().parse() == Ok(*time)));
    }
    let Ok(filter) = query.messages() else { return };
    let mut written = form_urlencoded::Serializer::new(String::new());
    written.append_pair("event_types", &filter.event_types.join(","));
    written.append_pair("channel", filter.channel.as_deref().unwrap_or_default());
    written.append_pair("tag", filter.tag.as_deref().unwrap_or_default());
    let again = Query::parse(&written.finish()).messages().unwrap();
    assert_eq!((again.event_types, again.channel, again.tag), (filter.event_types, filter.channel, filter.tag));
}
