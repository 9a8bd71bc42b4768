//! The word for each way in which an attempt gets no answer.

use rcgen::{BasicConstraints, ExtendedKeyUsagePurpose, IsCa, date_time_ymd};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use watchpost_domain::attempt::ErrorDetail::{self, *};
use watchpost_outbound::LookupFailed;

use super::*;

fn failed(code: ErrorCode, detail: ErrorDetail) -> Response {
    Response { reply: Reply::Failed(code), detail: Some(detail), body: None }
}

async fn post_to_port(port: u16) -> Response {
    Sender::new().respond(format!("https://{HOST}:{port}/"), ReadReply::Always).await
}

#[tokio::test]
async fn nothing_is_sent_under_a_bad_certificate() {
    let sender = Sender::new();
    let ours = &sender.authority;
    let for_clients = vec![ExtendedKeyUsagePurpose::ClientAuth];
    for (detail, tls) in [
        (CertificateUntrusted, Authority::new().certify(HOST, VALID_UNTIL)),
        (
            CertificateUntrusted,
            ours.certify_with(HOST, |it| it.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), None),
        ),
        (CertificateExpired, ours.certify(HOST, 2020)),
        (CertificateNotYetValid, ours.certify_with(HOST, |it| it.not_before = date_time_ymd(3000, 1, 1), None)),
        (CertificateWrongName, ours.certify("other.test", VALID_UNTIL)),
        (CertificateInvalid, ours.certify_with(HOST, |it| it.extended_key_usages = for_clients, None)),
        (ClientCertificateRequired, ours.certify_with(HOST, |_| (), Some(ours))),
    ] {
        let listener = Listener::start(tls, &[send(OK)]).await;
        assert_eq!(sender.respond(listener.url("/"), ReadReply::Always).await, failed(ErrorCode::TlsError, detail));
        assert_eq!((listener.connections(), listener.requests()), (1, vec![]), "{detail}");
    }
}

#[tokio::test]
async fn what_a_server_says_to_our_hello_tells_why_it_will_not_go_on() {
    let alert = |description: u8| vec![21, 3, 3, 0, 2, 2, description];
    for (said, code, detail) in [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n".to_vec(), ErrorCode::TlsError, NotTls),
        (alert(40), ErrorCode::TlsError, NoCommonCipher),
        (alert(70), ErrorCode::TlsError, NoCommonVersion),
        (alert(112), ErrorCode::TlsError, HandshakeFailed),
        (Vec::new(), ErrorCode::TransportError, ConnectionClosed),
    ] {
        let socket = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
        let answer = async {
            let (mut stream, _) = socket.accept().await.unwrap();
            stream.write_all(&said).await.and(stream.shutdown().await).unwrap();
            stream.read_to_end(&mut Vec::new()).await.ok()
        };
        assert_eq!(tokio::join!(post_to_port(socket.local_addr().unwrap().port()), answer).0, failed(code, detail));
    }
}

#[tokio::test]
async fn a_connection_is_refused_reset_closed_or_not_http() {
    // Bound, so that the port stays ours, but not listening.
    let deaf = TcpSocket::new_v4().unwrap();
    deaf.bind((LOOPBACK, 0).into()).unwrap();
    let refused = post_to_port(deaf.local_addr().unwrap().port()).await;
    assert_eq!(refused, failed(ErrorCode::TransportError, ConnectionRefused));

    let sender = Sender::new();
    for (answer, detail) in [
        (Answer::Reset, ConnectionReset),
        (send_and_close(""), ConnectionClosed),
        (send_and_close("HTTP/1.1 200 OK\r\nX-Cut: "), ConnectionClosed),
        (send("220 mail ready\r\n"), InvalidResponse),
        (send("HTTP/1.1 200 OK\r\nContent-Length: 1, 2\r\n\r\n"), InvalidResponse),
    ] {
        let url = sender.listener(&[answer]).await.url("/");
        assert_eq!(sender.respond(url, ReadReply::Always).await, failed(ErrorCode::TransportError, detail));
    }
}

#[tokio::test]
async fn a_name_that_does_not_exist_differs_from_a_name_server_that_fails() {
    struct Failing;

    #[async_trait]
    impl Lookup for Failing {
        async fn addresses(&self, _: &str) -> Result<Vec<IpAddr>, LookupFailed> {
            Err(LookupFailed)
        }
    }

    let url = format!("https://{HOST}/");
    let mut sender = Sender::new();
    sender.lookup.0.lock().clear();
    assert_eq!(sender.respond(url.clone(), ReadReply::Never).await, failed(ErrorCode::DnsError, UnknownHost));
    sender.outbound = Outbound::with(Default::default(), Arc::new(Failing), Some(RootCertStore::empty()));
    assert_eq!(sender.respond(url, ReadReply::Never).await, failed(ErrorCode::DnsError, ErrorDetail::LookupFailed));
}

#[tokio::test]
async fn a_timeout_says_what_was_waited_for() {
    let socket = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
    let stay_silent = async {
        let (mut stream, _) = socket.accept().await.unwrap();
        stream.read_u8().await.unwrap();
        tokio::time::pause();
        stream
    };
    let (response, _stream) = tokio::join!(post_to_port(socket.local_addr().unwrap().port()), stay_silent);
    assert_eq!(response, failed(ErrorCode::Timeout, HandshakeTimeout));
    tokio::time::resume();

    let sender = Sender::new();
    let listener = sender.listener(&[send("")]).await;
    let pause = async {
        listener.answered.notified().await;
        tokio::time::pause();
    };
    let (response, ()) = tokio::join!(sender.respond(listener.url("/"), ReadReply::Never), pause);
    assert_eq!(response, failed(ErrorCode::Timeout, ResponseTimeout));
}
