//! A caller who sends each request again, under one idempotency key, until it is answered.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use watchpost_domain::time::SECOND;
use watchpost_service::deliveries::{DeliveryFilter, DeliveryView};
use watchpost_service::listing::Paging;
use watchpost_service::{Caller, Error, Idempotency, Refusal, Result, Service, StoreError, parse_json};

use crate::notes::Span;
use crate::process::Process;
use crate::world::World;

pub fn input<T: DeserializeOwned>(json: Value) -> T {
    parse_json(json.to_string().as_bytes()).expect("the request is well formed")
}

pub fn text(value: &Value) -> String {
    value.as_str().expect("a string").to_owned()
}

pub struct Api {
    pub world: Arc<World>,
    process: Process,
    key: String,
    /// From the first sending of the last request to its answer.
    pub last_call: Span,
}

impl Api {
    pub fn new(world: &Arc<World>, key: &str) -> Self {
        let last_call = Span { from: world.now(), to: world.now() };
        Self { world: world.clone(), process: Process::start(world), key: key.to_owned(), last_call }
    }

    pub async fn try_call<T>(&mut self, call: impl AsyncFn(&Service, &Caller) -> Result<T>) -> Result<T, Refusal> {
        let world = self.world.clone();
        let _under_way = world.requests.read().await;
        let from = self.world.now();
        let mut key = [0; 8];
        self.world.fill(&mut key);
        let idempotency = Idempotency::new(&u64::from_le_bytes(key).to_string(), "", "", b"").expect("a short key");
        loop {
            let request = async |process: &Process| {
                let service = &process.service;
                call(service, &service.authenticate(&self.key).await?.with_idempotency(idempotency.clone())).await
            };
            let result = self.process.invoke(request).await;
            self.last_call = Span { from, to: self.world.now() };
            match result {
                Some(Ok(answer)) => return Ok(answer),
                Some(Err(Error::Refused(refusal))) => return Err(refusal),
                Some(Err(Error::Store(StoreError::Unreadable(why)))) => panic!("{why}"),
                _ => tokio::time::sleep(self.world.up_to(2 * SECOND)).await,
            }
        }
    }

    /// For a request that nothing should refuse.
    pub async fn call<T>(&mut self, call: impl AsyncFn(&Service, &Caller) -> Result<T>) -> T {
        self.try_call(call).await.expect("the request is accepted")
    }

    pub async fn deliveries(&mut self, filter: DeliveryFilter) -> Vec<DeliveryView> {
        let mut deliveries = Vec::new();
        let mut paging = Paging { limit: Some(100), offset: None };
        loop {
            let page = self.call(async |service, caller| service.list_deliveries(caller, &filter, &paging).await).await;
            deliveries.extend(page.result);
            paging.offset = page.next_offset;
            if paging.offset.is_none() {
                return deliveries;
            }
        }
    }
}
