//! Publishers on plain threads, light enough to leave the cores to the server. Each event carries the time that it was
//! due to be published, so the receiver alone can tell its latency.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const CONNECTIONS: usize = 32;
const STAMP_DIGITS: usize = 20;
pub static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// How events are published, one to a request.
#[derive(Clone, Copy)]
pub struct Traffic {
    /// They take turns, and are named by [`workspace`].
    pub workspaces: usize,
    pub data_bytes: usize,
    pub has_idempotency_keys: bool,
    /// As messages through Svix's API, to endpoints that were made there.
    pub is_svix: bool,
    /// `None` is as fast as they are accepted.
    pub interval: Option<Duration>,
}

pub fn workspace(number: usize) -> String {
    if number == 0 { "acme".to_owned() } else { format!("customer{number}") }
}

/// Reads one request or reply, and returns its first line and body.
pub fn read_message(stream: &mut BufReader<impl Read>) -> Option<(String, String)> {
    let mut head = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = head.next()?;
    let length = head.filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()).last()?;
    let mut body = String::with_capacity(length);
    stream.take(length as u64).read_to_string(&mut body).ok().map(|_| (first, body))
}

/// When the event in this body was due, unless it is not a publisher's.
pub fn stamp_of(body: &str) -> Option<Duration> {
    body.split_once("\"@")?.1.get(..STAMP_DIGITS)?.parse().ok().map(Duration::from_micros)
}

impl Traffic {
    pub const PLAIN: Self =
        Self { workspaces: 1, data_bytes: 500, has_idempotency_keys: false, is_svix: false, interval: None };

    pub fn event(self, number: usize, due: Duration) -> String {
        let workspace = workspace(number % self.workspaces);
        let stamp = format!("@{:0STAMP_DIGITS$}", due.as_micros());
        let padding = "x".repeat(self.data_bytes - stamp.len() - 2);
        if self.is_svix {
            return format!(r#"{{"eventType":"invoice.paid","payload":{{"a":"{stamp}{padding}"}}}}"#);
        }
        format!(r#"{{"type":"invoice.paid","workspace_id":"{workspace}","data":"{stamp}{padding}"}}"#)
    }

    fn request(self, key: &str, number: usize, due: Duration) -> String {
        let body = self.event(number, due);
        let path = match self.is_svix {
            true => format!("/api/v1/app/{}/msg", workspace(number % self.workspaces)),
            false => "/v1/admin/events".to_owned(),
        };
        let mut head = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {key}\r\n");
        if self.has_idempotency_keys {
            head += &format!("idempotency-key: {number}-{}\r\n", due.as_micros());
        }
        format!("{head}content-length: {}\r\n\r\n{body}", body.len())
    }

    /// Publishes for as long as `goes_on` says of the next event's number. Returns how many.
    pub fn publish(self, to: SocketAddr, key: &str, goes_on: impl Fn(usize) -> bool + Sync) -> usize {
        let next = AtomicUsize::new(0);
        let began = EPOCH.elapsed() + Duration::from_millis(20);
        let publisher = || {
            let mut stream = BufReader::new(TcpStream::connect(to).expect("the server listens"));
            let mut count = 0;
            while let Some(number) = Some(next.fetch_add(1, Relaxed)).filter(|number| goes_on(*number)) {
                let due = self.interval.map_or(EPOCH.elapsed(), |interval| began + interval * number as u32);
                std::thread::sleep(due.saturating_sub(EPOCH.elapsed()));
                stream.get_mut().write_all(self.request(key, number, due).as_bytes()).expect("the server reads");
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
}
