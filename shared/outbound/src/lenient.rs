//! A POST that reads only the status and `Retry-After`. reqwest fails a reply whose body it could not frame, such as
//! one with two lengths or a chunked one in HTTP/1.0, and offers no way to its status.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use rustls::pki_types::ServerName;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::Position;
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::guard::Target;
use watchpost_service::ports::Post;

use crate::classify;
use crate::client::Clients;

/// A little more than reqwest takes.
const MAX_HEAD_BYTES: u64 = 512 * 1024;

/// The caller has checked an address that stands in the URL.
pub async fn send(clients: &Clients, target: &Target, post: &Post) -> Result<Reply, ErrorCode> {
    let addresses = match target.literal() {
        Some(address) => vec![address],
        None => clients.resolver(target.is_standard()).addresses(target.host()).await?,
    };
    let port = target.url().port_or_known_default().unwrap_or_default();
    let addresses: Vec<_> = addresses.into_iter().map(|address| SocketAddr::new(address, port)).collect();
    let exchanged = async {
        let stream = TcpStream::connect(&addresses[..]).await?;
        stream.set_nodelay(true)?;
        if target.url().scheme() == "http" {
            return exchange(stream, target, post).await;
        }
        let name = ServerName::try_from(target.host().trim_matches(['[', ']']).to_owned()).map_err(io::Error::other)?;
        exchange(TlsConnector::from(Arc::new(clients.tls().clone())).connect(name, stream).await?, target, post).await
    };
    exchanged.await.map_err(|error| classify(&error))
}

async fn exchange(mut stream: impl AsyncRead + AsyncWrite + Unpin, target: &Target, post: &Post) -> io::Result<Reply> {
    stream.write_all(&[request_head(target, post)?.as_bytes(), &post.body].concat()).await?;
    stream.flush().await?;
    let mut lines = BufReader::new(stream).take(MAX_HEAD_BYTES);
    let (mut status, mut retry_after) = (None, None);
    loop {
        let mut line = Vec::new();
        lines.read_until(b'\n', &mut line).await?;
        let line = String::from_utf8_lossy(line.strip_suffix(b"\n").ok_or(io::ErrorKind::UnexpectedEof)?);
        match (status, line.trim_end_matches('\r')) {
            (None, line) => status = Some(status_in(line).ok_or(io::ErrorKind::InvalidData)?),
            (Some(100..=199), "") => (status, retry_after) = (None, None),
            (Some(status), "") => return Ok(Reply::Answered { status, retry_after }),
            (Some(_), line) => {
                let header = line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("Retry-After"));
                retry_after = retry_after.or(header.map(|(_, value)| value.trim().to_owned()));
            }
        }
    }
}

fn request_head(target: &Target, post: &Post) -> io::Result<String> {
    let (url, length) = (target.url(), post.body.len());
    let (path, host) = (&url[Position::BeforePath..], &url[Position::BeforeHost..Position::AfterPort]);
    let mut head = format!("POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\nConnection: close\r\n");
    for (name, value) in &post.headers {
        if name.chars().chain(value.chars()).any(char::is_control) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        head.extend([name, ": ", value, "\r\n"]);
    }
    Ok(head + "\r\n")
}

fn status_in(line: &str) -> Option<u16> {
    line.strip_prefix("HTTP/1.")?.split_whitespace().nth(1)?.parse().ok().filter(|status| (100..1000).contains(status))
}
