//! The detail of an attempt that got no answer in plain words, with what to do about it.

use watchpost_domain::attempt::{ErrorCode, ErrorDetail};

use super::explain::{Explanation, explain};

pub fn explain_detail(detail: ErrorDetail) -> Explanation {
    let (title, meaning, remedy) = match detail {
        ErrorDetail::ResponseTimeout => return explain(ErrorCode::Timeout, None),
        ErrorDetail::UnknownHost => {
            (t!("explain-unknown-host"), t!("explain-unknown-host-meaning"), t!("explain-unknown-host-remedy"))
        }
        ErrorDetail::LookupFailed => (t!("explain-lookup"), t!("explain-lookup-meaning"), t!("explain-lookup-remedy")),
        ErrorDetail::ConnectionRefused => {
            (t!("explain-refused"), t!("explain-refused-meaning"), t!("explain-refused-remedy"))
        }
        ErrorDetail::HostUnreachable => {
            (t!("explain-unreachable"), t!("explain-unreachable-meaning"), t!("explain-unreachable-remedy"))
        }
        ErrorDetail::ConnectionReset => (t!("explain-reset"), t!("explain-reset-meaning"), t!("explain-reset-remedy")),
        ErrorDetail::ConnectionClosed => {
            (t!("explain-closed"), t!("explain-closed-meaning"), t!("explain-closed-remedy"))
        }
        ErrorDetail::InvalidResponse => {
            (t!("explain-not-http"), t!("explain-not-http-meaning"), t!("explain-not-http-remedy"))
        }
        ErrorDetail::ConnectTimeout => {
            (t!("explain-connect-timeout"), t!("explain-connect-timeout-meaning"), t!("explain-connect-timeout-remedy"))
        }
        ErrorDetail::HandshakeTimeout => (
            t!("explain-handshake-timeout"),
            t!("explain-handshake-timeout-meaning"),
            t!("explain-handshake-timeout-remedy"),
        ),
        ErrorDetail::CertificateExpired => {
            (t!("explain-expired"), t!("explain-expired-meaning"), t!("explain-expired-remedy"))
        }
        ErrorDetail::CertificateNotYetValid => {
            (t!("explain-not-yet-valid"), t!("explain-not-yet-valid-meaning"), t!("explain-not-yet-valid-remedy"))
        }
        ErrorDetail::CertificateUntrusted => {
            (t!("explain-untrusted"), t!("explain-untrusted-meaning"), t!("explain-untrusted-remedy"))
        }
        ErrorDetail::CertificateWrongName => {
            (t!("explain-wrong-name"), t!("explain-wrong-name-meaning"), t!("explain-wrong-name-remedy"))
        }
        ErrorDetail::CertificateInvalid => {
            (t!("explain-unusable"), t!("explain-unusable-meaning"), t!("explain-unusable-remedy"))
        }
        ErrorDetail::NoCommonCipher => {
            (t!("explain-no-cipher"), t!("explain-no-cipher-meaning"), t!("explain-no-cipher-remedy"))
        }
        ErrorDetail::NoCommonVersion => {
            (t!("explain-old-tls"), t!("explain-old-tls-meaning"), t!("explain-old-tls-remedy"))
        }
        ErrorDetail::NotTls => (t!("explain-not-tls"), t!("explain-not-tls-meaning"), t!("explain-not-tls-remedy")),
        ErrorDetail::ClientCertificateRequired => (
            t!("explain-client-certificate"),
            t!("explain-client-certificate-meaning"),
            t!("explain-client-certificate-remedy"),
        ),
        ErrorDetail::HandshakeFailed => {
            (t!("explain-handshake"), t!("explain-handshake-meaning"), t!("explain-handshake-remedy"))
        }
    };
    Explanation { title, meaning, remedy }
}
