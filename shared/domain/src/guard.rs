//! Which URLs and addresses may be receivers. Registration and the connector both ask here.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use percent_encoding::percent_decode_str;
use url::{Host, Position, Url};

use crate::Invalid;
use crate::limits::MAX_URL_BYTES;

const fn v4(a: u8, b: u8, c: u8, length: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), length)
}

const fn v6(a: u16, b: u16, length: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), length)
}

const RESERVED_V4: [Ipv4Net; 15] = [
    v4(0, 0, 0, 8),
    v4(10, 0, 0, 8),
    v4(100, 64, 0, 10),
    v4(127, 0, 0, 8),
    v4(169, 254, 0, 16),
    v4(172, 16, 0, 12),
    v4(192, 0, 0, 24),
    v4(192, 0, 2, 24),
    v4(192, 88, 99, 24),
    v4(192, 168, 0, 16),
    v4(198, 18, 0, 15),
    v4(198, 51, 100, 24),
    v4(203, 0, 113, 24),
    v4(224, 0, 0, 4),
    v4(240, 0, 0, 4),
];
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const RESERVED_V6: [Ipv6Net; 4] = [v6(0x2001, 0, 23), v6(0x2001, 0xdb8, 32), v6(0x2002, 0, 16), v6(0x3fff, 0, 20)];
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !RESERVED_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) if NAT64.contains(&address) => is_public(Ipv4Addr::from(address.to_bits() as u32).into()),
        IpAddr::V6(address) => {
            GLOBAL_V6.contains(&address) && !RESERVED_V6.iter().any(|range| range.contains(&address))
        }
    }
}

/// A URL that is well formed for a receiver. Its addresses are checked apart, since they need a lookup.
#[derive(Clone, Debug)]
pub struct ReceiverUrl(Url);

impl ReceiverUrl {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let invalid = |why: &str| Invalid::new("invalid_url", why).at("url");
        let text = text.trim();
        if text.len() > MAX_URL_BYTES {
            return Err(invalid("give at most 2048 characters"));
        }
        // The parser would quietly drop or rewrite these, and then we would post to another URL than was given.
        if text.chars().any(|c| c.is_control() || c.is_whitespace() || c == '\\') {
            return Err(invalid("remove or percent-encode its spaces, backslashes and control characters"));
        }
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && text.contains("://"));
        let url = url.ok_or_else(|| invalid("give a whole HTTPS URL, like https://example.com/webhooks"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(invalid("remove the credentials, and send them through `headers` instead"));
        }
        if url.fragment().is_some() {
            return Err(invalid("remove the #fragment"));
        }
        if url.as_str().len() > MAX_URL_BYTES {
            return Err(invalid("give at most 2048 characters, once it is percent-encoded"));
        }
        Ok(Self(url))
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The text that it was parsed from, unless that has another path or query than will be sent.
    pub fn spelt_like(&self, typed: &str) -> String {
        let typed = typed.trim();
        let sent = &self.0[Position::BeforePath..];
        let after_scheme = typed.split_once("://").map_or(typed, |(_, rest)| rest);
        let tail = after_scheme.trim_start_matches(|c| c != '/' && c != '?');
        if sent == tail || sent.strip_prefix('/') == Some(tail) { typed.to_owned() } else { self.0.to_string() }
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The address, when the host is one and not a name.
    pub fn literal(&self) -> Option<IpAddr> {
        match self.0.host()? {
            Host::Domain(_) => None,
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.into()),
        }
    }

    /// Whether a public address may be dialled with its scheme and port.
    pub fn follows(&self, rule: UrlRule) -> bool {
        match rule {
            UrlRule::HttpsOn443 => self.0.scheme() == "https" && self.0.port().is_none(),
            UrlRule::Https => self.0.scheme() == "https",
            UrlRule::HttpOrHttps => true,
        }
    }
}

/// What a public address may be dialled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UrlRule {
    HttpsOn443,
    Https,
    HttpOrHttps,
}

/// The `user:password` of a URL, percent-encoded as it stood there.
#[derive(Clone, PartialEq, Eq)]
pub struct Credentials(pub String);

impl Credentials {
    /// Takes them out of a URL as Svix reads one: normalised, and without the fragment, which is never sent.
    pub fn split_from(text: &str) -> (String, Option<Self>) {
        let Ok(mut url) = Url::parse(text) else { return (text.to_owned(), None) };
        url.set_fragment(None);
        // Without a password, `Position::AfterPassword` takes in the `@`, or panics.
        let credentials = url[Position::BeforeUsername..Position::BeforeHost].trim_end_matches('@').to_owned();
        let address = [&url[..Position::BeforeUsername], &url[Position::BeforeHost..]].concat();
        (address, (!credentials.is_empty()).then_some(Self(credentials)))
    }

    pub fn put_into(&self, url: &str) -> String {
        url.replacen("://", &format!("://{}@", self.0), 1)
    }

    pub fn basic_authorization(&self) -> String {
        let (user, password) = self.0.split_once(':').unwrap_or((&self.0, ""));
        let plain: Vec<u8> = percent_decode_str(user).chain(*b":").chain(percent_decode_str(password)).collect();
        format!("Basic {}", BASE64_STANDARD.encode(plain))
    }
}

/// `None` unless the text is a receiver's URL.
pub fn host_of(url: &str) -> Option<String> {
    ReceiverUrl::parse(url).ok().map(|url| url.host().to_owned())
}

/// However each is spelt.
pub fn is_same_url(a: &str, b: &str) -> bool {
    matches!((ReceiverUrl::parse(a), ReceiverUrl::parse(b)), (Ok(a), Ok(b)) if a.url() == b.url())
}

/// The address rules, with the ranges that the operator has opened for any scheme and port.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    allowed: Vec<IpNet>,
}

impl Guard {
    pub fn new(allowed: Vec<IpNet>) -> Self {
        Self { allowed }
    }

    pub fn has_allowed_ranges(&self) -> bool {
        !self.allowed.is_empty()
    }

    pub fn permits(&self, address: IpAddr, follows_rule: bool) -> bool {
        follows_rule && is_public(address) || self.is_in_allowed_range(address)
    }

    pub fn is_in_allowed_range(&self, address: IpAddr) -> bool {
        self.allowed.iter().any(|range| range.contains(&address))
    }

    /// For registration. A name with no addresses passes if it follows the rule: each connection checks again.
    pub fn check(&self, receiver: &ReceiverUrl, rule: UrlRule, addresses: &[IpAddr]) -> Result<(), Invalid> {
        let follows_rule = receiver.follows(rule);
        let permitted = addresses.iter().all(|address| self.permits(*address, follows_rule));
        if !follows_rule && (addresses.is_empty() || !permitted) {
            let remedy = match rule {
                UrlRule::HttpsOn443 => "use HTTPS on port 443",
                _ => "use HTTPS; plain HTTP needs the operator's setting allow_http_receivers",
            };
            Err(Invalid::new("invalid_url", remedy).at("url"))
        } else if !permitted {
            Err(Invalid::new("unsafe_url", "its host stands for a private or reserved address; use a public one")
                .at("url"))
        } else {
            Ok(())
        }
    }
}

impl FromStr for Guard {
    type Err = ipnet::AddrParseError;

    /// Reads a comma-separated, possibly empty list of ranges.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ranges = text.split(',').map(str::trim).filter(|range| !range.is_empty());
        ranges.map(str::parse).collect::<Result<_, _>>().map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(guard: &str, url: &str, resolved: &[&str]) -> Option<&'static str> {
        let check = |receiver: ReceiverUrl| {
            let addresses: Vec<_> = resolved.iter().map(|a| a.parse().unwrap()).chain(receiver.literal()).collect();
            guard.parse::<Guard>().unwrap().check(&receiver, UrlRule::HttpsOn443, &addresses)
        };
        ReceiverUrl::parse(url).and_then(check).err().map(|invalid| invalid.code)
    }

    #[test]
    fn the_edges_of_the_reserved_ranges() {
        let private = "0.255.255.255 10.0.0.0 100.127.255.255 127.0.0.1 169.254.0.1 172.31.255.255 192.0.0.255 \
            192.0.2.1 192.88.99.1 192.168.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.0 255.255.255.255 \
            :: ::1 ::ffff:8.8.8.8 fc00::1 fe80::1 2001:1ff::1 2001:db8::1 2002::1 3fff:fff::1 64:ff9b::10.0.0.1";
        let public = "1.0.0.0 100.63.255.255 100.128.0.0 172.32.0.0 192.0.1.0 198.20.0.0 223.255.255.255 \
            2001:200::1 2003::1 3fff:1000::1 64:ff9b::8.8.8.8";
        for (addresses, expected) in [(private, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn every_spelling_of_a_private_address_is_unsafe() {
        for host in ["2130706433", "0x7f.1", "017700000001", "127.1", "[::ffff:127.0.0.1]", "①②⑦.0.0.1"] {
            assert_eq!(code("", &format!("https://{host}/"), &[]), Some("unsafe_url"), "{host}");
        }
    }

    #[test]
    fn one_private_address_among_public_ones_is_unsafe_and_none_is_fine() {
        assert_eq!(code("", "https://a.example/", &["8.8.8.8", "10.0.0.1"]), Some("unsafe_url"));
        assert_eq!(code("", " https://a.example:443/x?y ", &[]), None);
    }

    #[test]
    fn an_allowed_range_opens_only_itself() {
        assert_eq!(code("127.0.0.0/8", "http://127.0.0.1:9/", &[]), None);
        assert_eq!(code("127.0.0.0/8", "http://a.example/", &["8.8.8.8"]), Some("invalid_url"));
        assert_eq!(code("127.0.0.0/8", "http://a.example/", &[]), Some("invalid_url"));
        assert_eq!(code("127.0.0.0/8", "https://10.0.0.1/", &[]), Some("unsafe_url"));
    }

    #[test]
    fn a_looser_rule_opens_ports_and_schemes_but_no_addresses() {
        let passes = |url, address: &str| {
            let receiver = ReceiverUrl::parse(url).unwrap();
            [UrlRule::HttpsOn443, UrlRule::Https, UrlRule::HttpOrHttps]
                .map(|rule| Guard::default().check(&receiver, rule, &[address.parse().unwrap()]).is_ok())
        };
        assert_eq!(passes("https://a.example:8443/", "8.8.8.8"), [false, true, true]);
        assert_eq!(passes("http://a.example/", "8.8.8.8"), [false, false, true]);
        assert_eq!(passes("http://a.example/", "10.0.0.1"), [false; 3]);
    }

    #[test]
    fn a_user_needs_no_password_and_a_url_no_host() {
        let (url, credentials) = Credentials::split_from("https://token@a.example/");
        let credentials = credentials.unwrap();
        assert_eq!(credentials.basic_authorization(), format!("Basic {}", BASE64_STANDARD.encode("token:")));
        assert_eq!(credentials.put_into(&url), "https://token@a.example/");
        assert!(Credentials::split_from("a://").1.is_none());
    }

    #[test]
    fn credentials_leave_a_url_and_come_back() {
        let (url, credentials) = Credentials::split_from("https://al%40addin:open sesame@A.example?x=1#top");
        let credentials = credentials.unwrap();
        assert_eq!(url, "https://a.example/?x=1");
        assert_eq!(credentials.put_into(&url), "https://al%40addin:open%20sesame@a.example/?x=1");
        assert_eq!(credentials.basic_authorization(), "Basic YWxAYWRkaW46b3BlbiBzZXNhbWU=");
    }

    #[test]
    fn malformed_urls_are_invalid() {
        for url in ["", "a.example", "ftp://a.example/", "https://u@a.example/", "https://a.example/#", "https://a/\nb"]
        {
            assert_eq!(code("", url, &[]), Some("invalid_url"), "{url}");
        }
    }
}
