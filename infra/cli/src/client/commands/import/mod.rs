//! `import svix`: copies a Svix environment. Both sides are spoken to through Svix's API.
//!
//! It keeps no file. Each run compares the two sides, so it may be cut short and run again at any time.

mod applications;
mod endpoints;
mod event_types;
mod losses;
mod parts;
mod report;
mod server;
mod uids;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::Value;
use watchpost_domain::time::Timestamp;

use self::applications::check_is_the_same_environment;
use self::report::{Outcome, Report, Subject};
use self::server::Server;
use crate::client::commands::text;
use crate::client::failure::Failure;
use crate::client::output;
use crate::client::session::{KeySource, Session, web_url};

#[derive(Subcommand)]
pub enum Action {
    /// Copy applications, endpoints, secrets, headers and event types from a Svix server. It is safe to run again
    Svix(Options),
}

#[derive(Args)]
pub struct Options {
    /// The Svix server, such as https://api.eu.svix.com
    #[arg(long, value_name = "URL")]
    from: String,
    /// Read Svix's token from this file instead of SVIX_AUTH_TOKEN
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// List what cannot be carried over, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Where both sides have changed the same thing, take Svix's
    #[arg(long)]
    overwrite: bool,
}

type Pair<'a> = (&'a Value, Option<&'a Value>);

struct Import<'a> {
    svix: Server,
    here: Server,
    session: &'a Session,
    options: &'a Options,
    report: Report,
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let Self::Svix(options) = &self;
        if !session.has_operator_key() {
            return Err(Failure::usage("an import needs an operator's key (wp_admin_…)"));
        }
        let from = web_url("--from", &options.from)?;
        let source = KeySource { variable: "SVIX_AUTH_TOKEN", option: "--token-file", what: "Svix's API token" };
        let token = source.read(options.token_file.as_deref(), &from)?;
        let (svix, here) = (Server::svix(from, &token)?, Server::watchpost(session)?);
        let import = Import { svix, here, session, options, report: Report::default() };
        import.copy_all().await?;
        import.report.show(session, options.dry_run)
    }
}

impl Import<'_> {
    async fn copy_all(&self) -> Result<()> {
        let bar = output::progress("Listing {spinner} {pos} applications", None);
        let theirs = self.svix.list_counting(&["app"], &[], &bar).await.context("reading from Svix")?;
        let ours = self.here.list(&["app"], &[]).await?;
        drop(bar);
        check_is_the_same_environment(&theirs, &ours)?;

        let stopped = "the import stopped; run it again to go on";
        self.copy_event_types().await.context(stopped)?;
        self.copy_applications(&theirs, &ours).await.context(stopped)?;
        self.copy_operational_endpoints().await.context(stopped)
    }

    /// Of an application or an event type that is on both sides, the copy that was changed last wins.
    fn settle(&self, subject: Subject, theirs: &Value, ours: &Value, differs: bool) -> Outcome {
        let time = |value: &Value| serde_json::from_value::<Timestamp>(value["updatedAt"].clone()).ok();
        let is_untouched = ours["imported"] == true && ours["updatedAt"] == ours["createdAt"];
        if !differs {
            Outcome::Unchanged
        } else if self.options.overwrite || is_untouched || time(theirs) >= time(ours) {
            Outcome::Updated
        } else {
            self.report.kept(subject, "it was changed here last");
            Outcome::Kept
        }
    }
}

/// A field by its new name or its old one.
fn either<'a>(value: &'a Value, new: &str, old: &str) -> &'a Value {
    if value[new].is_null() { &value[old] } else { &value[new] }
}

/// Gives each of Svix's things its copy here, if it has one. Also returns those that are only here, by id.
fn pair_by_id<'a>(theirs: &'a [Value], ours: &'a [Value]) -> (Vec<Pair<'a>>, BTreeMap<&'a str, &'a Value>) {
    let mut ours = BTreeMap::from_iter(ours.iter().map(|it| (text(it, "id"), it)));
    (theirs.iter().map(|it| (it, ours.remove(text(it, "id")))).collect(), ours)
}
