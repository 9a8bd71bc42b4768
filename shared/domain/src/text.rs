//! Checks for the short texts that people type.

use crate::Invalid;
use crate::limits::{MAX_NAME_CHARACTERS, MAX_TAG_CHARACTERS, MAX_TAGS};

pub const MAX_DESCRIPTION_CHARACTERS: usize = 1000;

/// Trims it, and refuses it if it is then empty, too long or holds control characters.
pub fn line<'a>(field: &str, text: &'a str, most_characters: usize) -> Result<&'a str, Invalid> {
    let text = text.trim();
    if text.is_empty() || text.chars().count() > most_characters || text.chars().any(char::is_control) {
        return Err(Invalid::field(field, format!("give 1 to {most_characters} characters, on one line")));
    }
    Ok(text)
}

/// A name or a label for people, on one line. A blank one is none.
pub fn optional_line(field: &str, text: Option<&str>) -> Result<Option<String>, Invalid> {
    text.filter(|text| !text.trim().is_empty())
        .map(|text| line(field, text, MAX_NAME_CHARACTERS).map(str::to_owned))
        .transpose()
}

/// Copied from a log or a sentence, an id or a tag brings its quotes or its full stop.
pub fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// One of our ids, which are in lower case.
pub fn pasted_id(text: &str) -> String {
    unquoted(text).to_lowercase()
}

/// What a publisher marks an event with, as it is filed and searched for. Composing can change its length.
pub fn tag(field: &str, text: &str) -> Result<String, Invalid> {
    line(field, &composed(text), MAX_TAG_CHARACTERS).map(str::to_owned)
}

/// An event's tags, each once.
pub fn tags(given: &[String]) -> Result<Vec<String>, Invalid> {
    if given.len() > MAX_TAGS {
        return Err(Invalid::field("tags", format!("give at most {MAX_TAGS}")));
    }
    let mut tags = Vec::new();
    for text in given {
        let tag = tag("tags", text)?;
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    Ok(tags)
}

/// Free text, which may be empty or span lines.
pub fn description(text: Option<String>) -> Result<Option<String>, Invalid> {
    match text {
        Some(text) if text.chars().count() > MAX_DESCRIPTION_CHARACTERS => {
            Err(Invalid::field("description", format!("give at most {MAX_DESCRIPTION_CHARACTERS} characters")))
        }
        text => Ok(text),
    }
}

/// A name that the operator chooses and that stands in a URL's path.
pub fn name<'a>(field: &str, text: &'a str) -> Result<&'a str, Invalid> {
    let text = text.trim();
    let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:@+|".contains(&byte));
    if !plain || text.len() > 128 || text.bytes().all(|byte| byte == b'.') {
        return Err(Invalid::field(field, "give 1 to 128 ASCII letters, digits or any of . _ - : @ + |"));
    }
    Ok(text)
}

/// One bare address, with nothing that could add a recipient or a header to a mail.
pub fn email<'a>(field: &str, text: &'a str) -> Result<&'a str, Invalid> {
    let text = text.trim();
    let part = |part: &str| {
        !part.is_empty() && !part.chars().any(|c| c.is_control() || c.is_whitespace() || "@<>,;:\"()[]\\".contains(c))
    };
    match text.split_once('@') {
        Some((user, host)) if text.len() <= 254 && part(user) && part(host) && host.split('.').all(part) => Ok(text),
        _ => Err(Invalid::field(field, "give one address, like name@example.com")),
    }
}

/// In Unicode's composed form, for text that is compared: `ż` may be typed as one code point or as two.
pub fn composed(text: &str) -> String {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(text).into_owned()
}

/// Without case or diacritics, for a search.
pub fn folded(text: &str) -> String {
    deunicode::deunicode_with_tofu(text, " ").to_ascii_lowercase()
}

/// At most this many characters, the last of them an ellipsis if the text was longer.
pub fn abridged(text: &str, most_characters: usize) -> String {
    match text.chars().nth(most_characters) {
        None => text.to_owned(),
        Some(_) => text.chars().take(most_characters - 1).chain(['…']).collect(),
    }
}

/// The start of a user's text, quoted for an error message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(80).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_cannot_carry_a_header_or_a_second_recipient() {
        assert_eq!(email("email", " a.b+c@example.com\n"), Ok("a.b+c@example.com"));
        for bad in ["a@b.c\r\nBcc: x@y.z", "a@b.c,d@e.f", "A <a@b.c>", "a@", "@b", "a@b..c", "nobody"] {
            assert!(email("email", bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_tag_is_measured_as_it_is_stored() {
        // The first grows to two characters when it is composed, and the second shrinks to one.
        assert!(tag("tag", &"\u{958}".repeat(MAX_TAG_CHARACTERS)).is_err());
        assert_eq!(tag("tag", &"z\u{307}".repeat(MAX_TAG_CHARACTERS)), Ok("ż".repeat(MAX_TAG_CHARACTERS)));
    }

    #[test]
    fn a_name_cannot_leave_its_path_segment_or_key() {
        for bad in ["", "..", "a/b", "a#b", "a b"] {
            assert!(name("id", bad).is_err(), "{bad}");
        }
    }
}
