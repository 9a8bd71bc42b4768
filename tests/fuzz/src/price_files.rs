//! What must hold for any price file that the CLI loads: a sheet, JSON or a feed.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::LazyLock;

use clap::{Args, Command, FromArgMatches};
use serde_json::Value;
use watchpost_domain::price::{Price, currency};

use crate::client::files::faults::Tolerance;
use crate::client::files::prices::{self, Layout};

static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    let options = Layout::augment_args(Command::new("load")).get_matches_from(["load", "--currency", "EUR"]);
    Layout::from_arg_matches(&options).unwrap()
});

pub fn read(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let load = |skip_bad_rows| prices::read(file.path(), &LAYOUT, Tolerance { skip_bad_rows });
    let Ok(mut list) = load(true) else { return };
    // Skipping changes nothing but the bad rows.
    assert_eq!(load(false).ok().map(|strict| strict.digest), (list.skipped == 0).then_some(list.digest));
    let mut offers = BTreeSet::new();
    for row in list.spool.rows().unwrap() {
        let offer: Value = row.unwrap().json.parse().unwrap();
        let text = |name: &str| offer[name].as_str().unwrap_or_default().to_owned();
        assert!(!text("canonical_product_id").is_empty() && Price::parse(&text("price")).is_ok());
        assert_eq!(currency(&text("currency")), Ok(text("currency")));
        assert!(offers.insert((text("canonical_product_id"), text("seller"))));
    }
    assert_eq!(BTreeSet::from_iter(offers.iter().map(|(product, _)| product)).len() as u64, list.products);
}
