//! The demo's receiver. It verifies each request as a customer's would.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use watchpost_domain::signature;
use watchpost_store::ports::{Clock, SystemClock};

use super::deployment::text;

pub struct Arrival {
    pub path: String,
    pub body: String,
    pub verified: bool,
    pub answer: StatusCode,
}

struct Shared {
    /// By endpoint.
    secrets: Mutex<HashMap<String, String>>,
    /// By path: what the next requests get instead of 200.
    failures: Mutex<HashMap<&'static str, Vec<StatusCode>>>,
    arrivals: mpsc::UnboundedSender<Arrival>,
}

pub struct Receiver {
    pub address: SocketAddr,
    pub arrivals: mpsc::UnboundedReceiver<Arrival>,
    shared: Arc<Shared>,
}

impl Receiver {
    pub async fn start() -> anyhow::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (sender, arrivals) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared { secrets: Mutex::default(), failures: Mutex::default(), arrivals: sender });
        let address = listener.local_addr()?;
        let router = Router::new().route("/{path}", post(receive));
        tokio::spawn(axum::serve(listener, router.with_state(shared.clone())).into_future());
        Ok(Self { address, arrivals, shared })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// Takes the secret from the answer that created an endpoint.
    pub fn trust(&self, endpoint: &Value) -> anyhow::Result<()> {
        self.shared.secrets.lock().insert(text(endpoint, "id")?.to_owned(), text(endpoint, "secret")?.to_owned());
        Ok(())
    }

    pub fn fail_next(&self, path: &'static str, status: StatusCode, times: usize) {
        self.shared.failures.lock().insert(path, vec![status; times]);
    }
}

async fn receive(
    State(shared): State<Arc<Shared>>,
    Path(path): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> StatusCode {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let signed_with =
        |secret: &String| signature::verify(secret, header("x-webhook-signature"), &body, SystemClock.now().secs());
    let verified = shared.secrets.lock().get(header("x-webhook-endpoint")).is_some_and(signed_with);
    let answer = match verified {
        true => shared.failures.lock().get_mut(path.as_str()).and_then(Vec::pop).unwrap_or(StatusCode::OK),
        false => StatusCode::UNAUTHORIZED,
    };
    let _ = shared.arrivals.send(Arrival { path, body: String::from_utf8_lossy(&body).into(), verified, answer });
    answer
}
