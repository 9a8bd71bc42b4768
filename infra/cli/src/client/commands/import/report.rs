//! What an import did, and what needs a person.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::server::refusal_in;
use crate::client::output::{self, Column};
use crate::client::session::Session;

const FINDINGS: &[Column] =
    &[("APPLICATION", "/application"), ("ID", "/id"), ("RESULT", "/result"), ("REASON", "/reason")];
const TOTALS: &[Column] = &[
    ("", "/kind"),
    ("NEW", "/created"),
    ("UPDATED", "/updated"),
    ("UNCHANGED", "/unchanged"),
    ("KEPT", "/kept"),
    ("NOT COPIED", "/not_copied"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    EventTypes,
    Applications,
    Endpoints,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
    /// Some of it differs, because it was changed here too.
    Kept,
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub kind: Kind,
    pub application: Option<&'a str>,
    pub id: &'a str,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    created: u64,
    updated: u64,
    unchanged: u64,
    kept: u64,
    not_copied: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Finding {
    application: Option<String>,
    id: String,
    result: &'static str,
    reason: String,
}

#[derive(Default)]
pub struct Report {
    totals: Mutex<BTreeMap<Kind, Totals>>,
    findings: Mutex<Vec<Finding>>,
}

impl Report {
    /// Returns whether the thing is here now. A failure that would also meet the next thing ends the import.
    pub fn record(&self, subject: Subject, outcome: Result<Outcome>) -> Result<bool> {
        let outcome = match refusal_in(outcome)? {
            Ok(outcome) => outcome,
            Err(reason) => {
                self.not_copied(subject, reason);
                return Ok(false);
            }
        };
        let mut all = self.totals.lock();
        let totals = all.entry(subject.kind).or_default();
        match outcome {
            Outcome::Created => totals.created += 1,
            Outcome::Updated => totals.updated += 1,
            Outcome::Unchanged => totals.unchanged += 1,
            Outcome::Kept => totals.kept += 1,
        }
        Ok(true)
    }

    pub fn not_copied(&self, subject: Subject, reason: String) {
        self.totals.lock().entry(subject.kind).or_default().not_copied += 1;
        self.add(subject, "not copied", reason);
    }

    pub fn kept(&self, subject: Subject, why: &str) {
        self.add(subject, "kept", format!("{why}; --overwrite takes Svix's"));
    }

    pub fn paused(&self, subject: Subject, reason: String) {
        self.add(subject, "paused", reason);
    }

    fn add(&self, Subject { application, id, .. }: Subject, result: &'static str, reason: String) {
        let application = application.map(str::to_owned);
        self.findings.lock().push(Finding { application, id: id.to_owned(), result, reason });
    }

    pub fn show(self, session: &Session, is_dry_run: bool) -> Result<()> {
        let mut findings = self.findings.into_inner();
        findings.sort();
        let found = self.totals.into_inner();
        let kinds = [Kind::EventTypes, Kind::Applications, Kind::Endpoints];
        let totals = BTreeMap::from(kinds.map(|kind| (kind, found.get(&kind).copied().unwrap_or_default())));
        if session.json {
            output::json(&json!({"dry_run": is_dry_run, "totals": totals, "findings": findings}))?;
        } else {
            let row = |(kind, totals): (&Kind, &Totals)| {
                let mut row = json!(totals);
                row["kind"] = Value::from(output::cell(&json!(kind)).replace('_', " "));
                row
            };
            output::table(TOTALS, &Vec::from_iter(totals.iter().map(row)))?;
            output::nested_table(FINDINGS, &json!(findings))?;
        }
        match totals.values().map(|totals| totals.not_copied).sum::<u64>() {
            _ if is_dry_run => output::note("Nothing was changed."),
            0 => {}
            missing => bail!("{} could not be copied; the rest was", output::count(missing, "thing")),
        }
        Ok(())
    }
}
