//! Events: their types, publishing them, and finding out what became of them.

mod accept;
mod batch;
mod catalogue;
mod draft;
mod erase;
mod log;
mod publish;
mod schema;
mod story;
mod subject;
mod types;

pub use self::batch::NewEvents;
pub use self::catalogue::{Catalogue, TypeSummary};
pub(crate) use self::draft::{Addressee, Draft, check_size};
pub use self::draft::{NewEvent, SourceVersion};
pub(crate) use self::erase::payload_erased;
pub use self::log::{EventFilter, EventView, any_event_id};
pub use self::publish::Accepted;
pub(crate) use self::publish::OnRepeat;
pub(crate) use self::schema::SchemaCache;
pub use self::schema::{CompiledSchema, MAX_SCHEMA_BYTES};
pub use self::story::{EventDelivery, EventStory, StoryQuery, Unreached};
pub(crate) use self::subject::{check_carries, check_not_empty};
pub use self::types::{EventTypeFilter, EventTypeInput, EventTypeView, MAX_EXAMPLE_BYTES, MAX_EXAMPLES};
pub(crate) use self::types::{check_is_published, current_type, known_type_pattern, registered_type, unknown_type};
