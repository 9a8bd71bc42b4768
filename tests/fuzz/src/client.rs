//! The CLI's file readers, at the paths by which they name one another.

#![allow(dead_code)]

#[path = "../../../infra/cli/src/client/failure.rs"]
pub mod failure;
#[path = "../../../infra/cli/src/client/when.rs"]
pub mod when;

#[path = "../../../infra/cli/src/client/files"]
pub mod files {
    pub mod dates;
    mod dedupe;
    pub mod faults;
    mod id_lists;
    mod json_text;
    mod layer;
    pub mod prices;
    mod records;
    mod spool;
    mod text;
}

/// Prints nothing.
pub mod output {
    use indicatif::ProgressBar;

    pub fn note(_: impl AsRef<str>) {}

    pub fn progress(_: &str, _: Option<u64>) -> ProgressBar {
        ProgressBar::hidden()
    }

    pub fn count(number: u64, noun: &str) -> String {
        format!("{number} {noun}")
    }
}
