//! Events: their types, and publishing them.

mod accept;
mod batch;
mod draft;
mod publish;
mod schema;
mod subject;
mod types;

pub use self::batch::NewEvents;
pub use self::draft::{NewEvent, SourceVersion};
pub use self::publish::Accepted;
pub(crate) use self::schema::SchemaCache;
pub(crate) use self::subject::{check_carries, check_not_empty};
pub use self::types::{EventTypeInput, EventTypeView};
pub(crate) use self::types::{check_has_producer, registered_type, unknown_type};
