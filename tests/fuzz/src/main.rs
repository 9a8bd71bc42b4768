//! One fuzz target for every parser, so that it links once. `GROUP` chooses which of them get the input.

#![no_main]

mod commerce;
mod documents;
mod openapi;
mod portal;
mod price_files;
mod sheets;
mod svix;
mod texts;

// Parsers that their own crates keep private, with stand-ins for what those report through.
mod client;
mod failure;
#[allow(dead_code)]
#[path = "../../../shared/svix/src/query.rs"]
mod query;
#[allow(dead_code)]
#[path = "../../../infra/cli/src/serve/traces/traceparent.rs"]
mod traceparent;

use std::sync::LazyLock;

use self::Checks::{Bytes, Text};

enum Checks {
    Text(&'static [fn(&str)]),
    Bytes(fn(&[u8])),
}

static CHECKS: LazyLock<Checks> = LazyLock::new(|| match std::env::var("GROUP").as_deref() {
    Ok("json") => Text(&[documents::json]),
    Ok("shapes") => Text(&[documents::shape, documents::subject]),
    Ok("filters") => Text(&[documents::filter]),
    Ok("values") => Text(&[texts::ids, texts::time, texts::retry_after, texts::places, texts::price, texts::names]),
    Ok("requests") => Text(&[texts::url, texts::headers, texts::secret, texts::signature]),
    Ok("labels") => Text(&[texts::tags, texts::metadata, texts::traceparent, texts::date]),
    Ok("svix") => Text(&[svix::id, svix::names, svix::headers, svix::credentials, svix::secret, svix::query]),
    Ok("portal") => Text(&[portal::colour, portal::logo, portal::addresses, portal::locale]),
    Ok("amounts") => Text(&[commerce::amount, commerce::float_noise, commerce::listing, commerce::best_offer]),
    Ok("openapi") => Text(&[openapi::document]),
    Ok("csv") => Bytes(sheets::csv),
    Ok("xlsx") => Bytes(sheets::xlsx),
    Ok("price-files") => Bytes(price_files::read),
    _ => panic!("set GROUP to the name of a file in seeds/"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match *CHECKS {
    Text(checks) => {
        let text = String::from_utf8_lossy(bytes);
        checks.iter().for_each(|check| check(&text));
    }
    Bytes(check) => check(bytes),
});
