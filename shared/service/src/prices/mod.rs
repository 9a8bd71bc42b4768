//! Sources, which the operator replaces in versions, and the price watchlists that each new version is tested against.

pub(crate) mod evaluate;
mod observations;
pub(crate) mod tidy;
mod versions;
mod watchlists;

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::JobId;
use watchpost_domain::price::{CurrentVersion, Quote, SourceTie};
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;

pub use self::observations::{Loaded, Observation, Observations};
pub use self::versions::Activation;
pub(crate) use self::watchlists::Watchlist;
pub use self::watchlists::{Channel, Condition, NewWatchlist, WatchlistPatch, WatchlistView};
use crate::events::SourceVersion;
use crate::ports::Key;
use crate::store::{Row, Stored, keys};
use crate::{Error, Result, Service};

/// Exists from a source's first activation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    id: String,
    current: CurrentVersion,
    /// Evaluates the current version.
    job: JobId,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for Source {
    fn key(&self) -> Key {
        Key::new(keys::SOURCES, &self.id)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Version {
    source: String,
    name: String,
    begun_at: Timestamp,
    /// Its number of products, from its activation on.
    count: Option<u64>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for Version {
    fn key(&self) -> Key {
        Key::new(keys::versions(&self.source), &self.name)
    }
}

fn check_names<'a>(source: &'a str, version: &'a str) -> Result<(&'a str, &'a str)> {
    Ok((text::name("the source's id", source)?, text::name("the version", version)?))
}

fn product_id(text: &str) -> Result<String, watchpost_domain::Invalid> {
    text::line("canonical_product_id", &text::composed(text), 250).map(str::to_owned)
}

impl Service {
    async fn load_source(&self, id: &str) -> Result<Option<Stored<Source>>> {
        self.store.load(&Key::new(keys::SOURCES, id)).await
    }

    async fn load_version(&self, source: &str, name: &str) -> Result<Option<Stored<Version>>> {
        self.store.load(&Key::new(keys::versions(source), name)).await
    }

    pub(crate) async fn current_version(&self, source: &str) -> Result<Option<CurrentVersion>> {
        Ok(self.load_source(source).await?.map(|source| source.row.current))
    }

    /// A product's price in a version, unless that has expired.
    async fn quote(&self, source: &str, version: &CurrentVersion, product: &str) -> Result<Option<Quote>> {
        let key = keys::observations(source, version.begun_at).key(product);
        let (quote, _) = self.store.slot::<Quote>(&key).await?;
        Ok(quote.filter(|quote| quote.is_priced() && self.now() < version.expires_at))
    }

    /// An event may name a version that has been replaced; its deliveries are then cancelled at once.
    pub(crate) async fn tie_to(&self, named: &SourceVersion) -> Result<SourceTie> {
        let (source, name) = check_names(&named.id, &named.version)?;
        let version = self.load_version(source, name).await?.filter(|version| version.count.is_some());
        let version =
            version.ok_or_else(|| Error::invalid(format!("source: {source} has no activated version {name}")))?;
        Ok(SourceTie { source: source.to_owned(), begun_at: version.begun_at })
    }
}
