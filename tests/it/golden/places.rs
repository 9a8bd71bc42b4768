//! Where rows live: keys, shard counts, the ids that follow from other ids, and the index's terms.

use serde_json::json;
use watchpost_domain::ids::*;
use watchpost_domain::matching::{Bounds, Parcel, Place, Selector, Subject, terms};
use watchpost_domain::time::Timestamp;
use watchpost_store::keys::{self, Sharded};
use watchpost_store::ports::{Key, Wake};
use watchpost_store::records::place_directory::LoadedGmina;
use watchpost_store::records::segment::{bucket_of, id_hash};

use watchpost_domain::svix::HasSvixId;

use super::*;

fn shown(key: Key) -> String {
    format!("{} {}", key.partition, key.sort)
}

fn spread(sharded: Sharded) -> String {
    format!("{} of {}", sharded.key(DELIVERY).partition, sharded.partitions().len())
}

#[test]
fn rows_live_where_they_did() {
    let uid = WorkspaceUid::parse(WORKSPACE).unwrap();
    let tenant = Tenant { workspace: uid.clone(), mode: Mode::Live };
    let endpoint = EndpointId::parse(ENDPOINT).unwrap();
    let event = EventId::parse(EVENT).unwrap();
    let watch = WatchId::parse(WATCH).unwrap();
    let now: Timestamp = time(1).parse().unwrap();
    let wake = Wake { hops: 2, ..Wake::new(keys::job(JOB), Some(now)) };
    let mut pins = Pins::of("key ");
    for (name, place) in [
        ("new id", EventId::new(now, 7).to_string()),
        ("delivery id", DeliveryId::of(&event, &endpoint, now).to_string()),
        ("watch's delivery id", DeliveryId::of(&event, &watch.webhook(), now).to_string()),
        ("operator", Tenant::operator(Mode::Test).to_string()),
        ("queue message", json!(wake).to_string()),
        ("timers", spread(keys::timers())),
        ("timer", shown(keys::timer(&keys::job(JOB), now))),
        ("chunk", shown(keys::chunk(&keys::chunks(EVENT), "subject", 2))),
        ("past", keys::past(ENDPOINT)),
        ("job", shown(keys::job(JOB))),
        ("catalogues", [keys::EVENT_TYPES, keys::SOURCES, keys::WORKSPACE_LIST].join(" ")),
        ("type summaries", format!("{} {}", keys::TYPE_SUMMARIES, shown(keys::types_changed()))),
        ("settings", shown(keys::settings())),
        ("logo", shown(keys::logo())),
        ("watermark", shown(keys::watermark())),
        ("workspace", shown(keys::workspace(&uid))),
        ("workspace name", shown(keys::workspace_name("acme"))),
        ("freed name", shown(keys::freed_name("acme"))),
        ("bytes stored", shown(keys::bytes_stored(&uid, now))),
        ("repeated queue message", json!(Wake { is_repeat: true, ..wake.clone() }).to_string()),
        ("slow queue's message", json!(Wake { is_slow: true, ..wake.clone() }).to_string()),
        ("handed over", keys::handed_over("feed.live")),
        ("billing", shown(keys::billing(&uid))),
        ("usage", keys::usage(&uid)),
        ("credential", shown(keys::credential(&[7; 32]))),
        ("api keys", [keys::api_keys(Some(&uid)), keys::api_keys(None)].join(" ")),
        ("idempotency", shown(keys::idempotency(Some(&tenant), "first"))),
        ("operator's idempotency", shown(keys::idempotency(None, "first"))),
        ("audit", keys::audit(&tenant)),
        ("operator's audit", spread(keys::operator_audit())),
        ("operator's audit of a workspace", keys::operator_audit_of("acme")),
        ("events", spread(keys::events())),
        ("event", shown(keys::event(&event))),
        ("unreached", spread(keys::unreached(&tenant))),
        (
            "tagged",
            [spread(keys::tagged("order:1")), shown(keys::tagged_event("order:1", "feed.live", &event))].join(", "),
        ),
        ("reached", keys::reached(&event)),
        ("events replayed", shown(keys::events_replayed(&uid, now))),
        ("erasures", keys::ERASURES.to_owned()),
        ("search", [keys::lane(&endpoint.lane()), keys::host("a.example"), keys::words_like("acme")].join(" ")),
        ("dedupe key", shown(keys::dedupe_key(Some(&tenant), Mode::Live, "invoice.paid", "row-1"))),
        ("dedupe", shown(keys::dedupe(&["live", "flood.changed", "row-1"]))),
        ("subscription", shown(keys::endpoint(&tenant, &endpoint))),
        ("watch's webhook", shown(keys::endpoint(&tenant, &watch.webhook()))),
        ("deleted since", keys::deleted_since(now)),
        ("incidents", keys::incidents(&endpoint)),
        ("turnstile", shown(keys::turnstile(&endpoint, 0))),
        ("deliveries", spread(keys::deliveries(&tenant))),
        ("deliveries to", spread(keys::deliveries_to(&tenant, &endpoint))),
        ("backlog", spread(keys::backlog(&endpoint))),
        ("source backlog", spread(keys::source_backlog("shop"))),
        ("failed", spread(keys::failed(&tenant))),
        ("missed", spread(keys::missed(&endpoint))),
        ("recovered", keys::recovered(&tenant, &event)),
        ("attempts", spread(keys::attempts(&endpoint))),
        ("replies", [spread(keys::replies(&event)), spread(keys::replies_of(&uid))].join(", ")),
        ("metrics", [keys::metric_periods(&tenant), keys::metric_hours(&tenant)].join(" ")),
        ("watch", shown(keys::watch(&tenant, &watch))),
        ("watch parts", keys::watch_parts(&watch)),
        ("versions", keys::versions("shop")),
        ("observations", spread(keys::observations("shop", now))),
        ("watchlists", keys::watchlists(&tenant)),
        ("watchlists of source", spread(keys::watchlists_of_source("shop"))),
        ("acknowledgement", shown(keys::acknowledgement(&CrossingId::parse(CROSSING).unwrap(), &endpoint))),
    ] {
        pins.check(name, &place);
    }
    pins.finish();
}

#[test]
fn places_and_records_live_where_they_did() {
    let now: Timestamp = time(1).parse().unwrap();
    let parcel = Parcel::parse("066301_1.0021.AR_10.5/1").unwrap();
    let subject = json!({"parcel_ids": [parcel.as_str()], "gmina_teryts": ["0663011"], "keys": ["k"], "label": "Wola",
        "geometry": {"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 53]]]}});
    let mut pins = Pins::of("data key ");
    for (name, place) in [
        ("upgraded 2", shown(Key { sort: "2".into(), ..keys::upgraded() })),
        ("upgraded 3", shown(Key { sort: "3".into(), ..keys::upgraded() })),
        ("upgraded 4", shown(keys::upgraded())),
        ("survey", shown(keys::survey())),
        ("job traffic", keys::JOB_TRAFFIC.to_owned()),
        ("failing", keys::failing().partitions().join(", ")),
        ("given up", keys::given_up().partitions().join(", ")),
        ("waiting", shown(keys::waiting().key_by(DELIVERY, DELIVERY.into()))),
        ("suspensions", shown(keys::suspensions(&WorkspaceUid::parse(WORKSPACE).unwrap()))),
        ("item extents", keys::item_extents(&WatchId::parse(WATCH).unwrap())),
        ("directory", [shown(LoadedGmina::key_of(66_301)), shown(keys::directory_revision())].join(", ")),
        ("municipality", shown(keys::place(&Place::Gmina(parcel.gmina())))),
        ("parcel", shown(keys::place(&Place::Parcel(parcel)))),
        ("snapshot", shown(keys::snapshot("zones", now))),
        ("segments", keys::segments("zones", now)),
        ("record blocks", spread(keys::record_blocks("zones", now))),
        ("record lists", spread(keys::record_lists("zones", now))),
        ("subject", hex::encode(Subject::parse_stored(&subject.to_string()).unwrap().fingerprint())),
        ("record id", format!("{} in {}", hex::encode(id_hash("7")), bucket_of(&id_hash("7")))),
    ] {
        pins.check(name, &place);
    }
    pins.finish();
}

#[test]
fn offers_and_watched_products_live_where_they_did() {
    let tenant = Tenant { workspace: WorkspaceUid::parse(WORKSPACE).unwrap(), mode: Mode::Live };
    let version = keys::observations("shop", time(1).parse().unwrap());
    let mut pins = Pins::of("price key ");
    for (name, place) in [
        ("offer", shown(keys::offer(&version, "tea", None))),
        ("seller's offer", shown(keys::offer(&version, "tea", Some("Teashop"))).escape_debug().to_string()),
        ("watched products", spread(keys::watched_products())),
        ("listed by", spread(keys::listed_by("shop"))),
        ("history", keys::price_history("tea")),
        ("watchlists of product", keys::watchlists_of_product(Mode::Live, "tea")),
        ("watchlists of address", keys::watchlists_of_address(&tenant, "Buyer@example.com")),
        ("stop mark", shown(keys::stop_mark(&CrossingId::parse(CROSSING).unwrap()))),
        ("unsubscribed", shown(keys::unsubscribed(&keys::watchlists_of_address(&tenant, "Buyer@example.com")))),
        ("unsubscribe token", shown(keys::unsubscribe_token("token"))),
    ] {
        pins.check(name, &place);
    }
    pins.finish();
}

#[test]
fn svix_names_and_ids_are_as_they_were() {
    let workspace = WorkspaceUid::parse(WORKSPACE).unwrap();
    let tenant = Tenant { workspace: workspace.clone(), mode: Mode::Live };
    let now: Timestamp = time(1).parse().unwrap();
    let mut pins = Pins::of("svix ");
    for (name, place) in [
        ("tasks", keys::TASK_LIST.to_owned()),
        ("ended tokens", [None, Some("s")].map(|session| shown(keys::ended_tokens(&workspace, session))).join(", ")),
        ("sign-in generation", shown(keys::sign_in_generation(&workspace))),
        ("message uid", shown(keys::message_uid(&tenant, "order-1"))),
        ("endpoint names", keys::endpoint_names(&tenant)),
        // They are derived, not stored, but callers and receivers have stored them.
        ("application id", WorkspaceUid::new(now, 1).svix_id()),
        ("endpoint id", EndpointId::new(now, 2).svix_id()),
        ("message id", EventId::new(now, 3).svix_id()),
    ] {
        pins.check(name, &place);
    }
    pins.finish();
}

#[test]
fn items_and_events_are_indexed_where_they_were() {
    let mut pins = Pins::of("index ");
    let watch = WatchId::parse(WATCH).unwrap();
    let item = ItemId::parse(ITEM).unwrap();
    let district = serde_json::from_value(json!({"code": 146_510, "kind": 8})).unwrap();
    for (name, selector) in [
        ("parcel", Selector::Parcel(Parcel::parse("146510_8.0502.1/3").unwrap())),
        ("municipality", Selector::Gmina(district)),
        ("key", Selector::Key("k".into())),
        ("small area", Selector::Area(Bounds([21.0, 52.0, 21.001, 52.001]))),
        ("large area", Selector::Area(Bounds([14.0, 49.0, 24.0, 55.0]))),
    ] {
        let slots = terms::item_slots(&selector);
        let mut keys = Vec::from_iter(slots.iter().map(|at| shown(keys::indexed_item(Mode::Live, at, &watch, &item))));
        if name == "parcel" {
            pins.check("parcel's common id", &keys.remove(0));
        }
        pins.check(name, &keys.join(", "));
    }

    let subject = json!({"parcel_ids": ["146510_8.0502.1/3"], "gmina_teryts": ["0663011"], "whole_gmina": true,
        "geometry": {"type": "Point", "coordinates": [21.001, 52.001]}, "keys": ["k"], "label": "Łódź Wola"});
    let terms = terms::event_terms("flood.changed", &[Subject::parse_stored(&subject.to_string()).unwrap()]);
    let mut partitions = Vec::from_iter(terms.iter().map(|term| spread(keys::history(Mode::Live, term))));
    pins.check("history by a common id", &partitions.pop().unwrap());
    pins.check("history", &partitions.join(", "));
    pins.finish();
}
