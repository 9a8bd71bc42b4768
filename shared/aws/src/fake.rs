//! A loopback stand-in for AWS that gives set replies, in order, to the real SDK.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::serve::ListenerExt;
use bytes::Bytes;
use serde_json::Value;
use tokio::net::TcpListener;

use crate::Clients;

pub struct Fake {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    connections: Arc<AtomicUsize>,
}

impl Fake {
    pub async fn answering(replies: impl Into<Vec<(u16, Value)>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let fake = Self { url, requests: Arc::default(), connections: Arc::default() };
        let replies = replies.into();
        let requests = fake.requests.clone();
        let connections = fake.connections.clone();
        let listener = listener.tap_io(move |_| _ = connections.fetch_add(1, Ordering::Relaxed));
        let answer = move |body: Bytes| async move {
            let mut requests = requests.lock().unwrap();
            requests.push(serde_json::from_slice(&body).unwrap());
            let (status, reply) = &replies[requests.len() - 1];
            (StatusCode::from_u16(*status).unwrap(), reply.to_string())
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        fake
    }

    pub fn clients(&self) -> Clients {
        Clients::at(&self.url)
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::Relaxed)
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}
