//! The detail of an attempt that got no answer in plain words, with what to do about it.

use watchpost_domain::attempt::{ErrorCode, ErrorDetail};

use super::explain::{Explanation, explain};

pub fn explain_detail(detail: ErrorDetail) -> Explanation {
    let (title, meaning, remedy) = match detail {
        ErrorDetail::ResponseTimeout => return explain(ErrorCode::Timeout, None),
        ErrorDetail::UnknownHost => (
            "Host not found",
            "The host name in the URL does not exist, or has no address.",
            "Check its spelling, and that it has a public A or AAAA record.",
        ),
        ErrorDetail::LookupFailed => (
            "Name lookup failed",
            "The name servers of your domain did not answer, or answered with an error.",
            "Check that they are running, and that the domain's DNSSEC records are valid.",
        ),
        ErrorDetail::ConnectionRefused => (
            "Connection refused",
            "Your server's machine was reached, but nothing accepts connections on that port.",
            "Check that the server is running and listens on its public address.",
        ),
        ErrorDetail::HostUnreachable => (
            "Host unreachable",
            "There is no route to the address that the host name points to.",
            "Check that its A and AAAA records are current, and that the machine is on.",
        ),
        ErrorDetail::ConnectionReset => (
            "Connection reset",
            "Your server, or something in front of it, broke the connection before it answered.",
            "Look for a crash or a restart in its log, and for a firewall that cuts requests off.",
        ),
        ErrorDetail::ConnectionClosed => (
            "Connection closed",
            "Your server closed the connection without a whole answer.",
            "Look in its log, and its proxy's, for a crash or a time limit at the time of the attempt.",
        ),
        ErrorDetail::InvalidResponse => (
            "Not an HTTP answer",
            "What your server sent back was not a valid HTTP/1.1 response.",
            "Check that the URL leads to a web server, and that it sends one Content-Length.",
        ),
        ErrorDetail::ConnectTimeout => (
            "Could not connect",
            "Nothing answered our attempt to connect within 15 seconds.",
            "A firewall is the usual cause. Let our requests through, and check the host's address.",
        ),
        ErrorDetail::HandshakeTimeout => (
            "TLS timed out",
            "Your server took the connection, but did not finish the TLS handshake within 15 seconds.",
            "Check that it is not overloaded, and that it speaks HTTPS on this port.",
        ),
        ErrorDetail::CertificateExpired => (
            "Certificate expired",
            "Your server's TLS certificate, or one in its chain, is past its end date.",
            "Renew it, and reload the server so that it serves the new one.",
        ),
        ErrorDetail::CertificateNotYetValid => (
            "Certificate not valid yet",
            "Your server's TLS certificate has a start date in the future.",
            "Check the clock of whatever issued it, and issue it again.",
        ),
        ErrorDetail::CertificateUntrusted => (
            "Certificate not trusted",
            "Your server's TLS certificate is self-signed, is from a private authority, or came without its chain.",
            "Use one from a public authority, and serve the full chain: a browser may fill in a missing part, but we do not.",
        ),
        ErrorDetail::CertificateWrongName => (
            "Certificate for another name",
            "Your server's TLS certificate does not name the host in the endpoint's URL.",
            "Add this host to the certificate's alternative names, or use a host that it names.",
        ),
        ErrorDetail::CertificateInvalid => (
            "Certificate not usable",
            "Your server's TLS certificate is malformed, too weak, or not meant for a server.",
            "Issue a new server certificate, with SHA-256 and an ECDSA key or an RSA key of 2048 bits or more.",
        ),
        ErrorDetail::NoCommonCipher => (
            "No cipher in common",
            "Your server accepted none of the TLS ciphers that we offer.",
            "Enable TLS 1.3, or ECDHE with AES-GCM in TLS 1.2. Check too that it has a certificate for this host and asks us for none.",
        ),
        ErrorDetail::NoCommonVersion => {
            ("TLS version too old", "Your server speaks neither TLS 1.2 nor TLS 1.3.", "Enable one of them.")
        }
        ErrorDetail::NotTls => (
            "Not HTTPS",
            "Your server answered without TLS, probably in plain HTTP.",
            "Turn TLS on for this port, or forward the port to the one that has it.",
        ),
        ErrorDetail::ClientCertificateRequired => (
            "Client certificate required",
            "Your server asks for a TLS client certificate, and we send none.",
            "Turn that off for this host, and verify each request's signature instead.",
        ),
        ErrorDetail::HandshakeFailed => (
            "TLS handshake failed",
            "Your server broke off the TLS handshake.",
            "Check that it has a certificate for this host name. Its log should say more.",
        ),
    };
    Explanation { title, meaning, remedy }
}
