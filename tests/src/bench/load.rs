//! Publishers and a receiver on plain threads, light enough to leave the cores to the server. Each event carries the
//! time that it was due to be published, so the receiver alone can tell its latency.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{percentile, until};

const CONNECTIONS: usize = 32;
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Reads one request or reply, and returns its first line and body.
fn read_message(stream: &mut BufReader<TcpStream>) -> Option<(String, String)> {
    let mut head = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = head.next()?;
    let length = head.filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()).last()?;
    let mut body = String::with_capacity(length);
    stream.take(length as u64).read_to_string(&mut body).ok().map(|_| (first, body))
}

/// An event with 500 bytes of data.
pub fn event(due: Duration) -> String {
    format!(r#"{{"type":"invoice.paid","workspace_id":"acme","data":"@{:0>497}"}}"#, due.as_micros())
}

pub struct Receiver {
    pub address: SocketAddr,
    /// When each stamped request arrived, and how late.
    arrivals: Arc<Mutex<Vec<(Duration, Duration)>>>,
    unstamped: Arc<AtomicUsize>,
}

pub struct Outcome {
    pub per_second: f64,
    pub latencies: Vec<Duration>,
}

impl Receiver {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let address = listener.local_addr().expect("an address");
        let receiver = Self { address, arrivals: Arc::default(), unstamped: Arc::default() };
        receiver.accept_on(listener);
        receiver
    }

    /// Begins to answer on a socket that has refused connections so far.
    pub fn take_over(&self, socket: tokio::net::TcpSocket) {
        let listener = socket.listen(1024).and_then(|listener| listener.into_std()).expect("it listens");
        listener.set_nonblocking(false).expect("it blocks");
        self.accept_on(listener);
    }

    fn accept_on(&self, listener: TcpListener) {
        let arrivals = self.arrivals.clone();
        let unstamped = self.unstamped.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let arrivals = arrivals.clone();
                let unstamped = unstamped.clone();
                std::thread::spawn(move || {
                    while let Some((_, body)) = read_message(&mut stream) {
                        let stamp = body.split_once("\"@").and_then(|(_, rest)| rest.get(477..497)?.parse().ok());
                        match (stamp.map(Duration::from_micros), EPOCH.elapsed()) {
                            (Some(due), now) => arrivals.lock().push((now, now.saturating_sub(due))),
                            (None, _) => drop(unstamped.fetch_add(1, Relaxed)),
                        }
                        let _ = stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n");
                    }
                });
            }
        });
    }

    pub fn url(&self, number: usize) -> String {
        format!("http://{}/{number}", self.address)
    }

    /// How many requests were not a publisher's.
    pub fn others(&self) -> usize {
        self.unstamped.load(Relaxed)
    }

    /// Waits for this many of the publishers' events, and forgets them.
    pub async fn collect(&self, count: usize) -> Outcome {
        until(async || self.arrivals.lock().len() >= count).await;
        let arrivals = std::mem::take(&mut *self.arrivals.lock());
        assert_eq!(arrivals.len(), count, "some arrived twice");
        let first_due = percentile(arrivals.iter().map(|(at, late)| *at - *late).collect(), 0);
        let per_second = count as f64 / (arrivals[count - 1].0 - first_due).as_secs_f64();
        Outcome { per_second, latencies: arrivals.into_iter().map(|(_, late)| late).collect() }
    }
}

/// Publishes one event a request, as fast as they are accepted or one each `interval`, for as long as `goes_on` says
/// of the next one's number. Returns how many.
pub fn publish(to: SocketAddr, key: &str, interval: Option<Duration>, goes_on: impl Fn(usize) -> bool + Sync) -> usize {
    let next = AtomicUsize::new(0);
    let began = EPOCH.elapsed() + Duration::from_millis(20);
    let publisher = || {
        let mut stream = BufReader::new(TcpStream::connect(to).expect("the server listens"));
        let mut count = 0;
        while let Some(number) = Some(next.fetch_add(1, Relaxed)).filter(|number| goes_on(*number)) {
            let due = interval.map_or(EPOCH.elapsed(), |interval| began + interval * number as u32);
            std::thread::sleep(due.saturating_sub(EPOCH.elapsed()));
            let body = event(due);
            let head = "POST /v1/admin/events HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer";
            let request = format!("{head} {key}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
            stream.get_mut().write_all(request.as_bytes()).expect("the server reads");
            let (status, reply) = read_message(&mut stream).expect("the server answers");
            assert!(status.starts_with("HTTP/1.1 2"), "{status} {reply}");
            count += 1;
        }
        count
    };
    std::thread::scope(|scope| {
        let publishers: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(publisher)).collect();
        publishers.into_iter().map(|publisher| publisher.join().expect("no publisher fails")).sum()
    })
}
