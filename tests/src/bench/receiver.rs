//! A receiver with a thread for each connection, which notes when each event arrives and how late.

use std::io::{BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::load::{EPOCH, read_message, stamp_of};
use super::{percentile, until};

/// How long a customer's host takes to answer.
const CUSTOMER_DELAY: Duration = Duration::from_millis(200);

pub struct Receiver {
    pub address: SocketAddr,
    log: Arc<Log>,
}

#[derive(Default)]
struct Log {
    /// When each stamped request arrived, and how late.
    arrivals: Mutex<Vec<(Duration, Duration)>>,
    unstamped: AtomicUsize,
    connections: AtomicUsize,
}

pub struct Outcome {
    pub per_second: f64,
    pub latencies: Vec<Duration>,
    pub connections: usize,
}

impl Log {
    fn converse(&self, stream: impl Read + Write, delay: Duration) {
        self.connections.fetch_add(1, Relaxed);
        let mut stream = BufReader::new(stream);
        while let Some((_, body)) = read_message(&mut stream) {
            match (stamp_of(&body), EPOCH.elapsed()) {
                (Some(due), now) => self.arrivals.lock().push((now, now.saturating_sub(due))),
                (None, _) => drop(self.unstamped.fetch_add(1, Relaxed)),
            }
            std::thread::sleep(delay);
            let _ = stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
        }
    }
}

fn accept_on(listener: TcpListener, converse: impl Fn(TcpStream) + Clone + Send + 'static) {
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let converse = converse.clone();
            stream.set_nodelay(true).expect("a socket");
            std::thread::spawn(move || converse(stream));
        }
    });
}

impl Receiver {
    /// It answers at once, over plain HTTP.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let receiver = Self { address: listener.local_addr().expect("an address"), log: Arc::default() };
        receiver.answer_on(listener);
        receiver
    }

    /// Begins to answer on a socket that has refused connections so far.
    pub fn take_over(&self, socket: tokio::net::TcpSocket) {
        let listener = socket.listen(1024).and_then(|listener| listener.into_std()).expect("it listens");
        listener.set_nonblocking(false).expect("it blocks");
        self.answer_on(listener);
    }

    fn answer_on(&self, listener: TcpListener) {
        let log = self.log.clone();
        accept_on(listener, move |stream| log.converse(stream, Duration::ZERO));
    }

    /// Adds hosts as customers have them: slow, behind TLS, and each with an address and a certificate of its own.
    /// Returns their URLs, and writes the certificate of their authority to `roots`.
    pub fn add_customers(&self, count: usize, roots: &Path) -> Vec<String> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "Benchmark authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().expect("a key")).expect("it signs");
        std::fs::write(roots, authority.pem()).expect("a file");
        let start_host = |number: usize| {
            let host = Ipv4Addr::new(127, 0, 1 + (number / 250) as u8, 1 + (number % 250) as u8);
            let listener = TcpListener::bind((host, 0)).expect("a free port");
            let url = format!("https://{}/", listener.local_addr().expect("an address"));
            let tls = certify(host, &authority).expect("a certificate");
            let log = self.log.clone();
            accept_on(listener, move |stream| {
                let connection = ServerConnection::new(tls.clone()).expect("a connection");
                log.converse(StreamOwned::new(connection, stream), CUSTOMER_DELAY);
            });
            url
        };
        (0..count).map(start_host).collect()
    }

    pub fn url(&self, number: usize) -> String {
        format!("http://{}/{number}", self.address)
    }

    /// How many requests were not a publisher's.
    pub fn others(&self) -> usize {
        self.log.unstamped.load(Relaxed)
    }

    /// Waits for this many of the publishers' events, and forgets them.
    pub async fn collect(&self, count: usize) -> Outcome {
        until(async || self.log.arrivals.lock().len() >= count).await;
        let arrivals = std::mem::take(&mut *self.log.arrivals.lock());
        assert_eq!(arrivals.len(), count, "some arrived twice");
        let first_due = percentile(arrivals.iter().map(|(at, late)| *at - *late).collect(), 0);
        Outcome {
            per_second: count as f64 / (arrivals[count - 1].0 - first_due).as_secs_f64(),
            latencies: arrivals.into_iter().map(|(_, late)| late).collect(),
            connections: self.log.connections.swap(0, Relaxed),
        }
    }
}

fn certify(host: Ipv4Addr, authority: &CertifiedIssuer<KeyPair>) -> anyhow::Result<Arc<ServerConfig>> {
    let key = KeyPair::generate()?;
    let chain = vec![CertificateParams::new([host.to_string()])?.signed_by(&key, authority)?.der().clone()];
    let config = ServerConfig::builder_with_provider(watchpost_outbound::tls_provider().into());
    Ok(Arc::new(
        config.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, key.into())?,
    ))
}
