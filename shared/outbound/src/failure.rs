//! Why an attempt got no answer. Only fixed words leave here, since an error's message may hold the receiver's text.

use std::error::Error;
use std::io::{self, ErrorKind};

use rustls::{AlertDescription, CertificateError, InvalidMessage, PeerIncompatible};
use watchpost_domain::attempt::{ErrorCode, ErrorDetail, Reply};
use watchpost_store::ports::Response;

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub code: ErrorCode,
    pub detail: Option<ErrorDetail>,
}

impl From<ErrorCode> for Failure {
    fn from(code: ErrorCode) -> Self {
        Self { code, detail: None }
    }
}

impl From<Failure> for Response {
    fn from(Failure { code, detail }: Failure) -> Self {
        Self { reply: Reply::Failed(code), detail, body: None }
    }
}

impl Failure {
    pub fn new(code: ErrorCode, detail: ErrorDetail) -> Self {
        Self { code, detail: Some(detail) }
    }

    pub fn of(error: &(dyn Error + 'static)) -> Self {
        if let Some(tls) = cause(error) {
            return Self::new(ErrorCode::TlsError, of_tls(tls));
        }
        let detail = cause(error).and_then(of_io).or_else(|| cause(error).and_then(of_http));
        Self { code: ErrorCode::TransportError, detail }
    }
}

/// The first error of this type in the chain.
fn cause<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    // `io::Error::source` skips the error that it wraps, which is where rustls puts its own.
    let mut causes = std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &dyn Error),
        None => (*error).source(),
    });
    causes.find_map(|cause| cause.downcast_ref())
}

fn of_io(error: &io::Error) -> Option<ErrorDetail> {
    match error.kind() {
        ErrorKind::ConnectionRefused => Some(ErrorDetail::ConnectionRefused),
        ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable => Some(ErrorDetail::HostUnreachable),
        ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::BrokenPipe => {
            Some(ErrorDetail::ConnectionReset)
        }
        ErrorKind::UnexpectedEof => Some(ErrorDetail::ConnectionClosed),
        ErrorKind::InvalidData => Some(ErrorDetail::InvalidResponse),
        _ => None,
    }
}

fn of_http(error: &hyper::Error) -> Option<ErrorDetail> {
    if error.is_parse() {
        return Some(ErrorDetail::InvalidResponse);
    }
    (error.is_incomplete_message() || error.is_canceled() || error.is_closed()).then_some(ErrorDetail::ConnectionClosed)
}

fn of_tls(error: &rustls::Error) -> ErrorDetail {
    use rustls::Error::{
        AlertReceived, InvalidCertificate, InvalidMessage as Malformed, PeerIncompatible as Incompatible,
    };
    match error {
        InvalidCertificate(error) => of_certificate(error),
        Malformed(InvalidMessage::InvalidContentType | InvalidMessage::UnknownProtocolVersion) => ErrorDetail::NotTls,
        AlertReceived(AlertDescription::ProtocolVersion)
        | Incompatible(PeerIncompatible::ServerDoesNotSupportTls12Or13) => ErrorDetail::NoCommonVersion,
        // A server has no alert of its own for this, and sends the general one.
        AlertReceived(AlertDescription::HandshakeFailure | AlertDescription::InsufficientSecurity)
        | Incompatible(_) => ErrorDetail::NoCommonCipher,
        AlertReceived(AlertDescription::CertificateRequired | AlertDescription::BadCertificate) => {
            ErrorDetail::ClientCertificateRequired
        }
        _ => ErrorDetail::HandshakeFailed,
    }
}

fn of_certificate(error: &CertificateError) -> ErrorDetail {
    use CertificateError::*;
    match error {
        Expired | ExpiredContext { .. } => ErrorDetail::CertificateExpired,
        NotValidYet | NotValidYetContext { .. } => ErrorDetail::CertificateNotYetValid,
        NotValidForName | NotValidForNameContext { .. } => ErrorDetail::CertificateWrongName,
        UnknownIssuer | BadSignature => ErrorDetail::CertificateUntrusted,
        // A self-signed one, as `openssl req -x509` makes it.
        Other(other) if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) => {
            ErrorDetail::CertificateUntrusted
        }
        _ => ErrorDetail::CertificateInvalid,
    }
}
