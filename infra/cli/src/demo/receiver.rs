//! The demo's receiver. It verifies each request as a customer's would.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use watchpost_domain::signature;
use watchpost_service::ports::{Clock, SystemClock};

pub struct Arrival {
    pub body: String,
    pub verified: bool,
    pub answer: StatusCode,
}

struct Shared {
    /// By endpoint.
    secrets: Mutex<HashMap<String, String>>,
    fail_next: Mutex<bool>,
    arrivals: mpsc::UnboundedSender<Arrival>,
}

pub struct Receiver {
    pub url: String,
    shared: Arc<Shared>,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
}

impl Receiver {
    pub async fn start() -> anyhow::Result<Self> {
        let (listener, (sender, arrivals)) = (TcpListener::bind("127.0.0.1:0").await?, mpsc::unbounded_channel());
        let shared = Arc::new(Shared { secrets: Mutex::default(), fail_next: false.into(), arrivals: sender });
        let url = format!("http://{}/webhooks", listener.local_addr()?);
        tokio::spawn(
            axum::serve(listener, Router::new().route("/webhooks", post(receive)).with_state(shared.clone()))
                .into_future(),
        );
        Ok(Self { url, shared, arrivals })
    }

    pub fn trust(&self, endpoint: &str, secret: &str) {
        self.shared.secrets.lock().insert(endpoint.to_owned(), secret.to_owned());
    }

    pub fn fail_next(&self) {
        *self.shared.fail_next.lock() = true;
    }

    pub async fn next(&mut self, patience: Duration) -> anyhow::Result<Arrival> {
        tokio::time::timeout(patience, self.arrivals.recv()).await.ok().flatten().context("no delivery arrived")
    }
}

async fn receive(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> StatusCode {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let signed_with =
        |secret: &String| signature::verify(secret, header("x-webhook-signature"), &body, SystemClock.now().secs());
    let verified = shared.secrets.lock().get(header("x-webhook-endpoint")).is_some_and(signed_with);
    let answer = match (verified, std::mem::take(&mut *shared.fail_next.lock())) {
        (false, _) => StatusCode::UNAUTHORIZED,
        (true, true) => StatusCode::INTERNAL_SERVER_ERROR,
        (true, false) => StatusCode::OK,
    };
    let _ = shared.arrivals.send(Arrival { body: String::from_utf8_lossy(&body).into(), verified, answer });
    answer
}
