//! One suite for the `Table` port, run on every adapter. What passes on one of them must pass on DynamoDB.

mod cases;
mod dynamodb;

use std::sync::Arc;

use tempfile::TempDir;
use watchpost_embedded::LocalTable;
use watchpost_simulation::memory::MemoryTable;
use watchpost_store::ports::Table;

macro_rules! on_every_table {
    ($($case:ident),+ $(,)?) => {$(
        mod $case {
            use super::*;

            #[tokio::test]
            async fn in_memory() {
                cases::$case(Arc::new(MemoryTable::default())).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn embedded() {
                let folder = TempDir::new().unwrap();
                cases::$case(Arc::new(LocalTable::open(folder.path()).unwrap())).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn on_dynamodb() {
                cases::$case(Arc::new(dynamodb::table().await)).await;
            }
        }
    )+};
}

type AnyTable = Arc<dyn Table>;

on_every_table!(
    an_item_reads_back_as_written,
    a_batch_answers_in_the_order_asked,
    a_write_happens_only_if_its_condition_holds,
    a_large_item_that_is_kept_longer_is_like_any_other,
    a_transaction_is_all_or_nothing,
    one_of_many_racing_creators_wins,
    racing_transactions_lose_no_update,
    a_range_includes_both_ends_in_either_direction,
    paging_visits_each_item_once_in_either_direction,
    a_count_goes_a_page_at_a_time,
    a_page_ends_near_a_megabyte,
    keys_order_by_their_bytes,
    partitions_never_mix,
    indexes_are_sparse_and_follow_their_items,
    an_index_pages_in_either_direction,
    the_largest_item_and_keys_fit_and_no_more,
    the_largest_transaction_fits_and_no_more,
    malformed_reads_are_refused,
);
