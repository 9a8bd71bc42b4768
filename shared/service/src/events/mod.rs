//! Events: their types, publishing them, and finding out what became of them.

mod accept;
mod batch;
mod draft;
mod erase;
mod log;
mod publish;
mod schema;
mod story;
mod subject;
mod types;

pub use self::batch::NewEvents;
pub use self::draft::{NewEvent, SourceVersion};
pub(crate) use self::erase::payload_erased;
pub use self::log::{EventFilter, EventView};
pub use self::publish::Accepted;
pub(crate) use self::schema::SchemaCache;
pub use self::story::{EventDelivery, EventStory, StoryQuery, Unreached};
pub(crate) use self::subject::{check_carries, check_not_empty};
pub use self::types::{EventTypeInput, EventTypeView};
pub(crate) use self::types::{check_has_producer, registered_type, unknown_type};
