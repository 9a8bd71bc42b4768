//! The use cases behind Svix's API, with their inputs and views in its words.
//!
//! An application is a live workspace, an endpoint a subscription, and a message an event. Changes go through the same
//! commands as the native API's, so scopes, plans and the audit logs hold for both.

mod applications;
mod attempts;
mod destinations;
mod endpoint_secrets;
mod endpoint_view;
mod endpoints;
mod event_types;
mod lookups;
mod messages;
mod new_message;
mod own_ids;
mod page;
mod sending_again;
mod stats;
mod tasks;

use serde::{Deserialize, Serialize};

pub(crate) use self::applications::application_named;
pub use self::applications::{Application, ApplicationFields, ApplicationOut};
pub use self::attempts::{AttemptFilter, AttemptOut};
pub use self::destinations::{DestinationFilter, EndpointMessageOut, MessageEndpointOut};
pub use self::endpoint_secrets::{HeadersIn, HeadersOut, RotationIn, SecretOut};
pub use self::endpoint_view::EndpointOut;
pub use self::endpoints::EndpointFields;
pub(crate) use self::event_types::read_feature_flags;
pub use self::event_types::{EventTypeFields, EventTypeFilter, EventTypeOut};
pub use self::messages::{MessageFilter, MessageOut};
pub use self::new_message::MessageIn;
pub use self::page::{Order, Page, PageQuery};
pub use self::sending_again::ExampleIn;
pub use self::stats::EndpointStats;
pub use self::tasks::{TaskFilter, TaskIn, TaskKind, TaskOut};
use crate::{Error, RefusalKind, Result};

/// How a request's fields apply to what it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// A field that is left out returns to its default. What does not exist is created.
    Replace,
    /// A field that is left out stays.
    Merge,
}

impl Edit {
    /// `None` leaves it as it is, and `Some(None)` clears it.
    fn of<T>(self, field: &Option<Option<T>>) -> Option<Option<&T>> {
        field.as_ref().map(Option::as_ref).or((self == Self::Replace).then_some(None))
    }

    /// For a field that has an old name too. Libraries send the one that they do not use as `null`.
    fn of_either<'a, T>(self, new: &'a Option<Option<T>>, old: &'a Option<Option<T>>) -> Option<Option<&'a T>> {
        match self.of(old) {
            Some(Some(value)) if !matches!(new, Some(Some(_))) => Some(Some(value)),
            old => self.of(new).or(old),
        }
    }

    /// For a field that cannot be cleared.
    fn required<'a, T>(self, name: &str, field: &'a Option<Option<T>>) -> Result<Option<&'a T>> {
        self.of(field).map(|value| value.ok_or_else(|| Error::invalid_field(name, "it is required"))).transpose()
    }
}

/// The answer to a request that creates something unless it exists.
#[derive(Serialize, Deserialize)]
pub struct Saved<T> {
    pub value: T,
    pub is_new: bool,
}

/// `None` if it names nothing.
fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Svix shows an empty list as `null`.
fn unless_empty<T: Clone>(list: &[T]) -> Option<Vec<T>> {
    (!list.is_empty()).then(|| list.to_vec())
}
