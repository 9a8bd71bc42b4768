//! A loopback stand-in for AWS that gives set replies, in order, to the real SDK.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use bytes::Bytes;
use serde_json::Value;
use tokio::net::TcpListener;

use crate::Clients;

pub struct Fake {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Fake {
    pub async fn answering(replies: impl Into<Vec<(u16, Value)>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let fake = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (replies, requests) = (replies.into(), fake.requests.clone());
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

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}
