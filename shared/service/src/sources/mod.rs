//! Sources, which the operator replaces in versions. One holds either offers or records.

mod activation;
mod list;
mod loading;
mod names;
mod observations;
mod offer_rules;
mod record_rules;
mod records;
mod snapshots;

pub use self::activation::Activation;
pub(crate) use self::activation::tie_to_version;
pub use self::list::{Holds, SourceStatus, SourceView};
pub use self::loading::Loaded;
pub(crate) use self::names::product_id;
pub use self::observations::{Observation, Observations};
pub use self::records::{NewRecord, NewRecords};
