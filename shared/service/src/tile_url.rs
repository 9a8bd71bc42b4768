//! Where browsers get the background of the dashboard's maps.

use std::str::FromStr;

/// Like `https://tiles.example.com/{z}/{x}/{y}.png#© Example`. What follows `#` is the credit that the map shows.
#[derive(Clone, Debug)]
pub struct TileUrl {
    pub template: String,
    /// Scheme, host and port, of characters that are safe in a content security policy.
    pub origin: String,
    pub credit: Option<String>,
}

impl FromStr for TileUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give a URL like https://tiles.example.com/{z}/{x}/{y}.png, with one fixed host";
        let (template, credit) = text.trim().split_once('#').unwrap_or((text.trim(), ""));
        let (scheme, rest) = template.split_once("://").ok_or(FORM)?;
        let (host, path) = rest.split_once('/').ok_or(FORM)?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-:".contains(&byte);
        let has_every_part = ["{z}", "{x}", "{y}"].iter().all(|part| path.contains(part));
        if !matches!(scheme, "https" | "http") || host.is_empty() || !host.bytes().all(is_plain) || !has_every_part {
            return Err(FORM);
        }
        let credit = Some(credit.trim().to_owned()).filter(|credit| !credit.is_empty());
        Ok(Self { template: template.to_owned(), origin: format!("{scheme}://{host}"), credit })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_names_one_origin_and_every_part_of_a_tile() {
        let url: TileUrl = "https://tiles.example:8443/{z}/{x}/{y}.png?key=1#© Example".parse().unwrap();
        assert_eq!(url.origin, "https://tiles.example:8443");
        assert_eq!(url.template, "https://tiles.example:8443/{z}/{x}/{y}.png?key=1");
        assert_eq!(url.credit.as_deref(), Some("© Example"));
        for host in ["https://{s}.example", "https://*", "https://a; script-src b", "ftp://a", "https://", "a"] {
            assert!(format!("{host}/{{z}}/{{x}}/{{y}}").parse::<TileUrl>().is_err(), "{host}");
        }
        assert!("https://tiles.example/{z}/{x}.png".parse::<TileUrl>().is_err());
    }
}
