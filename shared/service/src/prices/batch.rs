//! Creating up to a hundred watchlists, each on its own.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Tenant;
use watchpost_domain::json::at_most;
use watchpost_domain::limits::MAX_BATCH_WATCHLISTS;
use watchpost_domain::product::filing_id;
use watchpost_domain::time::DAY;
use watchpost_store::ports::Key;
use watchpost_store::records::unsubscribe::{has_unsubscribed, require_subscribed};
use watchpost_store::records::watchlist::{Watchlist, follow_pointers, pointers_of};
use watchpost_store::records::workspace::save_workspace;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Seen, Store, keys};

use super::create::Survey;
use super::input::{NewWatchlist, Wanted};
use crate::batch::BatchEntry;
use crate::command::{Change, command};
use crate::idempotency::IdempotentRequest;
use crate::workspaces::{Slot, workspace_of};
use crate::{Answer, Caller, Error, Result, Service, parse_json};

/// Each takes up to seven writes. With the workspace's and the receipt they fit in one transaction.
const WATCHLISTS_PER_COMMIT: usize = 14;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatchlists {
    #[schema(value_type = Vec<NewWatchlist>, min_items = 1, max_items = 100)]
    #[serde(deserialize_with = "at_most::<MAX_BATCH_WATCHLISTS, _, _>")]
    pub watchlists: Vec<Box<RawValue>>,
    /// Answers with the watchlist that has the same product, rule, currency, label and address, if there is one.
    #[serde(default)]
    pub skip_existing: bool,
}

impl Service {
    pub async fn create_watchlists(&self, caller: &Caller, input: NewWatchlists) -> Result<Answer<Vec<BatchEntry>>> {
        let tenant = caller.customer(Scope::WatchlistsWrite)?;
        if !(1..=MAX_BATCH_WATCHLISTS).contains(&input.watchlists.len()) {
            return Err(Error::invalid_field("watchlists", "give 1 to 100"));
        }
        let store = &self.store;
        if let Some(idempotency) = &caller.idempotency {
            IdempotentRequest::new(store, Some(tenant), idempotency).reserve().await?;
        }
        let read = |json: &RawValue| parse_json::<NewWatchlist>(json.get().as_bytes())?.read();
        let wanted: Vec<_> = input.watchlists.iter().map(|json| read(json)).collect();
        let change = || async {
            let existing = if input.skip_existing { Some(load_existing(store, tenant, &wanted).await?) } else { None };
            let batch = Batch { store, caller, tenant, existing };
            let change = Change::new(store.tx(), batch.create(&wanted).await?);
            Ok(change.audited_if_named(caller, "watchlists.imported", "watchlists"))
        };
        command(store, caller, change).await
    }
}

struct Batch<'a> {
    store: &'a Store,
    caller: &'a Caller,
    tenant: &'a Tenant,
    /// Those not to make again, if that was asked for.
    existing: Option<Vec<Watchlist>>,
}

impl Batch<'_> {
    async fn create(mut self, wanted: &[Result<Wanted>]) -> Result<Vec<BatchEntry>> {
        let mut entries = Vec::<BatchEntry>::new();
        for group in wanted.chunks(WATCHLISTS_PER_COMMIT) {
            let commit = self.store.retrying(|| self.commit(group, entries.len()));
            match self.store.bulk_step(group.len(), commit).await {
                Ok((answers, created)) => {
                    entries.extend(answers);
                    self.existing.iter_mut().for_each(|existing| existing.extend(created.iter().cloned()));
                }
                // With a key, a retry resumes. Without one it would repeat those made, so the rest fail singly.
                Err(error) if self.caller.idempotency.is_some() || entries.is_empty() => return Err(error),
                Err(_) => {
                    let reason = "the store did not confirm this watchlist; send it again, with skip_existing";
                    entries.resize_with(wanted.len(), || BatchEntry::failed("unavailable", reason));
                    break;
                }
            }
        }
        Ok(entries)
    }

    /// The row by which a retry of this request knows what became of the group at this position.
    fn receipt(&self, position: usize) -> Option<Key> {
        let idempotency = self.caller.idempotency.as_ref()?;
        let request = hex::encode(idempotency.request);
        Some(keys::dedupe(&["watchlists", &self.tenant.to_string(), &idempotency.key, &request, &position.to_string()]))
    }

    /// Returns the group's answers, and the watchlists that it made.
    async fn commit(&self, group: &[Result<Wanted>], position: usize) -> Result<(Vec<BatchEntry>, Vec<Watchlist>)> {
        let store = self.store;
        let mut receipt = self.receipt(position).map(|key| (key, Seen::ABSENT));
        if let Some((key, seen)) = &mut receipt {
            let (answers, as_read) = store.load_for_write::<Bytes>(key).await?;
            if let Some(answers) = answers {
                return Ok((serde_json::from_slice(&answers).map_err(Error::unreadable)?, Vec::new()));
            }
            *seen = as_read;
        }
        let mut survey = Survey::of(store, group.iter().flatten().map(|wanted| wanted.product.as_str())).await?;
        let before = workspace_of(store, self.tenant).await?;
        let mut workspace = before.row.clone();
        let mut entries = Vec::new();
        let mut created = Vec::new();
        for wanted in group {
            let entry = async {
                let watchlist = survey.draft(self.tenant, wanted.as_ref().map_err(Error::clone)?).await?;
                if let Some(twin) = self.twin_of(&watchlist, &created) {
                    return Ok(BatchEntry::duplicate(&twin.id, store.now().since(twin.id.created_at())));
                }
                if has_unsubscribed(store, &watchlist).await? {
                    let reason = "this address has unsubscribed; leave it out, or add one watchlist by itself if its \
                        owner asks for mail again";
                    return Err(Error::conflict("unsubscribed", reason));
                }
                Slot::Watchlist.take(1).apply(&mut workspace, self.tenant.mode)?;
                let entry = BatchEntry::accepted(&watchlist.id);
                created.push(watchlist);
                Ok(entry)
            };
            entries.push(match entry.await {
                Err(Error::Refused(refusal)) => BatchEntry::failed(refusal.code, refusal.detail),
                entry => entry?,
            });
        }
        if !created.is_empty() {
            let mut tx = store.tx();
            survey.add(&mut tx, &created).await?;
            created.iter().for_each(|watchlist| require_subscribed(&mut tx, watchlist));
            save_workspace(store, &mut tx, &before, workspace);
            if let Some((key, seen)) = receipt {
                let answers = Bytes::from(serde_json::to_vec(&entries).map_err(Error::unreadable)?);
                tx.put_at(key, &answers, seen, Some(store.now() + DAY));
            }
            store.commit(tx).await?;
        }
        Ok((entries, created))
    }

    fn twin_of<'w>(&'w self, new: &Watchlist, created: &'w [Watchlist]) -> Option<&'w Watchlist> {
        let address = |watchlist: &Watchlist| watchlist.email.as_deref().map(str::to_lowercase);
        self.existing.as_ref()?.iter().chain(created).find(|old| {
            (filing_id(&old.product), &old.target.currency, &old.extras.label)
                == (filing_id(&new.product), &new.target.currency, &new.extras.label)
                && old.rule().is_like(new.rule())
                && address(old) == address(new)
        })
    }
}

/// The tenant's watchlists of these products.
async fn load_existing(store: &Store, tenant: &Tenant, wanted: &[Result<Wanted>]) -> Result<Vec<Watchlist>> {
    let of_product = async |product: &str| {
        let mut watchlists = Vec::new();
        let mut next = Some(String::new());
        while let Some(after) = next {
            let pointers = keys::watchlists_of_product(tenant.mode, product);
            let page = follow_pointers(store, pointers, pointers_of(tenant).after(&after), PAGE).await?;
            watchlists.extend(page.watchlists.into_iter().map(|stored| stored.row));
            next = page.after;
        }
        Ok::<_, Error>(watchlists)
    };
    let products = BTreeSet::from_iter(wanted.iter().flatten().map(|wanted| filing_id(&wanted.product)));
    Ok(all(products.into_iter().map(of_product)).await?.concat())
}
