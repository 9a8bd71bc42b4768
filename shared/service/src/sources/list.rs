//! The sources, and whether each is still current.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::source::{Contents, LATE_FOR, Source, all_sources, load_version};
use watchpost_store::{Range, Store, keys};

use crate::listing::{Listing, Pager, Paging};
use crate::{Caller, Result, Service};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Source)]
pub struct SourceView {
    pub id: String,
    pub holds: Holds,
    pub current_version: String,
    /// Of its offers or records.
    pub count: u64,
    pub activated_at: Timestamp,
    pub expires_at: Timestamp,
    pub status: SourceStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    Observations,
    Records,
}

impl Holds {
    pub(super) fn of(contents: &Contents) -> Self {
        if contents.has_records { Self::Records } else { Self::Observations }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Observations => "observations",
            Self::Records => "records",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceStatus {
    Current,
    Expired,
}

impl Service {
    /// In order of id.
    pub async fn list_sources(&self, caller: &Caller, paging: &Paging) -> Result<Listing<SourceView>> {
        caller.any_operator()?;
        let store = &self.store;
        let mut pager = Pager::new(paging)?;
        let mut sources = store.scan(vec![keys::SOURCES.into()], Range::all().after(pager.after()), pager.limit);
        while let Some((id, source)) = sources.next_row::<Source>().await? {
            if !pager.offer(&id, show(store, source.row).await?) {
                return Ok(pager.finish(true));
            }
        }
        Ok(pager.finish(false))
    }

    /// For customers: the feed types of which some export is overdue, and since when.
    pub async fn late_types(&self, caller: &Caller) -> Result<BTreeMap<String, Timestamp>> {
        caller.any_customer()?;
        let now = self.now();
        let mut types = BTreeMap::<_, Vec<_>>::new();
        for source in all_sources(&self.store).await? {
            types.entry(source.extras.event_type.clone()).or_default().push(source.current.expires_at);
        }
        let late_since = |expiries: Vec<Timestamp>| {
            let is_fed = expiries.iter().any(|expiry| now < *expiry);
            // A type with no live source stays late, however long ago its last was given up.
            expiries.into_iter().filter(|expiry| *expiry <= now && (!is_fed || now < *expiry + LATE_FOR)).min()
        };
        Ok(types.into_iter().filter_map(|(name, expiries)| name.zip(late_since(expiries))).collect())
    }
}

/// How many entries its current version has.
pub(super) async fn current_count(store: &Store, source: &Source) -> Result<u64> {
    let version = load_version(store, &source.id, &source.current.name).await?;
    Ok(version.and_then(|version| version.count).unwrap_or_default())
}

async fn show(store: &Store, source: Source) -> Result<SourceView> {
    let expires_at = source.current.expires_at;
    Ok(SourceView {
        count: current_count(store, &source).await?,
        holds: Holds::of(&source.extras),
        activated_at: source.job.created_at(),
        expires_at,
        status: if store.now() < expires_at { SourceStatus::Current } else { SourceStatus::Expired },
        current_version: source.current.name,
        id: source.id,
    })
}
