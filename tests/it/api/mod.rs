//! The API through the real router, in files that follow the routes.

mod access;
mod audit;
mod controls;
mod conventions;
mod delivery;
mod delivery_list;
mod geometry;
mod history;
mod idempotency;
mod incidents;
mod metrics;
mod openapi;
mod outages;
mod publishing;
mod recovery;
mod rotation;
mod secrets;
mod settings;
mod sources;
mod stripe;
mod subscriptions;
mod support;
mod watch_webhooks;
mod watches;
mod watchlists;
mod workspaces;
