//! A TLS listener on loopback that records requests and answers with the bytes that a test gives it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

pub const HOST: &str = "receiver.test";

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "Test authority");
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn roots(&self) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        roots
    }

    pub fn certify(&self, name: &str, until_year: i32) -> TlsAcceptor {
        self.certify_with(name, |params| params.not_after = rcgen::date_time_ymd(until_year, 1, 1), None)
    }

    /// `clients` is the authority whose certificate a client must have, if any.
    pub fn certify_with(
        &self,
        name: &str,
        adjust: impl FnOnce(&mut CertificateParams),
        clients: Option<&Self>,
    ) -> TlsAcceptor {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        let key = KeyPair::generate().unwrap();
        adjust(&mut params);
        let chain = vec![params.signed_by(&key, &self.0).unwrap().der().clone()];
        let provider = Arc::new(watchpost_outbound::tls_provider());
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |clients| {
            WebPkiClientVerifier::builder_with_provider(clients.roots().into(), provider.clone()).build().unwrap()
        });
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = config.with_client_cert_verifier(verifier);
        Arc::new(config.with_single_cert(chain, key.into()).unwrap()).into()
    }
}

#[derive(Clone)]
pub enum Answer {
    /// Sends this and keeps the connection open.
    Send(Vec<u8>),
    SendAndClose(Vec<u8>),
    Reset,
    /// Tells `holding`, and gives this answer after `let_go`.
    Held(Box<Answer>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub line: String,
    /// Sorted, with names in lower case.
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

pub struct Listener {
    pub address: SocketAddr,
    /// One for each request. The last is repeated.
    answers: Vec<Answer>,
    connections: AtomicUsize,
    requests: Mutex<Vec<Request>>,
    spellings: Mutex<Vec<String>>,
    pub answered: Notify,
    pub holding: Notify,
    pub let_go: Notify,
}

impl Listener {
    pub async fn start(tls: TlsAcceptor, answers: &[Answer]) -> Arc<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let listener = Arc::new(Self {
            address: socket.local_addr().unwrap(),
            answers: answers.to_vec(),
            connections: 0.into(),
            requests: Mutex::default(),
            spellings: Mutex::default(),
            answered: Notify::new(),
            holding: Notify::new(),
            let_go: Notify::new(),
        });
        let shared = listener.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = socket.accept().await {
                shared.connections.fetch_add(1, SeqCst);
                tokio::spawn(shared.clone().converse(tls.clone(), stream));
            }
        });
        listener
    }

    pub fn url(&self, path: &str) -> String {
        format!("https://{HOST}:{}{path}", self.address.port())
    }

    pub fn connections(&self) -> usize {
        self.connections.load(SeqCst)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().clone()
    }

    /// Each request's header names as they came, sorted.
    pub fn spellings(&self) -> Vec<String> {
        self.spellings.lock().clone()
    }

    async fn converse(self: Arc<Self>, tls: TlsAcceptor, stream: TcpStream) -> Option<()> {
        stream.set_nodelay(true).unwrap();
        let mut stream = BufReader::new(tls.accept(stream).await.ok()?);
        loop {
            let (request, spelling) = read_request(&mut stream).await?;
            self.spellings.lock().push(spelling);
            self.requests.lock().push(request);
            let mut answer = &self.answers[self.requests.lock().len().min(self.answers.len()) - 1];
            if let Answer::Held(then) = answer {
                self.holding.notify_one();
                self.let_go.notified().await;
                answer = then;
            }
            let (Answer::Send(bytes) | Answer::SendAndClose(bytes)) = answer else {
                return stream.get_ref().get_ref().0.set_zero_linger().ok();
            };
            stream.write_all(bytes).await.and(stream.flush().await).ok()?;
            self.answered.notify_one();
            if matches!(answer, Answer::SendAndClose(_)) {
                return stream.shutdown().await.ok();
            }
        }
    }
}

async fn read_request(stream: &mut (impl AsyncBufReadExt + Unpin)) -> Option<(Request, String)> {
    let mut lines = (&mut *stream).lines();
    let line = lines.next_line().await.ok()??;
    let (mut headers, mut names) = (Vec::new(), Vec::new());
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(':') {
        headers.push(format!("{}:{value}", name.to_lowercase()));
        names.push(name.to_owned());
    }
    headers.sort();
    names.sort();
    let mut body = vec![0; headers.iter().find_map(|header| header.strip_prefix("content-length: "))?.parse().ok()?];
    stream.read_exact(&mut body).await.ok()?;
    Some((Request { line, headers, body }, names.join(" ")))
}
