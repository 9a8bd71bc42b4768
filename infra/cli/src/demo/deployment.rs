//! The demo's own server, called through its API.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use watchpost_embedded::Workers;

pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Deployment {
    pub url: String,
    pub admin_key: String,
    pub customer_key: String,
    http: reqwest::Client,
    workers: Arc<Workers>,
}

pub fn text<'a>(result: &'a Value, field: &str) -> anyhow::Result<&'a str> {
    result[field].as_str().with_context(|| format!("the answer has no {field}"))
}

impl Deployment {
    pub fn new(url: String, admin_key: &str, workers: Arc<Workers>) -> anyhow::Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(Self { url, admin_key: admin_key.to_owned(), customer_key: String::new(), http, workers })
    }

    /// Calls as the operator or as the customer, as the path asks.
    pub async fn call(&self, method: Method, path: &str, body: Value) -> anyhow::Result<Value> {
        let key = if path.starts_with("/v1/admin/") { &self.admin_key } else { &self.customer_key };
        let reply = self.http.request(method, [&self.url, path].concat()).bearer_auth(key).json(&body).send().await?;
        let mut answer: Value = reply.json().await?;
        ensure!(answer["code"].is_null(), "{path}: {}", answer["detail"]);
        Ok(answer["result"].take())
    }

    pub async fn post(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        self.call(Method::POST, path, body).await
    }

    /// Starts one of the operator's jobs, and returns it when it is done.
    pub async fn run_job(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        let url = format!("{}/v1/jobs/{}", self.url, text(&self.post(path, body).await?, "job_id")?);
        let finished = async {
            loop {
                let mut answer: Value = self.http.get(&url).bearer_auth(&self.admin_key).send().await?.json().await?;
                if text(&answer["result"], "status")? == "done" {
                    return Ok(answer["result"].take());
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(PATIENCE, finished).await.context("a job did not finish")?
    }

    /// Moves the clock between two spells of work, since a jump would make an attempt in flight look abandoned.
    pub async fn advance(&self, time: Duration) -> anyhow::Result<()> {
        self.settle().await?;
        self.post("/v1/admin/clock", json!({"advance_seconds": time.as_secs()})).await?;
        self.settle().await
    }

    async fn settle(&self) -> anyhow::Result<()> {
        let idle = async {
            while !self.workers.are_idle() {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        };
        tokio::time::timeout(PATIENCE, idle).await.context("the workers did not finish")
    }
}
