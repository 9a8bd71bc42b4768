//! The body of every kind of row, with every variant of every enum in it.

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::delivery::{Delivery, State, Status};
use watchpost_domain::endpoint::{
    DisabledReason, Endpoint, EndpointExtras, Failure, Incident, IncidentStatus, PreviousSecret, Routing,
};
use watchpost_domain::event_type::Audience;
use watchpost_domain::extras::Extras;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::{EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::language::Language;
use watchpost_domain::matching::{Place, Polygons, Selector, SubjectField};
use watchpost_domain::offer::Offer;
use watchpost_domain::plan::Standing;
use watchpost_domain::portal::{Logo, Theme};
use watchpost_domain::price_rule::Rule;
use watchpost_domain::rate::Turnstile;
use watchpost_domain::skip::SkipReason;
use watchpost_domain::stored::Blob;
use watchpost_domain::stripe::{Billing, Payment, Stage};
use watchpost_domain::suspension::{SuspensionLog, SuspensionReason};
use watchpost_store::ports::Key;
use watchpost_store::records::access::{ApiKey, Credential, Grant, GrantExtras};
use watchpost_store::records::audit::{AuditEntry, AuditExtras};
use watchpost_store::records::cursors::{RowList, Undelivered, UpgradeStage};
use watchpost_store::records::event::{Event, EventExtras, Labels, Recipients, Route};
use watchpost_store::records::event_log::LogEntry;
use watchpost_store::records::event_type::EventType;
use watchpost_store::records::idempotency::{Created, IdempotencyRecord};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::markers::{BacklogMarker, LoggedAttempt, Missed};
use watchpost_store::records::metrics::Summary;
use watchpost_store::records::operator_audit::OperatorAction;
use watchpost_store::records::place::PlaceRow;
use watchpost_store::records::place_directory::LoadedGmina;
use watchpost_store::records::replay::Selection;
use watchpost_store::records::reply::KeptReply;
use watchpost_store::records::search::NameEntry;
use watchpost_store::records::segment::{Segment, SourceRecord};
use watchpost_store::records::settings::Settings;
use watchpost_store::records::snapshot::Snapshot;
use watchpost_store::records::source::{Source, Version};
use watchpost_store::records::subject::Side;
use watchpost_store::records::survey::Survey;
use watchpost_store::records::traffic::{JobTraffic, Traffic};
use watchpost_store::records::type_summary::TypeSummary;
use watchpost_store::records::unsubscribe::Addressee;
use watchpost_store::records::watch::{Watch, WatchItem};
use watchpost_store::records::watch_parts::{Extent, IndexedItem, WatchPart};
use watchpost_store::records::watched_product::WatchedProduct;
use watchpost_store::records::watchlist::{Hints, Watchlist};
use watchpost_store::records::watermark::Watermark;
use watchpost_store::records::workspace::{Workspace, WorkspaceExtras};
use watchpost_store::{Mark, decode, encode};

use watchpost_domain::access::Capability;
use watchpost_domain::delivery::{DeliveryExtras, Resend};
use watchpost_domain::endpoint::RoutingExtras;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::SignatureType;
use watchpost_domain::svix::MessageStatus;
use watchpost_store::records::event_data::StagedData;
use watchpost_store::records::event_type::EventTypeExtras;
use watchpost_store::records::portal_token::{Endings, PortalToken};
use watchpost_store::records::replay::Task;
use watchpost_store::records::settings::SettingsExtras;
use watchpost_store::records::type_summary::SummaryExtras;

use super::*;

/// A time among extras, which read their samples as they are stored.
const MICROSECONDS: u64 = 1_798_761_601_000_000;

impl Pins {
    /// `sample` gives the fields by name.
    fn body<T: Serialize + DeserializeOwned>(&mut self, name: &str, sample: Value) {
        let value: T = serde_json::from_value(sample).unwrap_or_else(|error| panic!("{name}: {error}"));
        let stored = encode(&value);
        assert_eq!(encode(&decode::<T>(&stored).expect(name)), stored, "{name} does not read back");
        self.check(name, &hex::encode(stored));
    }

    /// Every variant of an enum. Those that hold data need an entry in `contents`.
    fn variants<T: Serialize + DeserializeOwned>(&mut self, name: &str, contents: Value) {
        for variant in variant_names::<T>() {
            let sample = contents.get(&variant).map_or(json!(variant), |content| json!({&variant: content}));
            self.body::<T>(&format!("{name}::{variant}"), sample);
        }
    }
}

/// Serde lists them when it meets an unknown one.
fn variant_names<T: DeserializeOwned>() -> Vec<String> {
    let complaint = serde_json::from_value::<T>(json!("?")).err().expect("no variant is named so").to_string();
    complaint.split('`').skip(3).step_by(2).map(str::to_owned).collect()
}

fn tenant() -> Value {
    json!({"workspace": WORKSPACE, "mode": "live"})
}

fn key() -> Value {
    json!({"partition": "partition", "sort": "sort"})
}

fn inline(text: &str) -> Value {
    json!({"Inline": text})
}

fn plan() -> Value {
    json!({"entitlements": ["webhooks:manage"], "endpoint_limit": 1, "watch_item_limit": 2, "watchlist_limit": 3,
        "event_read_limit": 4, "expires_at": time(1)})
}

fn source_tie() -> Value {
    json!({"source": "shop", "begun_at": time(20)})
}

fn event_ref() -> Value {
    json!({"id": EVENT, "event_type": "invoice.paid", "source": source_tie(), "crossing": CROSSING,
        "matched": inline("[]"), "notice_depth": 1, "is_test": true})
}

fn attempt() -> Value {
    json!({"started_at": time(21), "finished_at": time(22), "error": "http_error", "http_status": 503,
        "next_attempt_at": time(23)})
}

#[test]
fn rows_are_stored_as_they_were() {
    let mut pins = Pins::of("body ");
    plain_values(&mut pins);
    deployment(&mut pins);
    access(&mut pins);
    events(&mut pins);
    event_log(&mut pins);
    endpoints(&mut pins);
    deliveries(&mut pins);
    failed_attempts(&mut pins);
    watches(&mut pins);
    places(&mut pins);
    prices(&mut pins);
    records(&mut pins);
    jobs(&mut pins);
    svix(&mut pins);
    pins.finish();
}

fn plain_values(pins: &mut Pins) {
    pins.body::<Mark>("Mark", Value::Null);
    pins.body::<u64>("counter", json!(70_000));
    pins.body::<Bytes>("chunk", json!("bytes"));
    pins.body::<Key>("pointer", key());
    pins.body::<WorkspaceUid>("WorkspaceUid", json!(WORKSPACE));
    pins.body::<EventId>("EventId", json!(EVENT));
    pins.variants::<Mode>("Mode", json!({}));
    let chunks = json!({"partition": "chunk#owner", "name": "subject", "count": 3});
    pins.variants::<Blob>("Blob", json!({"Inline": "bytes", "Chunks": chunks}));
}

fn deployment(pins: &mut Pins) {
    let policy = |first: u32| {
        json!({"first_wait_seconds": first, "wait_factor": 2, "max_wait_seconds": 3, "jitter_percent": 4,
            "max_attempts": 5, "round_seconds": 6, "client_errors_are_permanent": true, "cooldown_after": 7,
            "cooldown_seconds": 8, "permanent_cooldown_seconds": 9, "disable_after": 10})
    };
    pins.body::<Settings>(
        "Settings",
        json!({"header_brand": "Landfeed", "coverage": [14.0, 49.0, 24.2, 55.0], "subscription_policy": policy(11),
            "watch_policy": policy(12), "retention": {"delivery_days": 8, "history_days": 9},
            "stripe_prices": {"price_pro": plan()}}),
    );
    pins.body::<Watermark>("Watermark", json!({"event": EVENT, "last_run": time(1)}));
    let counts = json!({time(0): {"events": 1, "delivered": 2, "failed": 3, "cancelled": 4, "delayed": 5,
        "is_approximate": true}});
    pins.body::<JobTraffic>("JobTraffic", counts.clone());
    pins.body::<Traffic>(
        "Traffic",
        json!({"since": time(1), "until": time(2), "last_event": EVENT, "last_job": "job", "periods": counts, "hours": {}}),
    );
    pins.body::<Survey>(
        "Survey",
        json!({"made_at": time(1), "waiting": {"count": {"About": 1}, "oldest_at": time(2)},
            "unattempted": {"count": {"Exact": 2}, "oldest_at": time(3)}, "overdue_since": time(4),
            "incidents": {"AtLeast": 3}, "given_up_in_last_hour": {"Exact": 4}, "given_up_in_last_day": {"Exact": 5},
            "expired_sources": 6, "expiring_sources": 7, "late_sources": [["shop", time(5)]]}),
    );

    let slots = |endpoints: u32| json!({"endpoints": endpoints, "watch_items": 5, "watchlists": 6});
    let stripe = json!({"sub_1": {"deleted": false, "sent": 1_800_000_000, "is_update": true, "price": "price_pro"}});
    pins.body::<Workspace>(
        "Workspace",
        json!({"uid": WORKSPACE, "id": "acme", "name": "Acme", "contact_email": "it@acme.example",
            "created_at": time(2), "plan": plan(), "slots": [slots(7), slots(8)], "standing_since": time(3),
            "stripe": stripe}),
    );
    let terms = |payment: &str| json!({"payment": payment, "price": "price_pro"});
    let event =
        json!({"stage": "Updated", "sent": 2, "id": "evt_1", "before": terms("Lapsed"), "after": terms("Paying")});
    pins.variants::<Payment>("Payment", json!({}));
    pins.variants::<Stage>("Stage", json!({}));
    pins.body::<Billing>("Billing", json!({"sub_1": {"created": 1, "events": [event]}}));
    pins.body::<Standing>("Standing", json!({"expires_at": time(1), "over_item_limit": [true, false]}));
    pins.body::<AuditEntry>(
        "AuditEntry",
        json!({"action": "endpoint.created", "actor": "0a1b", "target_id": ENDPOINT, "created_at": time(1)}),
    );
}

fn access(pins: &mut Pins) {
    let hash = Vec::from_iter(112..144);
    let grant = json!({"actor": "0a1b", "scopes": ["webhooks:read"], "tenant": tenant()});
    pins.variants::<Scope>("Scope", json!({}));
    pins.body::<ApiKey>("ApiKey", json!({"id": KEY, "hash": hash, "grant": grant}));
    let session = json!({"grant": grant, "key": hash});
    pins.variants::<Credential>("Credential", json!({"Key": grant, "Link": grant, "Session": session}));
    let extras = json!({"name": "Support", "expires_at": MICROSECONDS, "acting_for": "acme"});
    pins.body::<Grant>(
        "Grant with extras",
        json!({"actor": "0a1b", "scopes": ["read"], "tenant": null, "extras": extras}),
    );
    pins.body::<OperatorAction>(
        "OperatorAction",
        json!({"id": "aud_01hf7yat00b00000000000p", "action": "endpoint.paused", "actor": "0a1b", "key_name": "Support",
            "target_id": ENDPOINT, "workspace_id": "acme", "mode": "test"}),
    );
    let metadata = json!({"metadata": {"crm": "7"}});
    pins.body::<Extras<WorkspaceExtras>>("Workspace's metadata", metadata.clone());
    pins.body::<Extras<EndpointExtras>>("Endpoint's metadata", metadata);
    pins.variants::<Created>("Created", json!({"Row": key(), "Endpoint": {"key": key(), "generation": 2}}));
    pins.body::<IdempotencyRecord>(
        "Record",
        json!({"request": "digest", "answer": ["1", inline("sealed")], "created": {"Row": key()}}),
    );
}

fn events(pins: &mut Pins) {
    pins.variants::<Audience>("Audience", json!({}));
    pins.variants::<SubjectField>("SubjectField", json!({}));
    pins.body::<EventType>(
        "EventType",
        json!({"name": "flood.changed", "audience": "feed", "has_producer": true, "description": "Floods",
            "schema": ["{}", 7], "subject_fields": ["geometry"]}),
    );
    pins.body::<EventType>(
        "EventType, retired and with an example",
        json!({"name": "invoice.paid", "audience": "workspace", "has_producer": true, "description": null,
            "schema": null, "subject_fields": [], "extras": {"examples": ["{}"], "retired_at": MICROSECONDS}}),
    );
    pins.body::<TypeSummary>(
        "TypeSummary",
        json!({"name": "flood.changed", "audience": "feed", "has_producer": true, "description": "Floods",
            "subject_fields": ["geometry"], "has_example": true, "is_retired": false}),
    );
    pins.variants::<Recipients>("Recipients", json!({"Only": [ENDPOINT], "About": ENDPOINT}));
    let feed = json!({"mode": "test", "subject": inline("{}"), "notify": true});
    pins.variants::<Route>("Route", json!({"Workspace": [tenant(), "All"], "Feed": feed, "Direct": tenant()}));
    pins.body::<Event>(
        "Event",
        json!({"id": EVENT, "event_type": "invoice.paid", "occurred_at": "1934-07-16T00:00:00Z", "data": "{\"a\": 1}",
            "route": {"Direct": tenant()}, "source": source_tie(), "crossing": CROSSING, "notice_depth": 2}),
    );
}

fn event_log(pins: &mut Pins) {
    pins.body::<Extras<Labels>>("labels of a tagged event", json!({"tags": ["order:1234"], "dedupe_key": "row-1"}));
    pins.body::<Extras<EventExtras>>("extras of an erased event", json!({"erased_at": MICROSECONDS}));
    pins.body::<LogEntry>("LogEntry", json!({"event_type": "invoice.paid"}));
    pins.body::<RowList>("RowList", json!({"d#a": [DELIVERY]}));
    pins.body::<Tenant>("Tenant", tenant());
    pins.body::<NameEntry>("NameEntry", json!({"workspace": WORKSPACE, "words": ["acme", "oy"]}));
    let task = json!([time(1), time(2), "ReplayMissing"]);
    pins.variants::<Selection>("Selection", json!({"Events": [EVENT], "Accepted": [time(1), time(2)], "Task": task}));
    pins.variants::<SkipReason>("SkipReason", json!({}));
}

fn endpoints(pins: &mut Pins) {
    let sealed = |bytes: &str| json!({"key_version": "1", "bytes": bytes});
    let routing = json!({"generation": 3, "attached": true, "paused": false, "disabled": "unsafe_destination",
        "events": ["invoice.*"], "filter": "event.data > 1"});
    let incident = json!({"id": INCIDENT, "status": "resolved", "cause": "timeout", "remind_at": time(1),
        "resolved_at": time(2)});
    let health = json!({"epoch": 4, "failures": 5, "transient_failures": 6, "last_error": "dns_error",
        "cooldown_until": time(3), "probe": {"delivery": DELIVERY, "until": time(4)}});
    let timer = json!({"alarm": time(5), "parking_allowed": true, "next_sweep_at": time(6), "sweep": "after",
        "tidying": false});
    pins.variants::<DisabledReason>("DisabledReason", json!({}));
    pins.variants::<IncidentStatus>("IncidentStatus", json!({}));
    pins.body::<Routing>("Routing", routing.clone());
    pins.body::<Incident>("Incident", incident.clone());
    pins.body::<Endpoint>(
        "Endpoint",
        json!({"tenant": tenant(), "id": ENDPOINT, "url": "https://a.example/", "description": "Billing",
            "secret": sealed("secret"), "rotation": {"id": ROTATION, "secret": sealed("next"), "expires_at": time(7)},
            "headers": sealed("headers"), "header_names": ["x-token"], "rate_limit": 7, "routing": routing,
            "routing_since": time(8), "deleted_generation": 1, "retired_at": time(9), "missed_since": time(10),
            "last_test_at": time(11), "resume_count": 8, "health": health, "incident": incident, "timer": timer}),
    );
    pins.body::<CustomHeaders>("CustomHeaders", json!({"x-token": "value"}));
    pins.body::<Turnstile>("Turnstile", json!({"line_of": [1, 2, 3, 4], "last_turn": time(1), "line_end": time(2)}));
}

fn deliveries(pins: &mut Pins) {
    pins.variants::<ErrorCode>("ErrorCode", json!({}));
    pins.variants::<Status>("Status", json!({}));
    pins.variants::<State>(
        "State",
        json!({"Sending": {"owner": 7, "started_at": time(1)}, "Ended": {"status": "failed", "at": time(1)}}),
    );
    pins.body::<Delivery>(
        "Delivery",
        json!({"id": DELIVERY, "tenant": tenant(), "endpoint": ENDPOINT, "generation": 2, "event": event_ref(),
            "state": "Waiting", "alarm": time(1), "due_at": time(2), "held_until": time(3), "resume_count": 3,
            "in_line_at": 4, "round_deadline": time(4), "round_attempts": 5, "attempts": 6, "manual_retries": 1,
            "last_error": "timeout", "history": [attempt()], "in_backlog": true, "recovered_by": JOB,
            "replaced": false}),
    );
    pins.body::<BacklogMarker>(
        "Backlogged",
        json!({"tenant": tenant(), "delivery": DELIVERY, "attempts": 2, "deadline": time(1), "due_at": time(2)}),
    );
    pins.body::<LoggedAttempt>("LoggedAttempt", json!({"delivery": DELIVERY, "event": EVENT, "attempt": attempt()}));
    pins.body::<Missed>(
        "Missed",
        json!({"endpoint": ENDPOINT, "generation": 2, "event": event_ref(), "recovered_by": JOB}),
    );
    let tally = |failed: u32| json!({"by_status": {"failed": failed}, "by_error": {"timeout": 4}, "latency_buckets": {"20": 5}});
    pins.body::<Summary>(
        "Summary",
        json!({"by_kind": [tally(1), tally(2)], "by_endpoint": {ENDPOINT: tally(3)}, "too_many_endpoints": true}),
    );
}

fn failed_attempts(pins: &mut Pins) {
    let sealed = json!({"key_version": "1", "bytes": "sealed"});
    pins.variants::<ErrorDetail>("ErrorDetail", json!({}));
    pins.body::<Failure>("Failure", json!({"http_status": 503, "detail": "connection_reset"}));
    pins.body::<PreviousSecret>("PreviousSecret", json!({"secret": sealed, "expires_at": time(1)}));
    pins.body::<Extras<EndpointExtras>>("extras of an endpoint that keeps replies", json!({"keep_replies": true}));
    pins.body::<KeptReply>(
        "KeptReply",
        json!({"workspace": WORKSPACE, "event": EVENT, "delivery": DELIVERY, "attempt": 2, "http_status": 400,
            "text": sealed, "truncated": true, "expires_at": time(1)}),
    );
}

fn watches(pins: &mut Pins) {
    let bounds = json!([21.0, 52.0, 21.5, 52.5]);
    let gmina = json!({"code": 146_510, "kind": 8});
    let parcel = json!({"id": "146510_8.0502.1/3", "gmina": gmina});
    pins.variants::<Selector>("Selector", json!({"Parcel": parcel, "Gmina": gmina, "Key": "k", "Area": bounds}));
    pins.body::<Vec<WatchItem>>("items", json!([{"id": ITEM, "types": ["flood.changed"], "selector": {"Key": "k"}}]));
    pins.body::<Watch>(
        "Watch",
        json!({"tenant": tenant(), "id": WATCH, "items": inline("items"), "items_since": time(1)}),
    );
    pins.body::<IndexedItem>("Shelved", json!({"tenant": tenant(), "watch": WATCH, "bounds": bounds}));
    pins.body::<WatchPart>("Part", json!({"index_entries": [key()], "polygon": inline("{}")}));
}

fn places(pins: &mut Pins) {
    let bounds = json!([21.0, 52.0, 21.5, 52.5]);
    let gmina = json!({"code": 146_510, "kind": 8});
    let place = json!({"Gmina": gmina});
    pins.variants::<Place>("Place", json!({"Parcel": {"id": "146510_8.0502.1/3", "gmina": gmina}, "Gmina": gmina}));
    pins.body::<Extent>("Extent", json!({"bounds": bounds, "is_superseded": true}));
    pins.body::<Polygons>("Polygons", json!([[[[21.0, 52.0], [21.5, 52.0], [21.5, 52.5]]]]));
    let outline = json!({"place": place, "name": "Wola", "bounds": bounds, "polygons": inline("polygons"),
        "sketch": [[[21.0, 52.0]]]});
    pins.body::<PlaceRow>("PlaceRow", json!({"outlines": [outline], "since": time(1)}));
    pins.body::<LoadedGmina>(
        "LoadedGmina",
        json!({"code": 146_510, "outlines": [[gmina, bounds]], "outlines_since": time(1), "has_parcels": true}),
    );
    pins.body::<Vec<Side>>("sides", json!([{"json": "{}", "stand_ins": [{"place": place, "bounds": bounds}]}]));
    pins.body::<Event>(
        "Event with sides",
        json!({"id": EVENT, "event_type": "flood.changed", "occurred_at": time(1), "data": "1",
            "route": {"Direct": tenant()}, "source": null, "crossing": null, "notice_depth": 0,
            "extras": {"sides": inline("sides")}}),
    );
    pins.body::<Extras<Labels>>("labels of a traced event", json!({"traceparent": "00-a-b-01"}));
    pins.body::<Vec<WatchItem>>(
        "items with labels",
        json!([{"id": ITEM, "types": null, "selector": {"Key": "k"}, "extras": {"label": "the meadow"}}]),
    );
    pins.body::<Watch>(
        "Watch with a name",
        json!({"tenant": tenant(), "id": WATCH, "items": inline("items"), "items_since": time(1),
            "extras": {"name": "Plots"}}),
    );
    let suspension = json!({"from": time(1), "until": time(2), "reason": "plan_expired"});
    pins.variants::<SuspensionReason>("SuspensionReason", json!({}));
    pins.body::<SuspensionLog>(
        "SuspensionLog",
        json!({"suspensions": [suspension], "settled_to": time(3), "announced": suspension}),
    );
}

fn records(pins: &mut Pins) {
    pins.body::<Version>(
        "Version of records",
        json!({"source": "zones", "name": "monday", "begun_at": time(1), "count": 2, "extras": {"has_records": true}}),
    );
    pins.body::<Source>(
        "Source of records",
        json!({"id": "zones", "current": ["monday", time(1), time(2)], "job": JOB,
            "extras": {"has_records": true, "event_type": "mpzp.changed"}}),
    );
    pins.body::<Vec<SourceRecord>>("block", json!([{"id": "7", "subject": "{}", "data": "1"}]));
    pins.body::<Segment>("Segment", json!({"name": "first", "blocks": 2, "checked_by": "0a1b"}));
    pins.body::<Snapshot>(
        "Snapshot",
        json!({"source": "zones", "begun_at": time(1), "segments": inline("names"), "event_type": "mpzp.changed",
            "activated_at": time(2), "previous": time(3), "buckets_done": 4, "changes_done": 5,
            "counts": {"added": 6, "changed": 7, "removed": 8, "unchanged": 9}}),
    );
}

fn prices(pins: &mut Pins) {
    let quote = json!({"price": "249.90", "currency": "EUR"});
    let current = json!({"name": "monday", "begun_at": time(1), "expires_at": time(2)});
    pins.body::<Offer>("Quote", quote.clone());
    pins.body::<Source>("Source", json!({"id": "shop", "current": current, "job": JOB}));
    pins.body::<Version>("Version", json!({"source": "shop", "name": "monday", "begun_at": time(1), "count": 2}));
    pins.body::<Watchlist>(
        "Watchlist",
        json!({"tenant": tenant(), "id": WATCHLIST, "source": "shop", "product": "tea", "target": quote,
            "email": "buyer@example.com", "enabled": true, "seen_revision": time(1),
            "crossing": {"id": CROSSING, "owed": [ENDPOINT]}}),
    );
    let details =
        json!({"seller": "Teashop", "is_sold_out": true, "shipping": "4.90", "name": "Tea", "url": "http://t"});
    pins.body::<Offer>("Offer with details", json!({"price": "249.90", "currency": "EUR", "details": details}));
    let drop = json!({"percent": "10", "reference": "80", "fell_from": "100"});
    pins.variants::<Rule>("Rule", json!({"TargetPrice": "250", "PercentDrop": drop}));
    pins.variants::<Language>("Language", json!({}));
    pins.body::<Watchlist>(
        "Watchlist with extras",
        json!({"tenant": tenant(), "id": WATCHLIST, "source": "shop", "product": "tea", "target": quote, "email": null,
            "enabled": true, "seen_revision": time(1), "crossing": null,
            "extras": {"other_rule": {"PercentDrop": drop}, "label": "Gift", "language": "fi"}}),
    );
    let trigger = json!({"crossing": CROSSING, "event": EVENT, "tie": source_tie(), "to": [ENDPOINT]});
    pins.body::<Hints>("Watchlist's trailer", json!({"product_name": "Tea", "triggers": [trigger]}));
    pins.body::<WatchedProduct>(
        "WatchedProduct",
        json!({"id": "tea", "name": "Tea", "listings": {"shop": {"version": time(1), "totals": {"EUR": "5", "PLN": null}}},
            "revision": time(2), "best": {"since": time(3), "totals": {"EUR": "5"}}}),
    );
    pins.body::<Addressee>("Addressee", json!({"watchlists": "partition", "language": "pl"}));
    pins.body::<Snapshot>(
        "Snapshot of offers",
        json!({"source": "shop", "begun_at": time(1), "segments": inline(""), "event_type": "price.changed",
            "activated_at": time(2), "previous": time(3), "buckets_done": 4, "changes_done": 0, "counts": [6, 7, 8, 9],
            "extras": {"offers_done": ["tea", "EUR"]}}),
    );
    let cursor = json!({"start": "milk", "from": "tea", "after": "after", "has_wrapped": true, "is_done": false});
    pins.body::<Job>(
        "Job among products",
        json!({"name": JOB, "owner": null, "work": {"ClearVersions": "shop"}, "counts": [0, 0], "alarm": null,
            "finished_at": null, "extras": {"products": [cursor]}}),
    );
}

/// Each kind of job, with its cursor part of the way through.
fn jobs(pins: &mut Pins) {
    let endpoint_cursor = json!({"workspace": WORKSPACE, "after": "after"});
    let feed = json!({"terms_filed": 2, "lookups_done": 3, "after": "feed"});
    let cursors = json!({
        "FanOut": [EVENT, {"tenant": 1, "after": "after", "feed": feed}],
        "FanOutTo": [EVENT, tenant(), ENDPOINT],
        "Recount": {"tenant": tenant(), "period": time(20), "is_second_look": true},
        "Recover": {"job": JOB, "tenant": tenant(), "endpoint": ENDPOINT, "since": time(1), "until": time(2),
            "include": ["failed"], "deliveries_done": true, "after": "after"},
        "Repair": {"timers_done": true, "after": "after", "until": time(1)},
        "Resume": endpoint_cursor,
        "Reseal": endpoint_cursor,
        "Erase": {"workspace": WORKSPACE, "settles_at": time(1), "events_after": EVENT},
        "TidyWatch": [tenant(), WATCH, "after"],
        "Evaluate": {"source": "shop", "version": time(1), "_start": "start", "_after": "after", "_wrapped": true},
        "TidySource": {"source": "shop", "after": "after", "walk_began_at": time(1), "is_second_walk": true},
        "ClearVersions": "shop",
        "MatchWatches": [EVENT, tenant(), [WATCH]],
        "FanOutMany": ["feed.live", [EVENT]],
        "FilePlaces": {"places": [{"Gmina": {"code": 146_510, "kind": 8}}], "ranges_done": 2, "after": "after"},
        "PublishChanges": ["zones", time(1)],
        "ClearRecords": ["zones", time(1)],
        "AnnounceSuspensions": WORKSPACE,
        "Upgrade": {"stage": "Sources", "began_at": time(1), "is_second_pass": true},
        "Replay": {"job": JOB, "tenant": tenant(), "endpoint": ENDPOINT, "selection": {"Events": [EVENT]},
            "types": ["invoice.*"], "is_counted": true, "after": "after", "generation": 2},
        "ErasePayload": {"event": EVENT, "settles_at": time(1), "is_second_pass": true,
            "deliveries": {"parts_done": 1, "after": "after"}},
        "DropStagedData": {"event": EVENT, "is_claimed": true},
        "CheckRows": {"d#a": [DELIVERY]},
        "CheckQueue": {"tenant": tenant(), "deliveries": [[DELIVERY, null], [DELIVERY, time(1)]]},
    });
    pins.variants::<UpgradeStage>(
        "UpgradeStage",
        json!({"Watchlists": endpoint_cursor, "Workspaces": endpoint_cursor, "History": EVENT,
            "Endpoints": [endpoint_cursor, DELIVERY], "EventTypes": "invoice.paid", "Mail": EVENT}),
    );
    pins.variants::<Work>("Work", cursors);
    pins.variants::<Undelivered>("RecoverKind", json!({}));
    pins.body::<Job>(
        "Job",
        json!({"name": JOB, "owner": [tenant(), "watches:read"], "work": {"ClearVersions": "shop"},
            "counts": {"queued": 1, "skipped": 2}, "alarm": time(1), "finished_at": time(2)}),
    );
    pins.body::<Job>(
        "Job with extras",
        json!({"name": JOB, "owner": null, "work": {"ClearVersions": "shop"}, "counts": [0, 0], "alarm": null,
            "finished_at": null, "extras": {"wiped_to": "after", "item_tests": {"done": 2, "matched": [ITEM]}}}),
    );
}

fn svix(pins: &mut Pins) {
    let sealed = |bytes: &str| json!({"key_version": "1", "bytes": bytes});
    pins.variants::<Profile>("Profile", json!({}));
    pins.variants::<SignatureType>("SignatureType", json!({}));
    pins.variants::<Capability>("Capability", json!({}));
    pins.variants::<Resend>("Resend", json!({}));
    pins.variants::<MessageStatus>("MessageStatus", json!({}));
    let filters = json!({"channel": "eu", "tag": "vip", "status": "fail", "status_code_class": 400});
    pins.variants::<Task>("Task", json!({"Recover": time(1), "BulkReplay": filters}));
    let settings = json!({"allow_http_receivers": true, "svix_signature_type": "ed25519"});
    pins.body::<Extras<SettingsExtras>>("extras of settings", settings);
    pins.body::<Extras<WorkspaceExtras>>(
        "extras of an application",
        json!({"profile": "svix", "alias": "acme", "rate_limit": 5, "updated_at": MICROSECONDS}),
    );
    pins.body::<Extras<RoutingExtras>>("routing of a svix endpoint", json!({"profile": "svix", "channels": ["eu"]}));
    pins.body::<Extras<EndpointExtras>>(
        "extras of a svix endpoint",
        json!({"uid": "main", "imported_id": "ep_1", "version": 2, "own_rate_limit": 3, "updated_at": MICROSECONDS,
            "earlier_secrets": [{"secret": sealed("old"), "expires_at": MICROSECONDS + 1}], "credentials": sealed("a:b"),
            "earlier_urls": [[MICROSECONDS + 2, "https://a.example/"]], "exhausted_since": MICROSECONDS + 3,
            "paused_reason": "why"}),
    );
    pins.body::<Extras<EndpointExtras>>("extras of an imported endpoint", json!({"import_note": sealed("note")}));
    pins.body::<Extras<DeliveryExtras>>("extras of a svix delivery", json!({"profile": "svix", "resend": "Single"}));
    pins.body::<Extras<Labels>>("labels of a message", json!({"uid": "order-1"}));
    pins.body::<Extras<EventExtras>>(
        "extras of a message",
        json!({"channels": ["eu"], "is_text": true, "content_type": "text/plain"}),
    );
    let chunks = json!({"Chunks": {"partition": "chunk#owner", "name": "data", "count": 3}});
    pins.body::<StagedData>("StagedData", json!({"blob": chunks, "length": 7, "expires_at": time(1)}));
    pins.body::<Extras<EventTypeExtras>>(
        "extras of a type from Svix's API",
        json!({"schemas": "{}", "deprecated": true, "feature_flags": ["beta"], "group_name": "billing",
            "created_at": MICROSECONDS, "updated_at": MICROSECONDS + 1}),
    );
    pins.body::<Extras<SummaryExtras>>("extras of a flagged type's summary", json!({"feature_flags": ["beta"]}));
    pins.body::<PortalToken>(
        "PortalToken",
        json!({"hash": Vec::from_iter(112..144), "issued_at": time(1), "session_id": "s", "capabilities": ["ViewBase"],
            "feature_flags": ["beta"]}),
    );
    let look = json!({"theme": "Dark", "light_accent": [1, 2, 3], "dark_accent": [4, 5, 6], "icon_url": "https://a.example/",
        "font": "Lato", "hides_navigation": true, "has_no_gutters": false});
    pins.body::<Extras<GrantExtras>>(
        "extras of a session",
        json!({"visitor": {"generation": 2, "link": Vec::from_iter(112..144), "user": "ola", "language": "pl",
            "return_url": "https://b.example/", "time_zone": "Europe/Warsaw", "look": look}}),
    );
    pins.variants::<Theme>("Theme", json!({}));
    pins.body::<Extras<AuditExtras>>("extras of an audit entry", json!({"user": "ola"}));
    pins.body::<Extras<SettingsExtras>>(
        "extras of settings with a portal",
        json!({"portal": {"name": "Acme", "logo_digest": "0a1b", "accent": [1, 2, 3], "language": "fi",
            "frame_ancestors": ["https://a.example"]}}),
    );
    pins.body::<Logo>("Logo", json!({"media_type": "image/png", "image": [137, 80]}));
    pins.body::<Endings>("Endings", json!([{"issued_by": time(1), "ends_at": time(2)}]));
}
