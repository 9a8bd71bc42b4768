//! Sending header names exactly as they are spelt. Behind some gateways, a receiver finds `svix-id` under no other case.
//!
//! hyper keeps spellings in an extension that only its parser makes, for proxies. So it is given a reply with those
//! names to parse, in memory, and that reply's extensions go on the request.

use std::sync::LazyLock;

use bytes::Bytes;
use http_body_util::Empty;
use hyper::Request;
use hyper::client::conn::http1::Builder;
use hyper::http::Extensions;
use hyper_util::rt::TokioIo;
use quick_cache::sync::Cache;
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

/// hyper or the connection adds these, unless they are given.
const ADDED: [&str; 3] = ["Host", "Accept", "Content-Length"];

/// By the header lines that they were parsed from.
static KNOWN: LazyLock<Cache<String, Extensions>> = LazyLock::new(|| Cache::new(256));

/// `None` if hyper refuses one of the names.
pub async fn spelling_of(headers: &[(String, String)]) -> Option<Extensions> {
    let names = headers.iter().map(|(name, _)| name.as_str()).chain(ADDED);
    let lines: String = names.flat_map(|name| [name, ": 0\r\n"]).collect();
    if let Some(known) = KNOWN.get(&lines) {
        return Some(known);
    }
    let extensions = Box::pin(parse(&lines)).await?;
    KNOWN.insert(lines, extensions.clone());
    Some(extensions)
}

async fn parse(lines: &str) -> Option<Extensions> {
    let (near, mut far) = duplex(1024);
    let (mut sender, connection) =
        Builder::new().preserve_header_case(true).handshake(TokioIo::new(near)).await.ok()?;
    let reply = sender.send_request(Request::new(Empty::<Bytes>::new()));
    // hyper takes no reply before it has sent a request. The connection ends once `far` is dropped.
    let answer = async move {
        far.read_u8().await?;
        far.write_all(format!("HTTP/1.1 200 OK\r\n{lines}\r\n").as_bytes()).await
    };
    let (reply, ..) = tokio::join!(reply, answer, connection);
    Some(reply.ok()?.into_parts().0.extensions)
}
