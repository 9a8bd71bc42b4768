//! The names of sources, versions and products, as they are stored.

use watchpost_domain::{Invalid, text};

pub fn check_names<'a>(source: &'a str, version: &'a str) -> Result<(&'a str, &'a str), Invalid> {
    Ok((text::name("the source's id", source)?, text::name("the version", version)?))
}

pub fn product_id(text: &str) -> Result<String, Invalid> {
    text::line("canonical_product_id", &text::composed(text), 250).map(str::to_owned)
}
