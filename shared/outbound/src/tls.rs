//! What receivers' certificates are checked against.

use std::sync::{Arc, OnceLock};

use rustls::client::Resumption;
use rustls::crypto::aws_lc_rs::kx_group::{SECP256R1, SECP384R1, X25519, X25519MLKEM768};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::{ClientConfig, RootCertStore};
use rustls_native_certs::ErrorKind;
use tokio_rustls::TlsConnector;

const CERT_FILE: &str = "SSL_CERT_FILE";

/// rustls keeps eight for each host, so this lets 4,096 hosts skip the certificate on a new connection.
const RESUMABLE_SESSIONS: usize = 8 * 4096;

/// The one provider of the whole workspace.
pub fn tls_provider() -> CryptoProvider {
    // The first offer also holds an X25519 share, so nearly every receiver can answer it without a second round trip.
    // By default P-384 would come next, which is by far the slowest.
    let kx_groups = vec![X25519MLKEM768, X25519, SECP256R1, SECP384R1];
    CryptoProvider { kx_groups, ..aws_lc_rs::default_provider() }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RootsError {
    #[error(
        "found no root certificates to check receivers against; install the package ca-certificates, \
         or set SSL_CERT_FILE to a PEM file of them"
    )]
    NoneFound,
    #[error(
        "cannot read root certificates from SSL_CERT_FILE ({path}): {cause}; set it to a PEM file of them, \
         or unset it to use the system's"
    )]
    BadFile { path: String, cause: String },
}

/// The system's roots are read on first use, since that would slow the cold start of every function that never sends.
pub struct Tls(OnceLock<Trust>);

struct Trust {
    connector: TlsConnector,
    fault: Option<RootsError>,
}

impl Tls {
    /// `None` stands for the system's roots.
    pub fn new(roots: Option<RootCertStore>) -> Self {
        Self(roots.map_or_else(OnceLock::new, |roots| Trust::of(roots).into()))
    }

    pub fn connector(&self) -> &TlsConnector {
        &self.0.get_or_init(Trust::of_system).connector
    }

    pub fn fault(&self) -> Option<&RootsError> {
        self.0.get_or_init(Trust::of_system).fault.as_ref()
    }
}

impl Trust {
    fn of(roots: RootCertStore) -> Self {
        let fault = roots.is_empty().then_some(RootsError::NoneFound);
        let mut config = ClientConfig::builder_with_provider(tls_provider().into())
            .with_safe_default_protocol_versions()
            .expect("the provider supports the default versions")
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.resumption = Resumption::in_memory_sessions(RESUMABLE_SESSIONS);
        Self { connector: Arc::new(config).into(), fault }
    }

    fn of_system() -> Self {
        let found = rustls_native_certs::load_native_certs();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(found.certs);
        let trust = Self::of(roots);
        let Some(file) = std::env::var_os(CERT_FILE) else { return trust };
        // It counts even when `SSL_CERT_DIR` gave other roots, since the operator meant this file's to be trusted.
        let unreadable = found.errors.iter().find_map(|error| match &error.kind {
            ErrorKind::Io { inner, path } if *path == file => Some(inner.to_string()),
            _ => None,
        });
        let cause = unreadable.or(trust.fault.map(|_| "it holds no certificate in PEM".to_owned()));
        Self { fault: cause.map(|cause| RootsError::BadFile { path: file.display().to_string(), cause }), ..trust }
    }
}
