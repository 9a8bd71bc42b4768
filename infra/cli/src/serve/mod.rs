//! `watchpost serve`: the same routers and workers as on AWS, in one process.

mod connections;
mod control;
mod host_routes;
mod keys;
mod metrics;
mod requests;
mod traces;
mod usage;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use watchpost_domain::guard::Guard;
use watchpost_embedded::{ADMIN_KEY_FILE, Config, Embedded, Folder, Workers};
use watchpost_engine::Engine;
use watchpost_outbound::Outbound;
use watchpost_service::Service;
use watchpost_store::Store;

use self::control::Control;
use self::keys::Keys;
use self::metrics::Metrics;
use self::traces::Traces;

pub const DEFAULT_DATA: &str = "watchpost-data";
pub const DEFAULT_REQUEST_LIMIT: u32 = 500;
/// The next start finishes whatever fan-out this cuts off.
const LAST_DISPATCH: Duration = Duration::from_millis(100);
/// For the last attempts' spans, while requests are still taken.
const FIRST_EXPORT: Duration = Duration::from_secs(2);
/// For those of the requests that came meanwhile. Publishers are refused by then, so it is short.
const LAST_EXPORT: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[group(id = "serve")]
pub struct Options {
    /// The address to listen on, in plain HTTP
    #[arg(long, env = "WATCHPOST_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    pub listen: String,
    /// The folder for the store, the keyring and the first operator key
    #[arg(long, env = "WATCHPOST_DATA", default_value = DEFAULT_DATA, value_name = "DIR")]
    pub data: PathBuf,
    /// Let addresses in this range be receivers, over HTTP or HTTPS, on any port (repeatable, or with commas)
    #[arg(long, env = "WATCHPOST_ALLOW_RECEIVER", value_name = "CIDR", value_delimiter = ',', value_parser = parse_range)]
    pub allow_receiver: Vec<IpNet>,
    /// Add POST /v1/admin/clock, which moves the service's clock forward for good
    #[arg(long, env = "WATCHPOST_TEST_CLOCK", value_parser = BoolishValueParser::new())]
    pub test_clock: bool,
    /// Where customers reach this server, for links to the dashboard
    #[arg(long, env = "WATCHPOST_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,
    /// Map tiles for the dashboard, like https://tiles.example.com/{z}/{x}/{y}.png#Credit
    #[arg(long, env = "WATCHPOST_TILE_URL", value_name = "URL")]
    pub tile_url: Option<watchpost_service::TileUrl>,
    /// How many requests a second each workspace may make, or 0 for any number
    #[arg(long, env = "WATCHPOST_REQUEST_LIMIT", default_value_t = DEFAULT_REQUEST_LIMIT, value_name = "COUNT")]
    pub request_limit: u32,
    /// The least severe lines to log; `debug` adds one for each request
    #[arg(long, env = "WATCHPOST_LOG", default_value = "info", value_name = "LEVEL")]
    pub log: tracing::Level,
}

fn parse_range(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).map_err(|_| "give a range like 127.0.0.0/8")
}

/// How the process's file descriptors are shared out.
struct Sockets {
    sends: usize,
    idle: usize,
    clients: usize,
}

impl Sockets {
    fn claim() -> Self {
        const FOR_THE_STORE: u64 = 128;
        const ENOUGH: u64 = 8192;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.unwrap_or(ENOUGH).min(ENOUGH).max(current.unwrap_or(ENOUGH));
        let limit = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum })
            .map_or(current.unwrap_or(0), |()| wanted);
        let sockets = limit.min(ENOUGH).saturating_sub(FOR_THE_STORE).max(64) as usize;
        Self { sends: sockets / 2, idle: sockets / 4, clients: sockets / 4 }
    }
}

/// A server that is ready and listening, with its workers running.
pub struct Server {
    pub address: SocketAddr,
    pub made_admin_key: bool,
    pub workers: Arc<Workers>,
    listener: TcpListener,
    router: Router,
    most_clients: usize,
    control: Control,
    traces: Option<Arc<Traces>>,
}

impl Server {
    pub async fn start(options: &Options) -> anyhow::Result<Self> {
        tracing_subscriber::fmt()
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .with_max_level(options.log)
            .with_writer(std::io::stderr)
            .log_internal_errors(false)
            .init();
        let traces = Traces::if_asked_for().map(Arc::new);
        let sockets = Sockets::claim();
        let guard = Guard::new(options.allow_receiver.clone());
        let network = Arc::new(Outbound::new(guard.clone()).keeping_idle(sockets.idle));
        network.check_roots()?;
        let config = Config { send_slots: sockets.sends, stripe_secret: std::env::var("WATCHPOST_STRIPE_SECRET").ok() };
        let cannot_open = || format!("cannot open {}", options.data.display());
        let folder = Folder::open(&options.data).with_context(cannot_open)?;
        // Before the store is opened, so that a publisher waits for that instead of being refused.
        let listener = connections::listen(&options.listen)
            .await
            .with_context(|| format!("cannot listen on {}", options.listen))?;
        let embedded = Embedded::open_store(folder, config).with_context(cannot_open)?;
        let ports = embedded.ports(network);
        let store = Store::new(&ports);
        let public_url = options.public_url.clone();
        let requests_per_second = NonZeroU32::new(options.request_limit);
        let tile_url = options.tile_url.clone();
        let service_options = watchpost_service::Options { guard, public_url, requests_per_second, tile_url };
        let service = Service::new(store.clone(), &ports, service_options);
        let folder = embedded.folder.clone();
        let made_admin_key = folder.made_admin_key;
        let keys = Keys { folder: folder.clone(), store: store.clone(), service: service.clone() };
        let address = listener.local_addr()?;
        let public_url = options.public_url.clone().unwrap_or_else(|| format!("http://{address}"));
        let metrics = Arc::new(Metrics::new(store.clone()));
        let mut engine = Engine::new(store, &ports, &public_url);
        engine.add_observer(metrics.clone());
        if let Some(traces) = &traces {
            engine.add_observer(traces.clone());
        }
        let workers = Arc::new(embedded.start(engine));
        let control = Control::start(folder, workers.clone(), keys);
        let host_routes = host_routes::routes(&workers, metrics.clone(), options.test_clock);
        let api = watchpost_http::router(service.clone(), host_routes).merge(watchpost_svix::router(service.clone()));
        let router =
            api.merge(watchpost_dashboard::router(service.clone())).merge(watchpost_dashboard::console_router(service));
        let router = requests::observed(router, metrics, traces.clone());
        Ok(Self { address, made_admin_key, listener, router, workers, most_clients: sockets.clients, control, traces })
    }

    /// After `stop`, it finishes the attempts that are under way. It takes requests until the last moment, since
    /// publishers are refused from then until the next start.
    pub async fn serve_until(self, stop: impl Future<Output = ()>) {
        let drained = async {
            stop.await;
            tracing::info!("stopping once the attempts in flight have ended");
            self.workers.drain().await;
            if let Some(traces) = &self.traces {
                traces.flush(FIRST_EXPORT).await;
            }
            self.workers.table.prepare_to_close().await;
        };
        connections::serve(self.listener, self.router, self.most_clients, drained).await;
        drop(self.control);
        let _ = tokio::time::timeout(LAST_DISPATCH, self.workers.stop()).await;
        self.workers.table.close();
        if let Some(traces) = &self.traces {
            traces.shut_down(LAST_EXPORT);
        }
    }
}

/// Listens from this call on, so that no signal is missed before the result is awaited.
pub fn termination() -> anyhow::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let stop = termination()?;
    let server = Server::start(&options).await?;
    if server.made_admin_key {
        println!("Wrote the operator's key to {}", options.data.join(ADMIN_KEY_FILE).display());
    }
    println!("Watchpost is listening on http://{}", server.address);
    // On a worker thread, a new connection's task starts without waking another.
    Ok(tokio::spawn(server.serve_until(stop)).await?)
}
