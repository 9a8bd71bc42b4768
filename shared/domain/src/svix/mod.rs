//! What is particular to Svix's API and to the `svix` profile: its ids, names, headers and operational webhooks.

mod headers;
mod ids;
mod names;
mod operational;
mod status;

pub use self::headers::{SvixStamp, check_headers, is_sensitive};
pub use self::ids::{ATTEMPT_PREFIX, HasSvixId, SvixId};
pub use self::names::{check_channel, check_channels, check_imported_id, check_name, check_text, check_uid};
pub use self::operational::Operational;
pub use self::status::{MessageStatus, is_status_code_class, last_attempt, status_code_class};
