//! The real outbound client against a real TLS listener. Every name stands for that listener's address.

mod details;
mod listener;
mod replies;

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_rustls::rustls::RootCertStore;
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::guard::UrlRule;
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_outbound::{Lookup, LookupFailed, Outbound, RootsError};
use watchpost_store::ports::{Network, Post, ReadReply, Response};

use self::listener::{Answer, Authority, HOST, Listener, Request};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const BODY: &str = r#"{"b": 1.50,  "a": "Łódź\u0021"}"#;
const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
/// One that hyper would refuse as it is.
const UNFRAMED_OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n";
const VALID_UNTIL: i32 = 4000;

struct FakeLookup(Mutex<Vec<IpAddr>>);

#[async_trait]
impl Lookup for FakeLookup {
    async fn addresses(&self, _: &str) -> Result<Vec<IpAddr>, LookupFailed> {
        Ok(self.0.lock().clone())
    }
}

struct Sender {
    authority: Authority,
    lookup: Arc<FakeLookup>,
    outbound: Outbound,
}

impl Sender {
    fn new() -> Self {
        Self::allowing("127.0.0.1/32")
    }

    fn allowing(ranges: &str) -> Self {
        let authority = Authority::new();
        let lookup = Arc::new(FakeLookup(vec![LOOPBACK].into()));
        let outbound = Outbound::with(ranges.parse().unwrap(), lookup.clone(), Some(authority.roots()));
        Self { authority, lookup, outbound }
    }

    async fn listener(&self, answers: &[Answer]) -> Arc<Listener> {
        Listener::start(self.authority.certify(HOST, VALID_UNTIL), answers).await
    }

    async fn post(&self, url: String) -> Reply {
        self.respond(url, ReadReply::Never).await.reply
    }

    async fn respond(&self, url: String, read_reply: ReadReply) -> Response {
        self.outbound.post(Post { read_reply, ..post_to(url) }).await
    }
}

fn post_to(url: String) -> Post {
    let headers = [("Content-Type", "application/json"), ("webhook-id", "evt_1"), ("X-Tenant", "a, b")];
    Post {
        url,
        headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        body: [&BODY[..5], &BODY[5..9], &BODY[9..]].map(Into::into),
        url_rule: UrlRule::HttpsOn443,
        keeps_case: false,
        read_reply: ReadReply::Never,
        reads_success: false,
    }
}

fn send(text: &str) -> Answer {
    Answer::Send(text.into())
}

fn send_and_close(text: &str) -> Answer {
    Answer::SendAndClose(text.into())
}

fn held(answer: Answer) -> Answer {
    Answer::Held(Box::new(answer))
}

/// The reply to one attempt, which must be one POST and end the same on a new connection and on a kept one.
async fn reply_to(answer: Answer) -> Reply {
    let sender = Sender::new();
    let fresh = sender.listener(std::slice::from_ref(&answer)).await;
    let reply = sender.post(fresh.url("/")).await;
    assert_eq!(fresh.requests().len(), 1);

    let kept = sender.listener(&[send(OK), answer]).await;
    assert_eq!(sender.post(kept.url("/")).await, Reply::status(200));
    assert_eq!(sender.post(kept.url("/")).await, reply);
    assert_eq!((kept.connections(), kept.requests().len()), (1, 2));
    reply
}

fn expected_request(listener: &Listener, path: &str) -> Request {
    let length = format!("content-length: {}", BODY.len());
    let host = format!("host: {HOST}:{}", listener.address.port());
    let headers =
        ["accept: */*", &length, "content-type: application/json", &host, "webhook-id: evt_1", "x-tenant: a, b"];
    Request { line: format!("POST {path} HTTP/1.1"), headers: headers.map(str::to_owned).into(), body: BODY.into() }
}

#[tokio::test]
async fn a_delivery_has_its_headers_and_body_and_the_registered_path_and_query() {
    let sender = Sender::new();
    for path in ["/", "/a//b/?", "/A%2fb%2F;v=1/~x/@y?z=2&a=%7e+b&a=&q=[1]|{2}/?&t=YQ=="] {
        let listener = sender.listener(&[send(OK)]).await;
        assert_eq!(sender.post(listener.url(path)).await, Reply::status(200));
        assert_eq!(listener.requests(), [expected_request(&listener, path)]);
    }
}

#[tokio::test]
async fn header_names_go_out_in_title_case_or_as_they_are_spelt_on_one_connection() {
    let sender = Sender::new();
    let listener = sender.listener(&[send(OK)]).await;
    for keeps_case in [true, false, true] {
        let mut post = Post { keeps_case, ..post_to(listener.url("/")) };
        post.headers.push(("x-API-key".to_owned(), "Łódź\tk".to_owned()));
        assert_eq!(sender.outbound.post(post).await.reply, Reply::status(200));
    }
    let as_spelt = "Accept Content-Length Content-Type Host X-Tenant webhook-id x-API-key";
    let title_case = "Accept Content-Length Content-Type Host Webhook-Id X-Api-Key X-Tenant";
    assert_eq!(listener.spellings(), [as_spelt, title_case, as_spelt]);
    assert!(listener.requests()[0].headers.contains(&"x-api-key: Łódź\tk".to_owned()));
    assert_eq!(listener.connections(), 1);
}

#[tokio::test]
async fn a_redirect_is_the_answer() {
    let sender = Sender::new();
    let elsewhere = sender.listener(&[send(OK)]).await;
    for status in [301, 302, 303, 307, 308] {
        let redirect = format!("HTTP/1.1 {status} Moved\r\nLocation: {}\r\n\r\n", elsewhere.url("/"));
        assert_eq!(sender.post(sender.listener(&[send(&redirect)]).await.url("/")).await, Reply::status(status));
    }
    assert_eq!(elsewhere.connections(), 0);
}

#[tokio::test]
async fn a_private_address_is_never_dialled_by_name_or_as_written() {
    let sender = Sender::allowing("");
    let listener = sender.listener(&[send(OK)]).await;
    for host in [HOST, "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"] {
        let reply = sender.post(listener.url("/").replace(HOST, host)).await;
        assert_eq!(reply, Reply::Failed(ErrorCode::BlockedDestination), "{host}");
    }
    assert_eq!(listener.connections(), 0);
}

#[tokio::test]
async fn each_new_connection_checks_every_address_again() {
    // The listener's own address, in a form that the allowed range does not hold.
    let refused = IpAddr::V6(Ipv4Addr::LOCALHOST.to_ipv6_mapped());
    for answer in ["HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", UNFRAMED_OK] {
        let sender = Sender::new();
        let listener = sender.listener(&[send_and_close(answer)]).await;
        assert_eq!(sender.post(listener.url("/")).await, Reply::status(200));
        let connections = listener.connections();
        for (addresses, code) in [
            (vec![refused], ErrorCode::BlockedDestination),
            (vec![LOOPBACK, refused], ErrorCode::BlockedDestination),
            (vec![], ErrorCode::DnsError),
        ] {
            *sender.lookup.0.lock() = addresses;
            assert_eq!(sender.post(listener.url("/")).await, Reply::Failed(code));
        }
        assert_eq!(listener.connections(), connections);
    }
}

#[tokio::test]
async fn the_status_decides_however_malformed_the_rest_is() {
    let many = "X-A: 1\r\n".repeat(2000);
    let long = format!("{}: 1\r\n", "x".repeat(70_000));
    for headers in [
        "no colon\r\n",
        "Bad Name: 1\r\n",
        "X-Space : 1\r\n",
        "X-Folded: a\r\n b\r\n",
        "X-Control: a\0b\x7f\r\n",
        "X-Bare: a\rb\nX-Text: Łódź\n",
        "Content-Length: many\r\n",
        "Content-Length: -1\r\n",
        "Content-Length: 1\r\nContent-Length: 1\r\n",
        "Content-Length: 18446744073709551615\r\n",
        "Content-Length: 5\r\nContent-Encoding: gzip\r\n",
        "Transfer-Encoding: chunked\r\n",
        &many,
        &long,
    ] {
        for (start, status) in [("HTTP/1.1 200 OK", 200), ("HTTP/1.0 202", 202), ("HTTP/1.1 500 Oops", 500)] {
            let reply = reply_to(send(&format!("{start}\r\n{headers}\r\nnot a chunk"))).await;
            assert_eq!(reply, Reply::status(status), "{start} {headers:.60}");
        }
    }
}

#[tokio::test]
async fn two_lengths_are_a_transport_error() {
    for lengths in ["Content-Length: 1\r\ncontent-length : 2", "Content-Length: 1, 2"] {
        let reply = reply_to(send(&format!("HTTP/1.1 200 OK\r\n{lengths}\r\n\r\nok"))).await;
        assert_eq!(reply, Reply::Failed(ErrorCode::TransportError), "{lengths}");
    }
}

#[tokio::test]
async fn a_connection_is_kept_after_a_short_body_until_it_is_the_oldest_in_a_full_pool() {
    for body in ["Content-Length: 2\r\n\r\nok", "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"] {
        let mut sender = Sender::new();
        sender.outbound = sender.outbound.keeping_idle(2);
        let answers = [send(&format!("HTTP/1.1 200 OK\r\nno colon\r\n{body}"))];
        let first = sender.listener(&answers).await;
        let second = sender.listener(&answers).await;
        let third = sender.listener(&answers).await;
        for listener in [&first, &second, &first, &third, &first, &third, &second] {
            assert_eq!(sender.post(listener.url("/")).await, Reply::status(200));
        }
        assert_eq!([first, second, third].map(|listener| listener.connections()), [1, 2, 1], "{body}");
    }
}

#[tokio::test]
async fn retry_after_comes_from_the_final_head() {
    for length in ["0", "many"] {
        let early = "HTTP/1.1 103 Early Hints\r\nRetry-After: 1\r\n\r\n";
        let answer = format!("{early}HTTP/1.1 429 Slow\r\nretry-after: 120\r\nContent-Length: {length}\r\n\r\n");
        assert_eq!(reply_to(send(&answer)).await, Reply::Answered { status: 429, retry_after: Some("120".into()) });
    }
}

#[tokio::test]
async fn a_body_that_never_comes_is_not_waited_for_and_spoils_no_later_attempt() {
    for framing in ["Content-Length: 1000000\r\n", "Transfer-Encoding: chunked\r\n", ""] {
        let sender = Sender::new();
        let listener = sender.listener(&[send(&format!("HTTP/1.1 200 OK\r\n{framing}\r\n"))]).await;
        for _ in 0..2 {
            assert_eq!(sender.post(listener.url("/")).await, Reply::status(200), "{framing}");
        }
        assert_eq!(listener.requests().len(), 2);
    }
}

#[tokio::test]
async fn what_is_not_a_whole_head_acknowledges_nothing() {
    for answer in [
        send("ok"),
        send(&"HTTP/1.1 102 Processing\r\n\r\n".repeat(20_000)),
        send_and_close("HT"),
        send_and_close("HTTP/1.1 100 Continue\r\n\r\n"),
        send_and_close("HTTP/1.1 200 OK\r\nX-Cut: "),
        send_and_close("HTTP/1.1 200 OK\r\nX-Control: \0\r\n"),
        send("220 200 mail ready\r\n\r\n"),
        send(&format!("HTTP/1.1 200 OK\r\nX-Endless: {}", "a".repeat(600_000))),
    ] {
        assert_eq!(reply_to(answer).await, Reply::Failed(ErrorCode::TransportError));
    }
}

#[tokio::test]
async fn a_head_that_does_not_end_by_the_deadline_is_a_timeout() {
    let sender = Sender::new();
    let listener = sender.listener(&[send("HTTP/1.1 200 OK\r\n")]).await;
    let started = tokio::time::Instant::now();
    let pause = async {
        listener.answered.notified().await;
        tokio::time::pause();
    };
    assert_eq!(tokio::join!(sender.post(listener.url("/")), pause).0, Reply::Failed(ErrorCode::Timeout));
    assert_eq!(started.elapsed().as_secs(), ATTEMPT_DEADLINE.as_secs());
}

#[tokio::test]
async fn a_stale_pooled_connection_is_replaced_within_the_attempt() {
    for stale in [Answer::Reset, send_and_close("")] {
        let sender = Sender::new();
        let listener = sender.listener(&[send(OK), stale, send(OK)]).await;
        for _ in 0..2 {
            assert_eq!(sender.post(listener.url("/")).await, Reply::status(200));
        }
        assert_eq!((listener.connections(), listener.requests().len()), (2, 3));
    }
}

#[tokio::test]
async fn a_fresh_connection_that_breaks_is_not_tried_again() {
    for broken in [Answer::Reset, send_and_close("")] {
        let sender = Sender::new();
        let listener = sender.listener(&[broken, send(OK)]).await;
        assert_eq!(sender.post(listener.url("/")).await, Reply::Failed(ErrorCode::TransportError));
        assert_eq!(listener.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_kept_connection_that_breaks_long_after_the_request_was_not_dead() {
    let sender = Sender::new();
    let listener = sender.listener(&[send(OK), held(Answer::Reset), send(OK)]).await;
    assert_eq!(sender.post(listener.url("/")).await, Reply::status(200));
    let crash_later = async {
        listener.holding.notified().await;
        tokio::time::pause();
        tokio::time::sleep(Duration::from_secs(5)).await;
        tokio::time::resume();
        listener.let_go.notify_one();
    };
    assert_eq!(tokio::join!(sender.post(listener.url("/")), crash_later).0, Reply::Failed(ErrorCode::TransportError));
    assert_eq!(listener.requests().len(), 2);
}

/// The process stands still for `stop` once its request has arrived, and the receiver answers meanwhile.
async fn reply_after_a_stop(stop: Duration, answer: Answer) -> Reply {
    let sender = Sender::new();
    let listener = sender.listener(&[held(answer)]).await;
    let stand_still = async {
        listener.holding.notified().await;
        tokio::time::pause();
        listener.let_go.notify_one();
        tokio::time::advance(stop).await;
    };
    tokio::join!(sender.post(listener.url("/")), stand_still).0
}

#[tokio::test]
async fn a_stopped_process_does_not_blame_the_receiver_for_a_timeout() {
    assert_eq!(reply_after_a_stop(2 * ATTEMPT_DEADLINE, send("")).await, Reply::Failed(ErrorCode::Interrupted));
}

#[tokio::test]
async fn a_stopped_process_does_not_blame_a_receiver_that_gave_up_on_it() {
    assert_eq!(reply_after_a_stop(ATTEMPT_DEADLINE / 2, Answer::Reset).await, Reply::Failed(ErrorCode::Interrupted));
}

#[tokio::test]
async fn a_stopped_process_reads_the_reply_that_waited() {
    assert_eq!(reply_after_a_stop(2 * ATTEMPT_DEADLINE, send(OK)).await, Reply::status(200));
}

#[tokio::test]
async fn a_short_stop_does_not_excuse_a_silent_receiver() {
    assert_eq!(reply_after_a_stop(Duration::from_secs(1), send("")).await, Reply::Failed(ErrorCode::Timeout));
}

#[test]
fn having_no_roots_is_refused_unless_some_receivers_may_use_plain_http() {
    let check = |ranges: &str, roots| {
        Outbound::with(ranges.parse().unwrap(), Arc::new(FakeLookup(Vec::new().into())), Some(roots)).check_roots()
    };
    assert!(matches!(check("", RootCertStore::empty()), Err(RootsError::NoneFound)));
    assert!(check("127.0.0.1/32", RootCertStore::empty()).is_ok() && check("", Authority::new().roots()).is_ok());
}
