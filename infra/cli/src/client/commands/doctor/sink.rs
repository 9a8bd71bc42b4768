//! The sink's address, and what its answers mean.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use reqwest::Url;

pub const ACKNOWLEDGED: u16 = 204;
pub const SIGNATURE_MISMATCH: u16 = 409;
pub const PLANNED_FAILURE: u16 = 503;

pub struct Sink(Url);

impl Sink {
    /// `base` is where the deployment reaches itself.
    pub fn at(mut base: Url) -> Self {
        base.set_path(&format!("{}/v1/doctor/sink", base.path().trim_end_matches('/')));
        base.set_query(None);
        base.set_fragment(None);
        // It fails only for a URL with no host.
        let _ = base.set_username("");
        Self(base)
    }

    pub fn url(&self, fail_first: bool) -> String {
        format!("{self}?fail_first={fail_first}")
    }

    /// What makes the guard let it through.
    pub fn how_to_allow(&self) -> String {
        let host = self.0.host_str().unwrap_or_default();
        let range = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => IpNet::from(address).to_string(),
            Err(_) => format!("for each address of {host}"),
        };
        format!("give a public HTTPS address as --sink-url or, outside production, serve with --allow-receiver {range}")
    }
}

impl fmt::Display for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
