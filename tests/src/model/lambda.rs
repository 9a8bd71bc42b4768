//! A function: its idle processes, its cold starts, and what an invocation is billed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use tokio::time::{Instant, sleep, timeout};
use watchpost_engine::Engine;
use watchpost_service::{Options, Service};
use watchpost_simulation::memory::OPERATOR_KEY;
use watchpost_store::Store;

use super::assumed;
use super::cloud::Cloud;
use super::instance::Instance;
use super::logs::BYTES_PER_LINE;
use super::template::{FunctionSettings, Template};
use crate::app::PUBLIC_URL;
use crate::client::Client;

/// The line with which a sender reports its lateness.
const LATENESS_LINE_BYTES: u64 = 200;

pub struct Function {
    cloud: Arc<Cloud>,
    name: &'static str,
    settings: FunctionSettings,
    /// The latest last, and it is the next to be used.
    idle: RefCell<Vec<(Instant, Process)>>,
}

pub struct Process {
    instance: Arc<Instance>,
    started_at: Instant,
    engine: OnceCell<Engine>,
    operator: OnceCell<Client>,
}

impl Process {
    pub fn engine(&self) -> &Engine {
        let ports = || self.instance.ports();
        self.engine.get_or_init(|| Engine::new(Store::new(&ports()), &ports(), PUBLIC_URL))
    }

    pub fn operator(&self) -> &Client {
        self.operator.get_or_init(|| {
            let ports = self.instance.ports();
            let service = Service::new(Store::new(&ports), &ports, Options::default());
            let router = watchpost_http::operator_router(service.clone()).merge(watchpost_svix::router(service));
            Client::new(router, OPERATOR_KEY)
        })
    }
}

impl Function {
    pub fn new(cloud: &Arc<Cloud>, template: &Template, name: &'static str) -> Rc<Self> {
        Rc::new(Self { cloud: cloud.clone(), name, settings: template.function(name), idle: RefCell::default() })
    }

    /// `items` are those in its event. `None` if it timed out, and its process is then gone.
    pub async fn invoke<T>(&self, items: usize, handle: impl AsyncFnOnce(&Process) -> T) -> Option<T> {
        self.count_under_way(1);
        let (process, began) = self.warm_or_new().await;
        let handling = async {
            process.instance.compute(assumed::CPU_PER_INVOCATION + assumed::CPU_PER_ITEM * items as u32).await;
            Box::pin(handle(&process)).await
        };
        let result = timeout(self.settings.timeout, handling).await.ok();
        self.count_under_way(-1);
        if result.is_none() {
            tracing::error!(function = self.name, "timed out");
        }

        let mut usage = self.cloud.usage.lock();
        usage.invocations += 1;
        usage.gigabyte_seconds += self.settings.megabytes / 1024.0 * began.elapsed().as_secs_f64();
        if process.engine.get().and_then(Engine::take_lateness).is_some() {
            usage.log_bytes += BYTES_PER_LINE + LATENESS_LINE_BYTES;
        }
        if result.is_some() && process.started_at.elapsed() < assumed::LIFETIME {
            self.idle.borrow_mut().push((Instant::now(), process));
        }
        result
    }

    /// Also returns when the billed time began.
    async fn warm_or_new(&self) -> (Process, Instant) {
        let warm = self.idle.borrow_mut().pop();
        if let Some((_, process)) = warm.filter(|(since, _)| since.elapsed() < assumed::IDLE_LIFETIME) {
            return (process, Instant::now());
        }
        self.cloud.usage.lock().cold_starts += 1;
        sleep(assumed::SANDBOX_START).await;
        let started_at = Instant::now();
        sleep(assumed::INIT).await;
        let instance = Instance::new(self.cloud.clone(), self.settings.megabytes);
        (Process { instance, started_at, engine: OnceCell::new(), operator: OnceCell::new() }, started_at)
    }

    fn count_under_way(&self, change: isize) {
        let mut under_way = self.cloud.invocations_under_way.lock();
        *under_way = under_way.strict_add_signed(change);
        let most = &mut self.cloud.usage.lock().most_invocations_at_once;
        *most = (*most).max(*under_way);
    }
}
