//! The pieces that pages are made of. Customers' text reaches a page only through `html!`, which escapes it.

pub mod chart;
pub mod explain;
pub mod explain_detail;
pub mod filters;
pub mod format;
pub mod forms;
pub mod icons;
pub mod json;
pub mod layout;
pub mod map;
pub mod notice;
pub mod parts;
pub mod price_chart;
pub mod schema_fields;
pub mod skips;
pub mod type_picker;
pub mod typed_time;
