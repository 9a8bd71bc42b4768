//! The start of a reply's body, as text. Whatever goes wrong here only cuts it short: the status has decided already.

use std::io::Read;

use flate2::read::{GzDecoder, ZlibDecoder};
use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::Incoming;
use hyper::header::CONTENT_ENCODING;
use tokio::time::{Instant, timeout_at};
use watchpost_domain::limits::MAX_REPLY_BYTES;
use watchpost_store::ports::ReplyBody;

pub async fn read_start(response: Response<Incoming>, until: Instant) -> ReplyBody {
    let (head, mut body) = response.into_parts();
    // We ask for no encoding, but some servers compress all the same. That can make a body a little longer.
    let encoding = head.headers.get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
    let enough = if encoding.is_some() { 2 * MAX_REPLY_BYTES } else { MAX_REPLY_BYTES };
    let mut bytes = Vec::new();
    let mut is_whole = false;
    while !is_whole && bytes.len() <= enough {
        match timeout_at(until, body.frame()).await {
            Ok(Some(Ok(frame))) => bytes.extend(frame.into_data().unwrap_or_default().iter().take(enough + 4)),
            Ok(None) => is_whole = true,
            Ok(Some(Err(_))) | Err(_) => break,
        }
    }
    let decoded = match encoding.as_deref() {
        Some(b"gzip" | b"x-gzip") => decompressed(GzDecoder::new(&bytes[..])),
        Some(b"deflate") => decompressed(ZlibDecoder::new(&bytes[..])),
        _ => None,
    };
    let mut text = String::from_utf8_lossy(&decoded.unwrap_or(bytes)).into_owned();
    let truncated = !is_whole || text.len() > MAX_REPLY_BYTES;
    text.truncate(text.floor_char_boundary(MAX_REPLY_BYTES));
    ReplyBody { text, truncated }
}

/// As much as there is of its start, with room to finish a character. `None` if it is not compressed after all.
fn decompressed(decoder: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = decoder.take(MAX_REPLY_BYTES as u64 + 4).read_to_end(&mut bytes);
    (read.is_ok() || !bytes.is_empty()).then_some(bytes)
}
