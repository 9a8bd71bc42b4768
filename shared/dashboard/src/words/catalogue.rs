//! The message files, compiled into the binary. A language is parsed when someone first asks for it.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentResource, FluentValue};
use watchpost_domain::language::Language;

use crate::ui::format::number;

type Bundle = FluentBundle<FluentResource>;

macro_rules! files {
    ($language:literal) => {
        files!($language: "common" "overview" "endpoints" "deliveries" "watches" "history" "watchlists" "reasons")
    };
    ($language:literal: $($name:literal)*) => {
        concat!($(include_str!(concat!("../../messages/", $language, "/", $name, ".ftl")), "\n"),*)
    };
}

pub fn source(language: Language) -> &'static str {
    match language {
        Language::En => files!("en"),
        Language::Fi => files!("fi"),
        Language::Pl => files!("pl"),
    }
}

pub fn bundle(language: Language) -> &'static Bundle {
    static EN: LazyLock<Bundle> = LazyLock::new(|| parse(Language::En));
    static FI: LazyLock<Bundle> = LazyLock::new(|| parse(Language::Fi));
    static PL: LazyLock<Bundle> = LazyLock::new(|| parse(Language::Pl));
    match language {
        Language::En => &EN,
        Language::Fi => &FI,
        Language::Pl => &PL,
    }
}

fn parse(language: Language) -> Bundle {
    let locale = language.to_string().parse().expect("a language's code is a locale");
    let messages = FluentResource::try_new(source(language).to_owned()).expect("the tests parse every message");
    let mut bundle = Bundle::new_concurrent(vec![locale]);
    bundle.add_resource(messages).expect("the tests find a key that is used twice");
    // The marks that isolate text for right-to-left scripts would be copied along with an id.
    bundle.set_use_isolating(false);
    bundle.set_formatter(Some(|value, _| match value {
        FluentValue::Number(whole) => Some(number(whole.value as u64)),
        _ => None,
    }));
    bundle
}
