//! One fuzz target for every parser, so that it links once. `GROUP` chooses which of them get the input.

#![no_main]

mod documents;
mod texts;

use std::sync::LazyLock;

static CHECKS: LazyLock<&[fn(&str)]> = LazyLock::new(|| match std::env::var("GROUP").as_deref() {
    Ok("json") => &[documents::json],
    Ok("shapes") => &[documents::shape, documents::subject],
    Ok("filters") => &[documents::filter],
    Ok("values") => &[texts::ids, texts::time, texts::retry_after, texts::places, texts::price, texts::names],
    Ok("requests") => &[texts::url, texts::headers, texts::secret, texts::signature],
    _ => panic!("set GROUP to the name of a file in seeds/"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    CHECKS.iter().for_each(|check| check(&text));
});
