//! Making a loaded version the current one of its source, for prices and for layers.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use watchpost_domain::text;

use super::given;
use crate::client::api::Api;
use crate::client::failure::Failure;
use crate::client::output::cell;
use crate::client::when::{When, now};

#[derive(Args)]
pub struct Activation {
    /// When the source expires unless it is loaded again: a time, or a distance like 12h
    #[arg(long, value_name = "WHEN", default_value = "2d")]
    expires: When,
    /// Take a file that has over a fifth fewer entries than the current version
    #[arg(long)]
    allow_shrink: bool,
}

/// Of a source or a version.
pub fn name(text: &str) -> Result<String, watchpost_domain::Invalid> {
    text::name("name", text).map(str::to_owned)
}

/// What a finished job found against the version before, as the end of a sentence.
pub fn changes(job: &Value) -> String {
    let counts = ["added", "changed", "removed", "unchanged"].map(|field| format!("{} {field}", cell(&job[field])));
    let baseline = if job["baseline"] == true { " This is its baseline, so nothing was published." } else { "" };
    format!("{}.{baseline}", counts.join(", "))
}

impl Activation {
    /// Before a long load, and not after it.
    pub fn check(&self) -> Result<()> {
        if self.expires.future() <= now() {
            return Err(Failure::usage("--expires: give a time in the future"));
        }
        Ok(())
    }

    /// Returns the queued job.
    pub async fn run(
        &self,
        api: &Api,
        source: &str,
        version: &str,
        count: u64,
        event_type: Option<&str>,
    ) -> Result<Value> {
        let body = given(json!({
            "type": event_type,
            "expires_at": self.expires.future(),
            "expected_count": count,
            "allow_shrink": self.allow_shrink.then_some(true),
        }));
        let path = ["admin", "sources", source, "versions", version, "activate"];
        api.post_repeatable(&path, body.to_string()).await.map_err(|error| match Failure::code_of(&error) {
            Some("version_shrank") => error.context(
                "the file may be cut off, so the current version stands; if it is whole, run this again with \
                 --allow-shrink",
            ),
            _ if is_definite(&error) => error.context("the activation was refused"),
            _ => error.context("the activation was not confirmed"),
        })
    }
}

/// Without an answer, or after a server's error, the activation may have happened. So it may if a retry was throttled.
fn is_definite(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Failure::Refused { status: status @ 400..500, .. }) if *status != 429)
}
