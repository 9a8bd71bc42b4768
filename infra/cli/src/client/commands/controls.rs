//! The options that a subscription and a watch's webhook share: headers, a filter, a rate limit, kept replies and an
//! imported secret.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::{Map, Value, json};
use watchpost_domain::signature::Secret;
use watchpost_domain::text::quoted;

use super::metadata::MetadataOptions;
use crate::client::failure::Failure;
use crate::client::files::text;

#[derive(Args)]
pub struct Controls {
    /// "Name: value", or @FILE with one to a line; repeatable. Together they replace all the custom headers
    #[arg(long = "header", short = 'H', value_name = "HEADER")]
    headers: Vec<String>,
    /// Remove the custom headers
    #[arg(long, conflicts_with = "headers")]
    no_headers: bool,
    /// Deliver only what this CEL expression accepts, like 'event.data.total > 100'
    #[arg(long, value_name = "CEL")]
    filter: Option<String>,
    /// Remove the filter
    #[arg(long, conflicts_with = "filter")]
    no_filter: bool,
    /// The most requests a second
    #[arg(long, value_name = "N")]
    rate_limit: Option<u32>,
    /// Remove the rate limit
    #[arg(long, conflicts_with = "rate_limit")]
    no_rate_limit: bool,
    #[command(flatten)]
    metadata: MetadataOptions,
    /// Keep the first 4 KiB of the reply to each failed attempt
    #[arg(long)]
    keep_replies: bool,
    /// Stop keeping replies
    #[arg(long, conflicts_with = "keep_replies")]
    no_keep_replies: bool,
}

impl Controls {
    pub fn add_to(&self, body: &mut Value) -> Result<()> {
        if self.no_headers || !self.headers.is_empty() {
            body["headers"] = self.read_headers()?.into();
        }
        if self.no_filter || self.filter.is_some() {
            body["filter"] = json!(self.filter);
        }
        if self.no_rate_limit || self.rate_limit.is_some() {
            body["rate_limit_per_second"] = json!(self.rate_limit);
        }
        self.metadata.add_to(body);
        if self.no_keep_replies || self.keep_replies {
            body["keep_replies"] = json!(self.keep_replies);
        }
        Ok(())
    }

    /// No message repeats a value, since values are secrets.
    fn read_headers(&self) -> Result<Map<String, Value>> {
        let mut headers = Map::new();
        for argument in &self.headers {
            let lines = match argument.strip_prefix('@') {
                Some(path) => text::read_small(Path::new(path))?,
                None => argument.clone(),
            };
            for line in lines.lines().filter(|line| !line.trim().is_empty()) {
                let (name, value) =
                    line.split_once(':').ok_or_else(|| Failure::usage("--header: write each as \"Name: value\""))?;
                if headers.insert(name.trim().to_owned(), json!(value.trim())).is_some() {
                    return Err(Failure::usage(format!("--header: {} is given twice", quoted(name))));
                }
            }
        }
        Ok(headers)
    }
}

/// A file, since arguments show in the process list and the shell's history.
#[derive(Args)]
pub struct SecretFile {
    /// Sign with the secret in this file (- for standard input), which the receiver already has
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
}

impl SecretFile {
    pub fn read(&self) -> Result<Option<Secret>> {
        let Some(path) = &self.secret_file else { return Ok(None) };
        let secret = Secret::import(text::read_small(path)?.trim());
        secret.map(Some).map_err(|invalid| Failure::bad_file(format!("{}: {invalid}", path.display())))
    }
}
