//! `/v1/watchlists`.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::batch::BatchEntry;
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::prices::{NewWatchlist, NewWatchlists, WatchlistFilter, WatchlistPatch, WatchlistView};

use crate::call::{Call, ListCall, Path};
use crate::permission::AnyKey;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_watchlist, list_watchlists))
        .routes(routes!(create_watchlists))
        .routes(routes!(get_watchlist, update_watchlist, delete_watchlist))
}

/// Watches a product's price.
#[utoipa::path(
    post, path = "/v1/watchlists", tag = "watchlists",
    request_body = NewWatchlist,
    responses((status = 201, body = Success<WatchlistView>))
)]
async fn create_watchlist(call: Call<AnyKey, NewWatchlist>) -> Reply {
    Reply::created(call.service.create_watchlist(&call.caller, &call.body).await)
}

/// Creates up to 100 watchlists, and answers for each in order.
#[utoipa::path(
    post, path = "/v1/watchlists/batch", tag = "watchlists",
    request_body = NewWatchlists,
    responses((status = 202, body = Success<Vec<BatchEntry>>))
)]
async fn create_watchlists(call: Call<AnyKey, NewWatchlists>) -> Reply {
    Reply::queued(call.service.create_watchlists(&call.caller, call.body).await)
}

/// Lists or searches the watchlists.
#[utoipa::path(
    get, path = "/v1/watchlists", tag = "watchlists",
    params(WatchlistFilter, Paging),
    responses((status = 200, body = Listing<WatchlistView>))
)]
async fn list_watchlists(call: ListCall<AnyKey, WatchlistFilter>) -> Reply {
    Reply::list(call.service.list_watchlists(&call.caller, &call.filter, &call.paging).await)
}

/// Shows a watchlist.
#[utoipa::path(
    get, path = "/v1/watchlists/{id}", tag = "watchlists",
    responses((status = 200, body = Success<WatchlistView>))
)]
async fn get_watchlist(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_watchlist(&call.caller, &id).await)
}

/// Pauses or resumes a watchlist, or changes its rule, label or language.
#[utoipa::path(
    patch, path = "/v1/watchlists/{id}", tag = "watchlists",
    request_body = WatchlistPatch,
    responses((status = 200, body = Success<WatchlistView>))
)]
async fn update_watchlist(Path(id): Path, call: Call<AnyKey, WatchlistPatch>) -> Reply {
    Reply::ok(call.service.update_watchlist(&call.caller, &id, &call.body).await)
}

/// Deletes a watchlist.
#[utoipa::path(delete, path = "/v1/watchlists/{id}", tag = "watchlists", responses((status = 204)))]
async fn delete_watchlist(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::deleted(call.service.delete_watchlist(&call.caller, &id).await)
}
