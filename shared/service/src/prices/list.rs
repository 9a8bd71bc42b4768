//! Listing and searching watchlists.

use serde::Deserialize;
use utoipa::IntoParams;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Tenant;
use watchpost_domain::product::spellings;
use watchpost_domain::text::folded;
use watchpost_store::records::watchlist::{Watchlist, follow_pointers, pointer_prefix, pointers_of};
use watchpost_store::{PAGE, Range, Store, keys};

use super::view::{WatchlistView, show_all};
use crate::listing::{Listing, Pager, Paging};
use crate::sources::product_id;
use crate::{Caller, Error, Result, Service};

/// One page of a search looks at this many, and then says where to go on.
const MOST_SEARCHED: usize = 20_000;
const MAX_QUERY_BYTES: usize = 500;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WatchlistFilter {
    pub canonical_product_id: Option<String>,
    /// Words that must all be in the product's id or name, the label or the address. Case and accents do not count.
    pub q: Option<String>,
}

impl Service {
    pub async fn list_watchlists(
        &self,
        caller: &Caller,
        filter: &WatchlistFilter,
        paging: &Paging,
    ) -> Result<Listing<WatchlistView>> {
        let tenant = caller.customer(Scope::WatchlistsRead)?;
        let store = &self.store;
        let product = filter.canonical_product_id.as_deref().map(product_id).transpose()?;
        let query = filter.q.as_deref().unwrap_or_default();
        if query.len() > MAX_QUERY_BYTES {
            return Err(Error::invalid_field("q", format!("give at most {MAX_QUERY_BYTES} bytes")));
        }
        let query = folded(query);
        let words: Vec<_> = query.split_whitespace().collect();

        let mut pager = Pager::new(paging)?;
        let (count, most) = if words.is_empty() { (pager.limit, pager.limit) } else { (PAGE, MOST_SEARCHED) };
        let mut found = Vec::new();
        let mut next = Some(pager.after().to_owned());
        for _ in 0..most / count {
            let Some(after) = next.as_deref().filter(|_| found.len() < pager.limit) else { break };
            let watchlists;
            (watchlists, next) = read_page(store, tenant, product.as_deref(), after, count).await?;
            found.extend(watchlists.into_iter().filter(|watchlist| words.is_empty() || mentions(watchlist, &words)));
        }
        if found.len() > pager.limit {
            found.truncate(pager.limit);
            next = found.last().map(|last| last.id.to_string());
        }
        for view in show_all(store, found).await? {
            if !pager.offer(view.id.clone().as_str(), view) {
                return Ok(pager.finish(true));
            }
        }
        pager.pass(next.as_deref().unwrap_or_default());
        Ok(pager.finish(next.is_some()))
    }
}

/// Newest first, and the id to go on after unless they were the last.
async fn read_page(
    store: &Store,
    tenant: &Tenant,
    product: Option<&str>,
    after: &str,
    count: usize,
) -> Result<(Vec<Watchlist>, Option<String>)> {
    let Some(product) = product else {
        let range = Range::all().newest_first().after(after);
        let (items, after) = store.scan(vec![keys::watchlists(tenant)], range, count).page(count).await?;
        return Ok((store.readable(&items).map(|stored| stored.row).collect(), after));
    };
    let prefix = pointer_prefix(tenant);
    let after = if after.is_empty() { String::new() } else { [&prefix, after].concat() };
    let range = pointers_of(tenant).newest_first().after(&after);
    let page = follow_pointers(store, keys::watchlists_of_product(tenant.mode, product), range, count).await?;
    let after = page.after.and_then(|sort| sort.strip_prefix(&prefix).map(str::to_owned));
    Ok((page.watchlists.into_iter().map(|stored| stored.row).collect(), after))
}

fn mentions(watchlist: &Watchlist, words: &[&str]) -> bool {
    let optional = [&watchlist.hints.product_name, &watchlist.extras.label, &watchlist.email];
    let ids = spellings(&watchlist.product);
    let texts: Vec<_> = optional.into_iter().flatten().chain(&ids).map(|text| folded(text)).collect();
    words.iter().all(|word| watchlist.id.as_str() == *word || texts.iter().any(|text| text.contains(word)))
}
