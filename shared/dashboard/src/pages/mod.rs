//! The pages, by section of the dashboard.

pub mod audit;
pub mod deliveries;
pub mod endpoints;
pub mod event_types;
pub mod history;
pub mod municipalities;
pub mod overview;
pub mod portal_link;
pub mod sign_in;
pub mod svix_paths;
pub mod unsubscribe;
pub mod usage;
pub mod watches;
pub mod watchlists;

mod catalogue;
mod standing;
mod traffic;
