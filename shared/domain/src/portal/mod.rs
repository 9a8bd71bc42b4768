//! How the dashboard passes as the operator's own, and who has come to it.

mod colour;
mod logo;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::colour::Colour;
pub use self::logo::Logo;
use crate::Invalid;
use crate::language::Language;
use crate::limits::MAX_URL_BYTES;

/// The setting `portal`, as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Portal {
    pub name: Option<String>,
    /// Changes with the logo. That has a row of its own, since every process keeps reading the settings.
    pub logo_digest: Option<String>,
    pub accent: Option<Colour>,
    pub frame_ancestors: Vec<String>,
    pub language: Language,
}

/// What a link or a session knows of the person who holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Visitor {
    /// How many times the workspace's sign-ins had been ended when it began. The next time ends it.
    pub generation: u64,
    /// The hash of the link that began the session.
    pub link: Option<[u8; 32]>,
    /// What the operator calls the person.
    pub user: Option<String>,
    pub return_url: Option<String>,
    pub language: Option<Language>,
    pub time_zone: Option<String>,
    pub look: Look,
}

/// What a link's query asks for, by the options of Svix's application portal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub theme: Option<Theme>,
    pub light_accent: Option<Colour>,
    pub dark_accent: Option<Colour>,
    pub icon_url: Option<String>,
    pub font: Option<String>,
    pub hides_navigation: bool,
    pub has_no_gutters: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
    System,
}

/// An IANA name, in any case.
pub fn time_zone(name: &str) -> Result<TimeZone, Invalid> {
    let known = TimeZone::get(name.trim()).ok().filter(|zone| !zone.is_unknown());
    known.ok_or_else(|| Invalid::request("give the name of a time zone, like Europe/Warsaw"))
}

/// An address that a page may link to.
pub fn web_url(text: &str) -> Result<Url, Invalid> {
    let is_for_pages = |url: &Url| {
        matches!(url.scheme(), "https" | "http")
            && url.username().is_empty()
            && url.password().is_none()
            && url.as_str().len() <= MAX_URL_BYTES
    };
    let remedy = "give a whole URL, like https://app.example.com/settings, of at most 2,048 bytes and with no password";
    Url::parse(text).ok().filter(is_for_pages).ok_or_else(|| Invalid::request(remedy))
}

/// The origin of a URL, if a content security policy can name it.
pub fn policy_origin(url: &Url) -> Option<String> {
    let host = url.host_str()?;
    let labels = host.strip_prefix("*.").unwrap_or(host);
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    labels.split('.').all(is_label).then(|| url.origin().ascii_serialization())
}

/// An origin that may frame the dashboard. `https://*.example.com` stands for every subdomain.
pub fn frame_ancestor(text: &str) -> Result<String, Invalid> {
    let is_bare = |url: &Url| url.path() == "/" && url.query().is_none() && url.fragment().is_none();
    web_url(text).ok().filter(is_bare).as_ref().and_then(policy_origin).ok_or_else(|| {
        let given = crate::text::quoted(text);
        Invalid::request(format!("{given} is not an origin; give one like https://app.example.com, with no path"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_read_as_people_paste_it() {
        for (typed, origin) in [
            (" HTTPS://App.Example.com:443/ ", "https://app.example.com"),
            ("http://localhost:3000", "http://localhost:3000"),
            ("https://*.example.com", "https://*.example.com"),
            ("https://żółw.example", "https://xn--w-uga1v8h.example"),
        ] {
            assert_eq!(frame_ancestor(typed).as_deref(), Ok(origin));
        }
    }

    #[test]
    fn an_origin_can_neither_open_the_frame_to_all_nor_add_to_the_policy() {
        let hosts =
            ["*", "a.example/settings", "a.example;script-src", "a.example b.example", "a,b", "a.*.example", "u@a"];
        for text in
            hosts.map(|host| format!("https://{host}")).iter().map(String::as_str).chain(["*", "a.example", "'self'"])
        {
            assert!(frame_ancestor(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_link_back_runs_no_script() {
        assert!(web_url("https://app.example.com/a?b#c").is_ok());
        for text in ["javascript:alert(1)", "data:text/html,a", "//a.example", "/settings"] {
            assert!(web_url(text).is_err(), "{text}");
        }
    }
}
