//! Svix's rules for names and texts. They trim nothing, since callers compare what comes back with what they sent.

use super::{HasSvixId, SvixId};
use crate::Invalid;

const MAX_NAME_BYTES: usize = 256;
const MAX_CHANNELS: usize = 10;
const MAX_TEXT_BYTES: usize = 16 * 1024;

fn is_name(text: &str, punctuation: &[u8]) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

/// Of an event type or a feature flag.
pub fn check_name<'a>(field: &str, text: &'a str) -> Result<&'a str, Invalid> {
    if !is_name(text, b"._-") {
        return Err(Invalid::field(field, "give 1 to 256 ASCII letters, digits or any of . _ -"));
    }
    Ok(text)
}

/// The caller's own name for something whose ids are `Id`s. Both stand in the same place of a path.
pub fn check_uid<Id: HasSvixId>(field: &str, uid: Option<&str>) -> Result<Option<String>, Invalid> {
    let Some(uid) = uid else { return Ok(None) };
    if check_name(field, uid)?.starts_with(Id::SVIX_PREFIX) {
        return Err(Invalid::field(field, format!("it must not start with {}, as ids do", Id::SVIX_PREFIX)));
    }
    Ok(Some(uid.to_owned()))
}

/// The id that something had on the Svix server that it is copied from.
pub fn check_imported_id<Id: HasSvixId>(id: Option<&str>) -> Result<Option<String>, Invalid> {
    if id.is_some_and(|id| SvixId::parse(Id::SVIX_PREFIX, id).is_none()) {
        return Err(Invalid::field("importedId", format!("give {} and 27 letters or digits", Id::SVIX_PREFIX)));
    }
    Ok(id.map(str::to_owned))
}

pub fn check_channel<'a>(field: &str, text: &'a str) -> Result<&'a str, Invalid> {
    if !is_name(text, b"._-:+") {
        return Err(Invalid::field(field, "a channel has 1 to 256 ASCII letters, digits or any of . _ - : +"));
    }
    Ok(text)
}

/// Returns them sorted and without repeats. `None` gives none.
pub fn check_channels(given: Option<&[String]>) -> Result<Vec<String>, Invalid> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let mut channels = given.to_vec();
    channels.sort();
    channels.dedup();
    if !(1..=MAX_CHANNELS).contains(&channels.len()) {
        return Err(Invalid::field("channels", format!("give 1 to {MAX_CHANNELS}, or null")));
    }
    channels.iter().try_for_each(|channel| check_channel("channels", channel).map(drop))?;
    Ok(channels)
}

/// A name or a description for people.
pub fn check_text<'a>(field: &str, text: &'a str) -> Result<&'a str, Invalid> {
    if text.len() > MAX_TEXT_BYTES || text.bytes().any(|byte| byte <= 8) {
        return Err(Invalid::field(field, "give at most 16 KiB, without the control characters 0 to 8"));
    }
    Ok(text)
}
