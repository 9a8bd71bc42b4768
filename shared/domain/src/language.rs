//! The languages of the dashboard and of mail.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    En,
    Fi,
    Pl,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::En, Self::Fi, Self::Pl];

    /// Reads a tag such as `pl`, `fi-FI` or `en_GB`.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let code = tag.trim().split(['-', '_']).next()?;
        Self::ALL.into_iter().find(|language| code.eq_ignore_ascii_case(&language.to_string()))
    }
}

crate::json::display_as_serialized!(Language);
