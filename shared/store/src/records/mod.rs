//! Every kind of row, with its load and save.
//!
//! `stored!` marks a type as the body of a row, and the table takes no other. Such a type, and every type inside it,
//! is part of the stored format: its fields are kept by position and its variants by name. It gains a field only
//! through its `extras`, and it is never what the API takes or shows. `tests/it/golden` pins the bytes.

pub mod access;
pub mod audit;
pub mod cancellation;
pub mod crossing;
pub mod cursors;
pub mod delivery;
pub mod endpoint;
pub mod endpoint_secrets;
pub mod erasure;
pub mod event;
pub mod event_data;
pub mod event_deliveries;
pub mod event_log;
pub mod event_type;
pub mod idempotency;
pub mod job;
pub mod logo;
pub mod markers;
pub mod market;
pub mod metrics;
pub mod missed_since;
pub mod notice_subscribers;
pub mod offers;
pub mod operational;
pub mod operator_audit;
pub mod place;
pub mod place_directory;
pub mod portal_token;
pub mod replay;
pub mod reply;
pub mod search;
pub mod segment;
pub mod settings;
pub mod snapshot;
pub mod source;
pub mod stored_bytes;
pub mod subject;
pub mod subscriptions;
pub mod survey;
pub mod suspension;
pub mod traffic;
pub mod type_summary;
pub mod unsubscribe;
pub mod watch;
pub mod watch_parts;
pub mod watched_product;
pub mod watchlist;
pub mod watermark;
pub mod workspace;
