//! What the service relies on in a table.

use futures::future::try_join_all;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Expect::{Absent, Anything, Version};
use watchpost_store::ports::Write::{Delete, Put};
use watchpost_store::ports::*;

use super::AnyTable;

const FAILED: Result<(), TableError> = Err(TableError::ConditionFailed);

fn key(sort: &str) -> Key {
    Key::new("p", sort)
}

fn item(sort: &str, version: u64) -> Item {
    Item { key: key(sort), version, body: "body".into(), expires_at: None, listed: None, timer: None, signal: false }
}

fn sized(sort: &str, bytes: usize) -> Item {
    let empty = Item { body: Default::default(), ..item(sort, u64::MAX) };
    Item { body: vec![7; bytes - empty.size()].into(), ..empty }
}

/// With the ends that the service uses for "everything".
fn whole(partition: &str) -> Query {
    Query { partition: partition.into(), from: "\u{1}".into(), to: "\u{10ffff}".into(), descending: false, limit: 100 }
}

async fn put_all(table: &AnyTable, items: impl IntoIterator<Item = Item>) {
    for item in items {
        table.write(&[Put(item, Anything)]).await.unwrap();
    }
}

async fn version(table: &AnyTable, sort: &str) -> Option<u64> {
    table.get(&[key(sort)]).await.unwrap().remove(0).map(|item| item.version)
}

/// The sort keys of a page of the table or an index, and whether there may be more.
async fn page(table: &AnyTable, index: Option<Index>, query: &Query) -> (Vec<String>, bool) {
    if let Some(index) = index {
        let page = table.query_index(index, query).await.unwrap();
        return (page.items.into_iter().map(|entry| entry.sort).collect(), page.more);
    }
    let page = table.query(query).await.unwrap();
    (page.items.into_iter().map(|item| item.key.sort).collect(), page.more)
}

/// Pages as the service does: on from the last key, which then comes again.
async fn walk(table: &AnyTable, index: Option<Index>, mut query: Query) -> Vec<String> {
    let mut sorts: Vec<String> = Vec::new();
    loop {
        let (found, more) = page(table, index, &query).await;
        assert!(found.len() <= query.limit);
        let repeated = usize::from(!sorts.is_empty());
        sorts.extend(found.into_iter().skip(repeated));
        if !more {
            return sorts;
        }
        *(if query.descending { &mut query.to } else { &mut query.from }) = sorts.last().unwrap().clone();
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, TableError>) {
    let error = result.err();
    assert!(matches!(error, Some(TableError::Refused(_))), "{error:?}");
}

pub async fn an_item_reads_back_as_written(table: AnyTable) {
    let full = Item {
        body: (0..=255).collect(),
        // Long past: an expired item is still returned until the table drops it.
        expires_at: Some(Timestamp::from_secs(1_000_000_000)),
        listed: Some(Key::new("list", "ż")),
        timer: Some(Key::new("timer", "t")),
        ..item("full", u64::MAX)
    };
    let bare = Item { body: Default::default(), ..item("bare", 0) };
    put_all(&table, [full.clone(), bare.clone()]).await;
    assert_eq!(table.get(&[key("full")]).await, Ok(vec![Some(full.clone())]));
    assert_eq!(table.query(&whole("p")).await.unwrap().items, [bare, full]);

    put_all(&table, [item("full", 1)]).await;
    assert_eq!(table.get(&[key("full")]).await, Ok(vec![Some(item("full", 1))]), "a put replaces every attribute");
}

pub async fn a_batch_answers_in_the_order_asked(table: AnyTable) {
    let stored = |n: u64| (!n.is_multiple_of(3)).then(|| item(&n.to_string(), n));
    let writes: Vec<_> = (0..100).filter_map(stored).map(|item| Put(item, Absent)).collect();
    table.write(&writes).await.unwrap();
    let keys: Vec<_> = (0..100).rev().map(|n| key(&n.to_string())).collect();
    assert_eq!(table.get(&keys).await, Ok((0..100).rev().map(stored).collect()));
    assert_eq!(table.get(&[]).await, Ok(Vec::new()));
}

pub async fn a_write_happens_only_if_its_condition_holds(table: AnyTable) {
    // Neighbours this large would be equal as floats.
    const V: u64 = u64::MAX - 1;
    for (write, result, then) in [
        (Put(item("a", 1), Version(1)), FAILED, None),
        (Delete(key("a"), Version(1)), FAILED, None),
        (Delete(key("a"), Absent), Ok(()), None),
        (Delete(key("a"), Anything), Ok(()), None),
        (Put(item("a", V), Absent), Ok(()), Some(V)),
        (Put(item("a", 2), Absent), FAILED, Some(V)),
        (Put(item("a", 2), Version(V + 1)), FAILED, Some(V)),
        (Delete(key("a"), Absent), FAILED, Some(V)),
        (Delete(key("a"), Version(V - 1)), FAILED, Some(V)),
        (Put(item("a", 2), Version(V)), Ok(()), Some(2)),
        (Put(item("a", 3), Anything), Ok(()), Some(3)),
        (Delete(key("a"), Version(3)), Ok(()), None),
    ] {
        assert_eq!(table.write(std::slice::from_ref(&write)).await, result, "{write:?}");
        assert_eq!(version(&table, "a").await, then, "{write:?}");
    }
}

/// The embedded table stores a later expiry apart from its item.
pub async fn a_large_item_that_is_kept_longer_is_like_any_other(table: AnyTable) {
    let until =
        |version, seconds| Item { version, expires_at: Some(Timestamp::from_secs(seconds)), ..sized("a", 5000) };
    let edited = Item { body: vec![8; 5000].into(), ..until(5, 5000) };
    let lasting = Item { expires_at: None, ..until(8, 0) };
    for (write, result, then) in [
        (Put(until(1, 1000), Absent), Ok(()), Some(until(1, 1000))),
        (Put(until(2, 2000), Version(1)), Ok(()), Some(until(2, 2000))),
        (Put(until(3, 3000), Version(1)), FAILED, Some(until(2, 2000))),
        (Put(until(3, 3000), Version(2)), Ok(()), Some(until(3, 3000))),
        (Put(until(1, 500), Version(3)), Ok(()), Some(until(1, 500))),
        (Put(until(4, 4000), Version(1)), Ok(()), Some(until(4, 4000))),
        (Put(edited.clone(), Version(4)), Ok(()), Some(edited)),
        (Put(until(6, 1000), Anything), Ok(()), Some(until(6, 1000))),
        (Put(until(7, 2000), Anything), Ok(()), Some(until(7, 2000))),
        (Delete(key("a"), Version(6)), FAILED, Some(until(7, 2000))),
        (Delete(key("a"), Version(7)), Ok(()), None),
        (Put(until(6, 1000), Absent), Ok(()), Some(until(6, 1000))),
        (Put(lasting.clone(), Version(6)), Ok(()), Some(lasting)),
    ] {
        assert_eq!(table.write(&[write]).await, result);
        assert_eq!(table.get(&[key("a")]).await, Ok(vec![then.clone()]));
        assert_eq!(table.query(&whole("p")).await.unwrap().items, Vec::from_iter(then));
    }
}

pub async fn a_transaction_is_all_or_nothing(table: AnyTable) {
    put_all(&table, [item("changed", 1), item("deleted", 1)]).await;
    let listed = Item { listed: Some(Key::new("list", "x")), ..item("new", 2) };
    let writes =
        |expect| [Put(listed.clone(), Absent), Delete(key("deleted"), Version(1)), Put(item("changed", 2), expect)];

    assert_eq!(table.write(&writes(Version(9))).await, FAILED);
    assert_eq!(table.query(&whole("p")).await.unwrap().items, [item("changed", 1), item("deleted", 1)]);
    assert!(walk(&table, Some(Index::Listed), whole("list")).await.is_empty());

    table.write(&writes(Version(1))).await.unwrap();
    assert_eq!(table.query(&whole("p")).await.unwrap().items, [item("changed", 2), listed]);
    assert_eq!(walk(&table, Some(Index::Listed), whole("list")).await, ["x"]);
}

pub async fn one_of_many_racing_creators_wins(table: AnyTable) {
    let create = |n, table: AnyTable| tokio::spawn(async move { table.write(&[Put(item("a", n), Absent)]).await });
    let results = try_join_all((0..16).map(|n| create(n, table.clone()))).await.unwrap();
    let winner = version(&table, "a").await.unwrap();
    assert_eq!(results, (0..16).map(|n| if n == winner { Ok(()) } else { FAILED }).collect::<Vec<_>>());
}

pub async fn racing_transactions_lose_no_update(table: AnyTable) {
    async fn count_five(table: AnyTable, worker: u64) {
        let mut done = 0;
        while done < 5 {
            let count = version(&table, "count").await.unwrap();
            let receipt = Item { key: Key::new("receipts", format!("{worker}.{done}")), ..item("", count) };
            match table.write(&[Put(item("count", count + 1), Version(count)), Put(receipt, Absent)]).await {
                Ok(()) => done += 1,
                Err(error) => assert!(matches!(error, TableError::ConditionFailed | TableError::Conflict), "{error}"),
            }
        }
    }
    put_all(&table, [item("count", 0)]).await;
    try_join_all((0..6).map(|worker| tokio::spawn(count_five(table.clone(), worker)))).await.unwrap();
    let mut seen: Vec<_> =
        table.query(&whole("receipts")).await.unwrap().items.iter().map(|item| item.version).collect();
    seen.sort();
    assert_eq!((version(&table, "count").await, seen), (Some(30), (0..30).collect()));
}

pub async fn a_range_includes_both_ends_in_either_direction(table: AnyTable) {
    put_all(&table, ["a", "b", "b#1", "c", "c#1", "d"].map(|sort| item(sort, 1))).await;
    for (from, to, expected) in [("b", "c", &["b", "b#1", "c"][..]), ("c", "c", &["c"]), ("a#", "a~", &[])] {
        let query = Query { from: from.into(), to: to.into(), ..whole("p") };
        assert_eq!(walk(&table, None, query.clone()).await, expected);
        let (mut backwards, more) = page(&table, None, &Query { descending: true, ..query }).await;
        backwards.reverse();
        assert!(backwards == expected && !more, "{backwards:?}");
    }
}

async fn assert_pages(table: &AnyTable, index: Option<Index>, partition: &str, mut sorts: Vec<String>) {
    for descending in [false, true] {
        for limit in [2, 5, sorts.len(), sorts.len() + 1] {
            assert_eq!(walk(table, index, Query { descending, limit, ..whole(partition) }).await, sorts);
        }
        let first = Query { descending, limit: 1, ..whole(partition) };
        assert_eq!(page(table, index, &first).await, (sorts[..1].to_vec(), true));
        sorts.reverse();
    }
}

pub async fn paging_visits_each_item_once_in_either_direction(table: AnyTable) {
    let sorts: Vec<_> = (10..23).map(|n| n.to_string()).collect();
    put_all(&table, sorts.iter().map(|sort| item(sort, 1))).await;
    assert_pages(&table, None, "p", sorts).await;
}

pub async fn a_page_ends_near_a_megabyte(table: AnyTable) {
    let sorts = ["a", "b", "c", "d", "e"];
    put_all(&table, sorts.map(|sort| sized(sort, 300 * 1024))).await;
    let (first, more) = page(&table, None, &whole("p")).await;
    assert!(more && (3..=4).contains(&first.len()), "{first:?}");
    assert_eq!(walk(&table, None, whole("p")).await, sorts);
}

pub async fn keys_order_by_their_bytes(table: AnyTable) {
    // UTF-16 would put the last two the other way round, and a collation the letters.
    let sorts = [" ", "#", "10", "9", "Z", "a", "a ", "a#", "e\u{301}", "z", "é", "Ł", "\u{ff5e}", "😀"];
    assert!(sorts.is_sorted());
    let indexed = |sort: &&str| Item { listed: Some(Key::new("list", *sort)), ..item(sort, 1) };
    put_all(&table, sorts.iter().rev().map(indexed)).await;
    assert_eq!(walk(&table, None, whole("p")).await, sorts);
    assert_eq!(walk(&table, Some(Index::Listed), whole("list")).await, sorts);
}

pub async fn partitions_never_mix(table: AnyTable) {
    let keys = [("a", "bc"), ("ab", "c"), ("A", "bc"), ("a#", "bc"), ("a\u{1}", "bc"), ("ą", "bc"), ("a%", "bc")];
    let keys = keys.map(|(partition, sort)| Key::new(partition, sort));
    let stored = |key: &Key| Item { key: key.clone(), listed: Some(key.clone()), ..item("", 1) };
    put_all(&table, keys.iter().map(stored)).await;
    for key in &keys {
        let query = whole(&key.partition);
        assert_eq!(table.query(&query).await.unwrap().items, [stored(key)]);
        let entries = table.query_index(Index::Listed, &query).await.unwrap().items;
        assert_eq!(entries, [IndexEntry { sort: key.sort.clone(), item: key.clone() }]);
        assert!(walk(&table, Some(Index::Timers), query).await.is_empty());
    }
}

pub async fn indexes_are_sparse_and_follow_their_items(table: AnyTable) {
    let at = |sort: Option<&str>| sort.map(|sort| Key::new("index", sort));
    put_all(&table, [item("unindexed", 1)]).await;
    for (listed, timer) in [(Some("l"), None), (Some("l"), Some("t")), (Some("m"), Some("u")), (None, Some("u"))] {
        put_all(&table, [Item { listed: at(listed), timer: at(timer), ..item("a", 1) }]).await;
        for (index, sort) in [(Index::Listed, listed), (Index::Timers, timer)] {
            let expected = Vec::from_iter(sort.map(|sort| IndexEntry { sort: sort.into(), item: key("a") }));
            assert_eq!(table.query_index(index, &whole("index")).await.unwrap().items, expected);
        }
    }
    table.write(&[Delete(key("a"), Anything)]).await.unwrap();
    assert!(walk(&table, Some(Index::Timers), whole("index")).await.is_empty());
}

pub async fn an_index_pages_in_either_direction(table: AnyTable) {
    let sorts: Vec<_> = (10..23).map(|n| n.to_string()).collect();
    let indexed = |(n, sort): (usize, &String)| {
        let place = Some(Key::new("index", sort));
        Item { key: Key::new(format!("p{}", 99 - n), "-"), listed: place.clone(), timer: place, ..item("", 1) }
    };
    put_all(&table, sorts.iter().enumerate().map(indexed)).await;
    for index in [Index::Listed, Index::Timers] {
        assert_pages(&table, Some(index), "index", sorts.clone()).await;
    }
}

pub async fn the_largest_item_and_keys_fit_and_no_more(table: AnyTable) {
    put_all(&table, [sized("a", MAX_ITEM_BYTES)]).await;
    assert_refused(table.write(&[Put(sized("a", MAX_ITEM_BYTES + 1), Anything)]).await);

    let partition = "ż".repeat(MAX_PARTITION_KEY_BYTES / 2);
    let sort = "ż".repeat(MAX_SORT_KEY_BYTES / 2);
    let longest = Key::new(&partition, &sort);
    let stored = Item { key: longest.clone(), listed: Some(longest.clone()), ..item("", 1) };
    put_all(&table, [stored.clone()]).await;
    assert_eq!(table.get(&[longest]).await, Ok(vec![Some(stored)]));
    for bad in [Key::new(partition + "x", "s"), key(&(sort + "x")), key(""), Key::new("", "s"), key("a\0b")] {
        assert_refused(table.get(std::slice::from_ref(&bad)).await);
        assert_refused(table.write(&[Put(Item { key: bad.clone(), ..item("", 1) }, Anything)]).await);
        assert_refused(table.write(&[Put(Item { timer: Some(bad), ..item("b", 1) }, Anything)]).await);
    }
}

pub async fn the_largest_transaction_fits_and_no_more(table: AnyTable) {
    let puts = |count, bytes| (0..count).map(|n| Put(sized(&format!("{n:03}"), bytes), Anything)).collect::<Vec<_>>();
    for refused in [puts(0, 50), puts(101, 50), puts(11, MAX_ITEM_BYTES), [puts(1, 50), puts(1, 50)].concat()] {
        assert_refused(table.write(&refused).await);
    }
    assert!(walk(&table, None, whole("p")).await.is_empty());
    table.write(&puts(MAX_TRANSACTION_WRITES, 50)).await.unwrap();
    assert_eq!(walk(&table, None, whole("p")).await.len(), MAX_TRANSACTION_WRITES);
}

pub async fn malformed_reads_are_refused(table: AnyTable) {
    assert_refused(table.get(&(0..=MAX_BATCH_KEYS).map(|n| key(&n.to_string())).collect::<Vec<_>>()).await);
    assert_refused(table.get(&[key("a"), key("a")]).await);
    for query in [Query { from: "b".into(), to: "a".into(), ..whole("p") }, Query { limit: 0, ..whole("p") }] {
        assert_refused(table.query(&query).await);
        assert_refused(table.query_index(Index::Listed, &query).await);
    }
}

pub async fn a_count_goes_a_page_at_a_time(table: AnyTable) {
    put_all(&table, ["a", "b", "c"].map(|sort| item(sort, 1))).await;
    let pairs = Query { limit: 2, ..whole("p") };
    assert_eq!(table.count(&pairs).await, Ok((2, Some("b".into()))));
    assert_eq!(table.count(&Query { from: "b\u{1}".into(), ..pairs }).await, Ok((1, None)));
    assert_eq!(table.count(&whole("other")).await, Ok((0, None)));
}
