//! The version that a load goes into.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::price::CurrentVersion;
use watchpost_domain::time::{DAY, INSTANT, Timestamp};
use watchpost_store::records::source::{Contents, Version, load_source};
use watchpost_store::{Mark, PAGE, Range, Seen, Store, keys};

use super::list::Holds;
use crate::{Error, Result};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Loaded {
    /// The distinct offers or records of this call.
    pub accepted: usize,
}

pub fn stale_version(name: &str, current: &CurrentVersion) -> Error {
    let reason = format!("{name} was begun before the current version, {}; load a new one", current.name);
    Error::conflict("stale_version", reason)
}

pub fn check_holds(source: &str, contents: &Contents, wanted: Holds) -> Result<()> {
    let held = Holds::of(contents);
    if held == wanted {
        return Ok(());
    }
    let (held, wanted) = (held.name(), wanted.name());
    Err(Error::invalid(format!("the source {source} holds {held}; load {wanted} into another")))
}

/// This time orders versions and names their rows. So on a clock that lags it is later than the current version's, and
/// than that of any other which was put after it.
async fn time_to_begin(store: &Store, source: &str, current: Option<&CurrentVersion>) -> Result<Timestamp> {
    let now = store.now();
    let Some(current) = current.filter(|current| now <= current.begun_at) else { return Ok(now) };
    let (versions, _) =
        store.scan(vec![keys::versions(source)], Range::all(), PAGE).rows::<Version>(usize::MAX).await?;
    Ok(versions.iter().map(|version| version.begun_at).fold(current.begun_at, Ord::max) + INSTANT)
}

/// The version, if it can still be loaded. A new one is begun.
pub async fn loading_version(store: &Store, source: &str, name: &str, holds: Holds) -> Result<Version> {
    let stored = load_source(store, source).await?;
    stored.iter().try_for_each(|stored| check_holds(source, &stored.extras, holds))?;
    let current = stored.map(|stored| stored.row.current);
    let (version, seen) = store.load_for_write::<Version>(&keys::version(source, name)).await?;
    let Some(version) = version else {
        let mut version = Version {
            source: source.to_owned(),
            name: name.to_owned(),
            begun_at: time_to_begin(store, source, current.as_ref()).await?,
            count: None,
            extras: Default::default(),
        };
        version.extras.has_records = holds == Holds::Records;
        // Its rows are filed under this time, which another process's clock may have given to another version.
        let claim = |time: Timestamp| keys::dedupe(&["version", source, &time.micros().to_string()]);
        while store.item(&claim(version.begun_at)).await?.is_some() {
            version.begun_at = version.begun_at + INSTANT;
        }
        let mut tx = store.tx();
        tx.put_at(claim(version.begun_at), &Mark, Seen::ABSENT, Some(version.begun_at + DAY));
        tx.put(&version, seen);
        store.commit(tx).await?;
        return Ok(version);
    };
    check_holds(source, &version.extras, holds)?;
    if let Some(current) = current
        && version.begun_at < current.begun_at
    {
        return Err(stale_version(name, &current));
    }
    if version.count.is_some() {
        let reason = format!("the version {name} is active and cannot change; load a new one");
        return Err(Error::conflict("version_active", reason));
    }
    Ok(version)
}
