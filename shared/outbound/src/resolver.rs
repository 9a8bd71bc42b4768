//! Name lookups for each new connection. Only addresses that passed the guard reach the connector.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use async_trait::async_trait;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::guard::Guard;

#[async_trait]
pub trait Lookup: Send + Sync {
    /// None if the lookup fails.
    async fn addresses(&self, host: &str) -> Vec<IpAddr>;
}

pub struct SystemLookup;

#[async_trait]
impl Lookup for SystemLookup {
    async fn addresses(&self, host: &str) -> Vec<IpAddr> {
        // RFC 6761: such a name never resolves, though a search domain with a wildcard would make it.
        if host.trim_end_matches('.').rsplit('.').next() == Some("invalid") {
            return Vec::new();
        }
        tokio::net::lookup_host((host, 0)).await.into_iter().flatten().map(|address| address.ip()).collect()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(pub ErrorCode);

#[derive(Clone)]
pub struct GuardedResolver {
    pub guard: Guard,
    pub lookup: Arc<dyn Lookup>,
    /// Whether its client dials only HTTPS on port 443.
    pub standard: bool,
}

impl GuardedResolver {
    pub async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, ErrorCode> {
        let addresses = self.lookup.addresses(host).await;
        if addresses.is_empty() {
            return Err(ErrorCode::DnsError);
        }
        if !addresses.iter().all(|address| self.guard.permits(*address, self.standard)) {
            return Err(ErrorCode::BlockedDestination);
        }
        Ok(addresses)
    }
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let addresses = resolver.addresses(name.as_str()).await.map_err(Refused)?;
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
