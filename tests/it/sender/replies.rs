//! Reading the start of a failed attempt's reply.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use watchpost_store::ports::ReplyBody;

use super::*;

fn refusal(headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 400 Bad\r\n{headers}\r\n").as_bytes(), body].concat()
}

fn sized(headers: &str, body: &[u8]) -> Answer {
    Answer::Send(refusal(&format!("{headers}Content-Length: {}\r\n", body.len()), body))
}

fn gzip(bytes: &[u8]) -> Answer {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    sized("Content-Encoding: GZIP\r\n", &encoder.finish().unwrap())
}

fn refused_with(text: &str, truncated: bool) -> Response {
    Response { body: Some(ReplyBody { text: text.into(), truncated }), ..Reply::status(400).into() }
}

#[tokio::test]
async fn the_first_4_kib_are_read_as_text_however_the_body_is_sent() {
    let sender = Sender::new();
    let chunked = "Transfer-Encoding: chunked\r\n";
    let full = "a".repeat(4096);
    let endless = format!("1000\r\n{full}\r\n").repeat(3);
    for (answer, text, truncated) in [
        (sized("", "zły\n".as_bytes()), "zły\n", false),
        (sized("", b""), "", false),
        (sized("", full.as_bytes()), &full, false),
        (sized("", format!("{}😀", &full[3..]).as_bytes()), &full[3..], true),
        (sized("", b"\xff\0a"), "\u{fffd}\0a", false),
        (Answer::Send(refusal(chunked, b"2\r\nno\r\n1\r\n!\r\n0\r\n\r\n")), "no!", false),
        (Answer::Send(refusal(chunked, endless.as_bytes())), &full, true),
        (Answer::SendAndClose(refusal("", b"until the end")), "until the end", false),
        (Answer::SendAndClose(refusal("Content-Length: 9\r\n", b"cut")), "cut", true),
        (gzip(b"packed"), "packed", false),
        (gzip(full.repeat(500).as_bytes()), &full, true),
        (sized("Content-Encoding: gzip\r\n", b"not packed at all"), "not packed at all", false),
    ] {
        let url = sender.listener(&[answer]).await.url("/");
        assert_eq!(sender.respond(url, ReadReply::Always).await, refused_with(text, truncated));
    }
}

#[tokio::test]
async fn a_body_is_read_only_of_a_failure_and_from_an_opened_range_only_if_that_is_allowed() {
    let sender = Sender::new();
    let listener = sender.listener(&[sized("", b"no")]).await;
    for _ in 0..2 {
        assert_eq!(sender.respond(listener.url("/"), ReadReply::Always).await, refused_with("no", false));
    }
    assert_eq!(listener.connections(), 1);
    for read_reply in [ReadReply::IfPublic, ReadReply::Never] {
        assert_eq!(sender.respond(listener.url("/"), read_reply).await, Reply::status(400).into());
    }
    let content = sender.listener(&[send("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")]).await;
    assert_eq!(sender.respond(content.url("/"), ReadReply::Always).await, Reply::status(200).into());
}

#[tokio::test]
async fn a_body_that_stalls_is_cut_short_by_the_deadline_and_the_status_stands() {
    let sender = Sender::new();
    let listener = sender.listener(&[held(Answer::Send(refusal("Content-Length: 99\r\n", b"slow")))]).await;
    let started = tokio::time::Instant::now();
    let answer_late = async {
        listener.holding.notified().await;
        tokio::time::pause();
        tokio::time::sleep_until(started + ATTEMPT_DEADLINE - Duration::from_secs(3)).await;
        listener.let_go.notify_one();
    };
    let (response, ()) = tokio::join!(sender.respond(listener.url("/"), ReadReply::Always), answer_late);
    assert_eq!(response, refused_with("slow", true));
    assert_eq!(started.elapsed().as_secs(), ATTEMPT_DEADLINE.as_secs());
}
