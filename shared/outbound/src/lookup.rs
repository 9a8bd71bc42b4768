//! Looking up receivers' names. The C library would hold a thread for each lookup, so one customer's silent name server
//! could use up the threads that everyone's lookups need.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::proto::op::Query;
use hickory_resolver::proto::rr::{Name, RecordType};
use hickory_resolver::{Hosts, TokioResolver};
use tokio::time::timeout;

/// Within an attempt's deadline, so that a name that gets no answer is a `dns_error` and not a `timeout`.
const LONGEST_LOOKUP: Duration = Duration::from_secs(10);
/// For one question, which is asked twice. If only one address family is answered, the lookup still ends in time.
const LONGEST_QUESTION: Duration = Duration::from_secs(4);
/// Whoever has just mended a name should not have to wait out its old lifetime.
const LONGEST_CACHING: Duration = Duration::from_secs(30);

/// The name servers gave no answer, or an error.
#[derive(Debug)]
pub struct LookupFailed;

#[async_trait]
pub trait Lookup: Send + Sync {
    /// None if there is no such name, or it has no address.
    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, LookupFailed>;
}

/// By `/etc/hosts` and `/etc/resolv.conf`, which it reads on first use.
#[derive(Default)]
pub struct SystemLookup(OnceLock<Sources>);

struct Sources {
    hosts: Hosts,
    resolver: Option<TokioResolver>,
}

impl Sources {
    fn of_system() -> Self {
        let mut builder = TokioResolver::builder_tokio().unwrap_or_else(|error| {
            tracing::warn!(%error, "/etc/resolv.conf names no name server, so this machine's own is asked");
            let local = NameServerConfig::udp_and_tcp(Ipv4Addr::LOCALHOST.into());
            TokioResolver::builder_with_config(ResolverConfig::from_name_servers(vec![local]), Default::default())
        });
        let options = builder.options_mut();
        options.ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
        options.timeout = options.timeout.min(LONGEST_QUESTION);
        options.attempts = 1;
        options.positive_max_ttl = Some(LONGEST_CACHING);
        options.negative_max_ttl = Some(Duration::ZERO);
        // It would still ask the name server for the family that the file does not list.
        options.use_hosts_file = ResolveHosts::Never;
        let resolver = builder.build().inspect_err(|error| tracing::error!(%error, "cannot look names up")).ok();
        Self { hosts: Hosts::from_system().unwrap_or_default(), resolver }
    }

    fn in_hosts_file(&self, name: &Name) -> Vec<IpAddr> {
        let listed = |family| self.hosts.lookup_static_host(&Query::query(name.clone(), family));
        let found: Vec<_> = [RecordType::A, RecordType::AAAA].into_iter().filter_map(listed).collect();
        found.iter().flat_map(|lookup| lookup.answers()).filter_map(|record| record.data.ip_addr()).collect()
    }
}

#[async_trait]
impl Lookup for SystemLookup {
    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, LookupFailed> {
        // RFC 6761: such a name never resolves, though a search domain with a wildcard would make it.
        if host.trim_end_matches('.').rsplit('.').next() == Some("invalid") {
            return Ok(Vec::new());
        }
        let Ok(name) = Name::from_ascii(host) else { return Ok(Vec::new()) };
        let sources = self.0.get_or_init(Sources::of_system);
        let listed = sources.in_hosts_file(&name);
        if !listed.is_empty() {
            return Ok(listed);
        }
        let resolver = sources.resolver.as_ref().ok_or(LookupFailed)?;
        match timeout(LONGEST_LOOKUP, resolver.lookup_ip(name)).await {
            Ok(Ok(found)) => Ok(found.iter().collect()),
            Ok(Err(error)) if error.is_no_records_found() => Ok(Vec::new()),
            _ => Err(LookupFailed),
        }
    }
}
