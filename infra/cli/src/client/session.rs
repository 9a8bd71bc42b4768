//! What every command starts from: a deployment, a key, and whether a person or a script reads the output.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use reqwest::Url;
use serde_json::Value;
use watchpost_domain::ids::Mode;

use super::api::{ActingFor, Api, Peer};
use super::failure::Failure;
use super::files::text;
use super::output::{self, Column};

#[derive(Args)]
#[command(next_help_heading = "Connection and output")]
pub struct Connection {
    /// The deployment
    #[arg(long, global = true, env = "WATCHPOST_URL", value_name = "URL", default_value = "http://127.0.0.1:8080")]
    server: String,
    /// Read the API key from this file instead of WATCHPOST_KEY
    #[arg(long, global = true, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Print JSON instead of tables
    #[arg(long, global = true)]
    json: bool,
}

impl Connection {
    pub fn open(&self) -> Result<Session> {
        let base = web_url("--server or WATCHPOST_URL", &self.server)?;
        if base.query().is_some() {
            return Err(Failure::usage("--server or WATCHPOST_URL: give the deployment's address with no query"));
        }
        let source = KeySource { variable: "WATCHPOST_KEY", option: "--key-file", what: "an API key (wp_…)" };
        let key = source.read(self.key_file.as_deref(), &base)?;
        Ok(Session { api: Api::new(Peer::WATCHPOST, base, &key)?, key, json: self.json })
    }
}

/// Where a key is given. It is never an argument, which other users of the machine could read.
pub struct KeySource {
    pub variable: &'static str,
    pub option: &'static str,
    pub what: &'static str,
}

impl KeySource {
    pub fn read(&self, file: Option<&Path>, sent_to: &Url) -> Result<String> {
        let Self { variable, option, what } = self;
        let key = match file {
            Some(path) => text::read_small(path)?,
            None => std::env::var(variable).unwrap_or_default(),
        };
        let key = key.trim().to_owned();
        if key.is_empty() {
            return Err(Failure::usage(format!("set {variable} to {what}, or give {option}")));
        }
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Failure::usage(format!(
                "{variable} or {option}: give {what} alone, with no spaces or `Bearer`"
            )));
        }
        let host = sent_to.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
        if sent_to.scheme() == "http" && !is_local {
            output::note(format!("warning: the key goes to {host} unencrypted; use https"));
        }
        Ok(key)
    }
}

/// The connection of a command on a customer's routes. The others have no such options, so none can be ignored.
#[derive(Args)]
#[command(next_help_heading = "Connection and output")]
pub struct CustomerConnection {
    /// With an operator's key: act for this workspace
    #[arg(long, global = true, value_name = "ID")]
    workspace: Option<String>,
    /// With --workspace: in its test mode
    #[arg(long, global = true)]
    test: bool,
    #[command(flatten)]
    connection: Connection,
}

impl CustomerConnection {
    pub fn open(&self) -> Result<Session> {
        let mut session = self.connection.open()?;
        match &self.workspace {
            None if self.test => {
                return Err(Failure::usage("--test goes with --workspace; a workspace's key has its own mode"));
            }
            None => {}
            Some(_) if !session.has_operator_key() => {
                return Err(Failure::usage(
                    "--workspace needs an operator's key (wp_admin_…); a workspace's key has its own",
                ));
            }
            Some(id) => {
                let workspace = watchpost_domain::text::name("--workspace", id)
                    .map_err(|invalid| Failure::usage(invalid.to_string()))?;
                let mode = if self.test { Mode::Test } else { Mode::Live };
                session.api.acting_for = Some(ActingFor { workspace: workspace.to_owned(), mode });
            }
        }
        Ok(session)
    }
}

pub fn web_url(name: &str, text: &str) -> Result<Url> {
    let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && url.password().is_none();
    let url = Url::parse(text.trim()).ok().filter(is_plain);
    url.ok_or_else(|| {
        Failure::usage(format!("{name}: give a URL that starts with https:// or http://, with no password"))
    })
}

#[derive(Args)]
pub struct Rows {
    /// How many to show, newest first
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Show them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl Rows {
    pub const ALL: Self = Self { limit: u32::MAX, all: true };
    pub const MORE: &str = "There may be more; add --limit N or --all.";

    pub fn wanted(&self) -> usize {
        if self.all { usize::MAX } else { self.limit as usize }
    }
}

#[derive(Args)]
pub struct Consent {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    pub fn ask(&self, consequence: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Failure::usage(format!("this {consequence}; add --yes to go ahead")));
        }
        output::note(format!("This {consequence}. Go ahead? [y/N]"));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            bail!("nothing was changed");
        }
        Ok(())
    }
}

pub struct Session {
    pub api: Api,
    pub key: String,
    pub json: bool,
}

impl Session {
    pub fn has_operator_key(&self) -> bool {
        self.key.starts_with("wp_admin_")
    }

    pub fn is_in_test_mode(&self) -> bool {
        self.api.acting_for.as_ref().map_or(self.key.starts_with("wp_test_"), |acting| acting.mode == Mode::Test)
    }

    pub fn show(&self, value: &Value) -> Result<()> {
        if self.json {
            return output::json(value);
        }
        output::fields(value)?;
        if let Some(name) = ["secret", "key"].into_iter().find(|name| value[name].is_string()) {
            output::note(format!("Save the {name} now: it is not shown again."));
        }
        Ok(())
    }

    /// `sentence` for a person, `value` for a script.
    pub fn done(&self, sentence: &str, value: &Value) -> Result<()> {
        if self.json { output::json(value) } else { output::line(sentence) }
    }

    pub async fn list(
        &self,
        path: &[&str],
        filters: &[(&str, Option<&str>)],
        rows: &Rows,
        columns: &[Column],
    ) -> Result<()> {
        let wanted = rows.wanted();
        let mut found = Vec::new();
        let mut offset = None;
        loop {
            let page = self.api.page(path, filters, wanted - found.len(), offset.as_deref()).await?;
            found.extend(page.result);
            offset = page.next_offset;
            if offset.is_none() || found.len() >= wanted {
                break;
            }
        }
        match (self.json, found.is_empty()) {
            (true, _) => output::json(&Value::Array(found))?,
            (false, true) => output::note("None."),
            (false, false) => output::table(columns, &found)?,
        }
        if offset.is_some() {
            output::note(Rows::MORE);
        }
        Ok(())
    }
}
