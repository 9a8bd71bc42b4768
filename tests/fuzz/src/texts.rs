//! What must hold for any short text that a parser accepts, beyond not panicking.

use std::collections::BTreeMap;

use watchpost_domain::attempt::Reply;
use watchpost_domain::guard::{Guard, ReceiverUrl, UrlRule, is_public};
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Tenant, WatchId};
use watchpost_domain::matching::{Gmina, Parcel, words};
use watchpost_domain::price::{Price, currency};
use watchpost_domain::signature::{Secret, verify};
use watchpost_domain::time::{HOUR, Moment, Timestamp};
use watchpost_domain::{event_type, headers, metadata, text};

use crate::client::files::dates;
use crate::traceparent;

pub const NOW: u64 = 1_800_000_000;

pub fn ids(text: &str) {
    let now = Timestamp::from_secs(NOW);
    if let Some(endpoint) = EndpointId::parse(text) {
        let delivery = DeliveryId::of(&EventId::new(now, 1), &endpoint, now);
        assert_eq!((DeliveryId::parse(delivery.as_str()), delivery.created_at()), (Some(delivery.clone()), now));
        assert!(endpoint.watch().is_none_or(|watch| watch.webhook() == endpoint));
        assert!(endpoint.created_at().to_string().ends_with('Z'));
    }
    assert!(WatchId::parse(text).is_none_or(|watch| watch.webhook().watch() == Some(watch)));
    assert!(text.ends_with(DeliveryId::lane_of(text)));
    if let Ok(tenant) = text.parse::<Tenant>() {
        assert_eq!(tenant.to_string().parse(), Ok(tenant));
    }
}

pub fn time(text: &str) {
    if let Ok(moment) = text.parse::<Moment>() {
        assert_eq!(moment.to_string().parse(), Ok(moment));
        let time: Timestamp = text.parse().unwrap();
        assert_eq!((time.to_string().parse(), time.month().len()), (Ok(time), 7));
    }
}

pub fn retry_after(text: &str) {
    let reply = Reply::Answered { status: 503, retry_after: Some(text.to_owned()) };
    assert!(reply.retry_after(Timestamp::from_secs(NOW)).is_none_or(|wait| wait <= HOUR));
}

pub fn places(text: &str) {
    if let Ok(gmina) = Gmina::parse(text) {
        assert!(Gmina::parse(&gmina.to_string()) == Ok(gmina) && gmina.holds(gmina));
    }
    if let Ok(parcel) = Parcel::parse(text) {
        assert!(parcel.as_str().bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#'));
        assert_eq!(Parcel::parse(parcel.as_str()), Ok(parcel));
    }
}

pub fn price(text: &str) {
    if let Ok(price) = Price::parse(text) {
        assert_eq!(Price::parse(&price.to_string()), Ok(price));
        let (ours, theirs): (f64, f64) = (price.to_string().parse().unwrap(), text.trim().parse().unwrap());
        assert_eq!(ours, theirs);
    }
    assert!(currency(text).ok().is_none_or(|code| code.len() == 3));
}

pub fn names(text: &str) {
    let accepted =
        [text::name("a", text), text::email("a", text), text::line("a", text, 99), event_type::check_name(text)];
    assert!(accepted.iter().flatten().all(|text| !text.is_empty() && !text.contains(char::is_control)));
    assert!(words(text).iter().all(|word| words(word).into_iter().eq([word.clone()])));
}

/// A pure check: nothing is looked up or dialled.
pub fn url(text: &str) {
    let _ = text.parse::<Guard>();
    let Ok(receiver) = ReceiverUrl::parse(text) else { return };
    assert!(!receiver.host().is_empty() && receiver.url().as_str().bytes().all(|byte| byte.is_ascii_graphic()));
    assert_eq!(
        ReceiverUrl::parse(&receiver.spelt_like(text)).map(|stored| stored.url().clone()).as_ref(),
        Ok(receiver.url())
    );
    // The connector dials a host that reads as an address without asking the resolver.
    assert_eq!(receiver.literal(), receiver.host().trim_matches(['[', ']']).parse().ok());
    if Guard::default().check(&receiver, UrlRule::HttpsOn443, receiver.literal().as_slice()).is_ok() {
        assert_eq!((receiver.url().scheme(), receiver.url().port_or_known_default()), ("https", Some(443)));
        assert!(receiver.literal().is_none_or(is_public));
    }
}

/// Like `a:1;b:2`.
pub fn pairs(text: &str) -> BTreeMap<String, String> {
    let pairs = text.split(';').filter_map(|pair| pair.split_once(':'));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub fn headers(text: &str) {
    let Ok(checked) = headers::check_custom(&pairs(text), Some("Landfeed")) else { return };
    let secret = Secret::generate([7; 32]);
    let now = Timestamp::from_secs(NOW);
    let delivery = &DeliveryId::new(now, 1);
    let endpoint = &EndpointId::new(now, 1);
    let stamp = headers::Stamp {
        secret: &secret,
        previous_secret: None,
        body_id: "a",
        delivery,
        endpoint,
        brand: Some("Landfeed"),
        unix_seconds: NOW,
        is_test: true,
    };
    let sent = stamp.headers(&[b"{}"], checked);
    for (name, value) in &sent {
        assert!(name.bytes().all(|byte| byte.is_ascii_graphic() && byte != b':') && !value.contains(char::is_control));
        assert_eq!(sent.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name)).count(), 1);
    }
}

pub fn secret(text: &str) {
    if let Ok(secret) = Secret::import(text) {
        assert!(verify(text, &secret.sign(NOW, &[b"{}"]), b"{}", NOW));
        assert_eq!(secret.sign_standard("a", NOW, &[b"{}"]).len(), 47);
    }
}

/// Stripe's header. No text is valid without the secret, and none spoils a valid signature before it.
pub fn signature(text: &str) {
    let secret = Secret::generate([7; 32]);
    assert!(!verify(secret.reveal(), text, b"{}", NOW));
    assert!(verify(secret.reveal(), &format!("{},{text}", secret.sign(NOW, &[b"{}"])), b"{}", NOW));
}

/// A tag that an event shows must find that event.
pub fn tags(text: &str) {
    let given: Vec<_> = text.split(',').map(str::to_owned).collect();
    if let Ok(tags) = text::tags(&given) {
        assert_eq!(text::tags(&tags), Ok(tags));
    }
}

pub fn metadata(text: &str) {
    let given = pairs(text);
    if let Ok(stored) = metadata::checked(Some(&given)) {
        assert!(stored == given && stored.keys().all(|name| !name.is_empty() && !name.contains(char::is_control)));
    }
}

pub fn traceparent(text: &str) {
    let Some(span) = traceparent::parse(text) else { return };
    let written = traceparent::format(&span);
    assert_eq!(written[2..53], text.trim()[2..53]);
    assert_eq!(traceparent::parse(&written), Some(span));
}

/// An event's time in a file. What the CLI makes of it, the API must take.
pub fn date(text: &str) {
    let value = text.parse().unwrap_or_else(|_| serde_json::Value::from(text));
    for zone in [None, Some(&dates::time_zone("America/Sao_Paulo").unwrap())] {
        if let Ok(time) = dates::read(&value, zone) {
            assert!(time.parse::<Moment>().is_ok(), "{time}");
        }
    }
}
