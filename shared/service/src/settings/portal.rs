//! The setting `portal`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::language::Language;
use watchpost_domain::portal::{Logo, Portal, frame_ancestor};
use watchpost_domain::{Invalid, text};
use watchpost_store::records::logo::load_logo;

use crate::{Error, Result, Service};

/// They all go into one header of every page.
const MAX_FRAME_ANCESTORS: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, expecting = "struct Portal")]
#[schema(as = Portal)]
pub struct PortalView {
    /// Takes the place of Watchpost's name in the dashboard.
    pub name: Option<String>,
    /// A PNG, JPEG, WebP or SVG image of at most 128 KiB, as `data:image/png;base64,…`.
    pub logo: Option<String>,
    /// A colour in hex, like `#0a7d55`.
    pub accent: Option<String>,
    /// The origins that may show the dashboard in a frame, like `https://app.example.com`.
    pub frame_ancestors: Option<Vec<String>>,
    /// `en`, `fi` or `pl`, for when neither the link nor the browser asks for one of those.
    pub language: Option<String>,
}

impl PortalView {
    pub(super) fn of(portal: &Portal, logo: Option<&Logo>) -> Self {
        Self {
            name: portal.name.clone(),
            logo: logo.map(Logo::data_url),
            accent: portal.accent.map(|accent| accent.to_string()),
            frame_ancestors: Some(portal.frame_ancestors.clone()),
            language: Some(portal.language.to_string()),
        }
    }

    pub(super) fn read(self) -> Result<(Portal, Option<Logo>), Invalid> {
        let logo = self.logo.as_deref().map(Logo::of_data_url).transpose().map_err(|invalid| invalid.at("logo"))?;
        let origins = self.frame_ancestors.unwrap_or_default();
        if origins.len() > MAX_FRAME_ANCESTORS {
            return Err(Invalid::field("frame_ancestors", format!("give at most {MAX_FRAME_ANCESTORS}")));
        }
        let origins = origins.iter().map(|origin| frame_ancestor(origin).map_err(|it| it.at("frame_ancestors")));
        let portal = Portal {
            name: text::optional_line("name", self.name.as_deref())?,
            logo_digest: logo.as_ref().map(Logo::digest),
            accent: self.accent.map(|accent| accent.parse().map_err(|it: Invalid| it.at("accent"))).transpose()?,
            frame_ancestors: origins.collect::<Result<_, _>>()?,
            language: read_language(self.language.as_deref())?.unwrap_or_default(),
        };
        Ok((portal, logo))
    }
}

pub(crate) fn read_language(tag: Option<&str>) -> Result<Option<Language>, Invalid> {
    tag.map(|tag| Language::of_tag(tag).ok_or_else(|| Invalid::field("language", "give en, fi or pl"))).transpose()
}

/// Anyone may see these, since the sign-in page shows them.
impl Service {
    pub async fn portal(&self) -> Result<Portal> {
        Ok(self.store.settings().await?.extras.portal.clone())
    }

    pub async fn logo(&self) -> Result<Logo> {
        load_logo(&self.store).await?.ok_or_else(|| Error::not_found("file"))
    }
}
