//! Pins the stored format. Each sample must come out exactly as its line in `format-1.txt`.
//!
//! A line there is never changed or removed, since somebody's table holds such bytes. A new sample fails once and
//! prints the line to add. The names there only tell the lines apart, and do not follow a type that is renamed.

mod answers;
mod bodies;
mod places;

use std::collections::BTreeMap;

const PINNED: &str = include_str!("format-1.txt");

/// Holds samples against the pinned lines whose names start with one prefix.
struct Pins {
    prefix: &'static str,
    unchecked: BTreeMap<&'static str, &'static str>,
    unpinned: Vec<String>,
}

impl Pins {
    fn of(prefix: &'static str) -> Self {
        let lines = PINNED.lines().filter_map(|line| line.strip_prefix(prefix)?.split_once(" = "));
        Self { prefix, unchecked: lines.collect(), unpinned: Vec::new() }
    }

    fn check(&mut self, name: &str, stored: &str) {
        match self.unchecked.remove(name) {
            Some(pinned) => assert_eq!(stored, pinned, "{}{name} is no longer stored as it was", self.prefix),
            None => self.unpinned.push(format!("{}{name} = {stored}", self.prefix)),
        }
    }

    fn finish(self) {
        assert!(self.unpinned.is_empty(), "add these lines to format-1.txt:\n{}\n", self.unpinned.join("\n"));
        assert!(self.unchecked.is_empty(), "these have lost their samples: {:?}", self.unchecked.keys());
    }
}

const WORKSPACE: &str = "w01hf7yat00000000000000a";
const ENDPOINT: &str = "wh_01hf7yat00100000000000b";
const EVENT: &str = "evt_01hf7yat00200000000000c";
const DELIVERY: &str = "wd_01hf7yat002000000000d000000";
const WATCH: &str = "wch_01hf7yat00300000000000e";
const ITEM: &str = "itm_01hf7yat00400000000000f";
const JOB: &str = "job_01hf7yat00500000000000g";
const CROSSING: &str = "wx_01hf7yat00600000000000h";
const INCIDENT: &str = "wi_01hf7yat00700000000000j";
const ROTATION: &str = "wr_01hf7yat00800000000000k";
const WATCHLIST: &str = "wl_01hf7yat00900000000000m";
const KEY: &str = "key_01hf7yat00a00000000000n";

/// Fields of one type get different values, so that swapping two of them shows.
fn time(second: u8) -> String {
    format!("2027-01-01T00:00:{second:02}Z")
}
