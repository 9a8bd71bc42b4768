//! A real `watchpost serve` with a data folder on the disk, so that every fsync counts.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, text};

pub struct Server {
    pub address: SocketAddr,
    pub admin: Client,
    /// The live client of the workspace `acme`.
    pub api: Client,
    folder: Arc<TempDir>,
    process: Child,
}

pub fn watchpost() -> Command {
    Command::new(std::env::var_os("WATCHPOST_BIN").unwrap_or("target/release/watchpost".into()))
}

/// `field` is `VmRSS` for now, or `VmHWM` for the most so far. `None` once the process has ended.
pub fn megabytes(process: &Child, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let kilobytes = status.lines().find(|line| line.starts_with(field))?.split_whitespace().nth(1)?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

/// Lets the tests' client reach a real server.
fn forward_to(address: SocketAddr) -> Router {
    let _ = watchpost_outbound::tls_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().build().expect("a client");
    Router::new().fallback(move |request: Request| async move {
        let (head, body) = request.into_parts();
        let request = client.request(head.method, format!("http://{address}{}", head.uri)).headers(head.headers);
        let reply = request.body(axum::body::to_bytes(body, usize::MAX).await.expect("a body")).send().await;
        let reply = reply.expect("the server answers");
        (reply.status(), reply.bytes().await.expect("a body"))
    })
}

impl Server {
    /// Has the type `invoice.paid`, and the workspace `acme` with no limits.
    pub async fn start() -> Self {
        Self::trusting(None).await
    }

    /// The same, with a file of root certificates in place of the system's.
    pub async fn trusting(roots: Option<&Path>) -> Self {
        let mut server = Self::open(Arc::new(TempDir::new_in("target").expect("a folder")), "", roots);
        let plan = json!({"watch_item_limit": null, "watchlist_limit": null});
        server.admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await;
        server.admin.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Acme", "plan": plan})).await;
        server.api = server.client("acme").await;
        server
    }

    fn open(folder: Arc<TempDir>, key: &str, roots: Option<&Path>) -> Self {
        let mut command = watchpost();
        command.args("serve --listen 127.0.0.1:0 --allow-receiver 127.0.0.0/8 --test-clock --log warn".split(' '));
        // The benchmarks create their data as fast as they can.
        command.args(["--request-limit", "0"]).envs(roots.map(|roots| ("SSL_CERT_FILE", roots)));
        let mut process = command.arg("--data").arg(folder.path()).stdout(Stdio::piped()).spawn().expect("it starts");
        let mut lines = BufReader::new(process.stdout.as_mut().expect("a pipe")).lines().map_while(Result::ok);
        let address = lines.find_map(|line| line.split_once("http://")?.1.parse().ok()).expect("it listens");
        let admin_key = std::fs::read_to_string(folder.path().join("admin.key")).expect("a key");
        let admin = Client::new(forward_to(address), admin_key.trim());
        Self { address, api: admin.with_key(key), admin, folder, process }
    }

    /// Kills it, and returns once it listens again.
    pub fn restart(self) -> Self {
        let folder = self.folder.clone();
        let key = self.api.key.clone();
        drop(self);
        Self::open(folder, &key, None)
    }

    pub async fn client(&self, workspace: &str) -> Client {
        let key = self.admin.post(&format!("/v1/admin/workspaces/{workspace}/keys"), json!({"mode": "live"})).await;
        self.admin.with_key(&text(&key["key"]))
    }

    pub async fn subscribe(&self, url: &str, event_type: &str) -> Value {
        self.api.post("/v1/webhooks", json!({"url": url, "events": [event_type]})).await
    }

    pub async fn advance(&self, seconds: u64) {
        self.admin.post("/v1/admin/clock", json!({"advance_seconds": seconds})).await;
    }

    /// Their lines in its metrics.
    pub async fn failed_attempts(&self) -> Vec<String> {
        let metrics = self.admin.call("GET", "/metrics", "").await.body;
        let is_failure = |line: &&str| line.starts_with("watchpost_attempts_total") && !line.contains("success");
        String::from_utf8_lossy(&metrics).lines().filter(is_failure).map(str::to_owned).collect()
    }

    pub fn megabytes(&self, field: &str) -> f64 {
        megabytes(&self.process, field).expect("this is Linux")
    }

    /// The blocks in use, since the journal's file is sparse.
    pub fn disk_megabytes(&self) -> u64 {
        let output = Command::new("du").arg("-sm").arg(self.folder.path()).output().expect("du runs").stdout;
        String::from_utf8_lossy(&output).split_whitespace().next().and_then(|n| n.parse().ok()).expect("a number")
    }

    pub async fn rest(&self) {
        super::rest(self.process.id()).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
