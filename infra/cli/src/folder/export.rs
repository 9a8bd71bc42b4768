//! `export`, which `infra/ops/move.py` reads.
//!
//! It is JSON Lines: a head with the keyring, a line for each row, and an end with the SHA-256 of all before it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_embedded::{Embedded, KEYRING_FILE};
use watchpost_store::ports::{Clock, Item, Key};

use super::destination;
use super::socket::{self, Request};
use super::stopped::{self, Form};

const FORMAT: u32 = 1;

/// An item without its signal, since nothing in an export is news to the dispatcher.
#[derive(Serialize)]
struct Row {
    key: Key,
    version: u64,
    body: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    listed: Option<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timer: Option<Key>,
}

impl From<Item> for Row {
    fn from(Item { key, version, body, expires_at, listed, timer, signal: _ }: Item) -> Self {
        let expires_at = expires_at.map(Timestamp::secs);
        Self { key, version, body: BASE64_STANDARD.encode(body), expires_at, listed, timer }
    }
}

pub async fn run(data: PathBuf, file: &Path) -> Result<String> {
    let shown = file.display();
    ensure!(
        socket::send(&data, &Request::Health)?.is_none(),
        "stop the server first; what it accepted after the export would be lost, and what it sent would be sent again"
    );
    ensure!(!file.is_dir(), "{shown} is a folder; name a new file");
    let original = data.clone();
    let write = move |path: &Path| {
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
        stopped::read(&original, Form::Export, |mut output| io::copy(&mut output, &mut file).map(drop))
    };
    let megabytes =
        destination::create(&data, file, write).await.with_context(|| format!("cannot export to {shown}"))?;
    Ok(format!("Exported {megabytes} MB to {shown}. It holds the keyring, so protect it as you would a password."))
}

pub fn print(embedded: &Embedded, to: impl Write) -> Result<()> {
    // AWS has the true time. There, an endpoint that was made in the future would get no event until then.
    let latest = embedded.clock.latest();
    ensure!(
        latest < embedded.clock.wall() + 5 * SECOND,
        "the server's clock was moved or set ahead, and a stack's cannot be; this folder can move only after {latest}"
    );
    let mut lines = Lines { to: BufWriter::with_capacity(256 * 1024, to), digest: Sha256::new() };
    lines.write(&json!({"watchpost_export": FORMAT, "keyring": embedded.folder.read(KEYRING_FILE)?}))?;
    let mut rows = 0_u64;
    embedded.table.for_each_item(|item| {
        rows += 1;
        lines.write(&Row::from(item))
    })?;
    lines.write(&json!({"rows": rows, "sha256": hex::encode(lines.digest.clone().finalize())}))?;
    Ok(lines.to.flush()?)
}

struct Lines<W> {
    to: W,
    digest: Sha256,
}

impl<W: Write> Lines<W> {
    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.digest.update(&line);
        self.to.write_all(&line)
    }
}
