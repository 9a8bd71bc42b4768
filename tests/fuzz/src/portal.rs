//! What must hold for the texts that brand the dashboard, which end up in its markup and its security policy.

use watchpost_domain::language::Language;
use watchpost_domain::portal::{Colour, Logo, frame_ancestor, policy_origin, time_zone, web_url};

pub fn colour(text: &str) {
    let Ok(colour) = text.parse::<Colour>() else { return };
    assert_eq!(colour.to_string().parse(), Ok(colour));
    assert!(colour.ink().contrast(colour) >= 4.5);
    for background in [Colour::WHITE, Colour::BLACK, colour] {
        assert!(colour.readable_on(background).contrast(background) >= 4.5);
    }
}

pub fn logo(text: &str) {
    for logo in [Logo::of_data_url(text), Logo::of_image(text.into())].into_iter().flatten() {
        assert_eq!(Logo::of_data_url(&logo.data_url()), Ok(logo));
    }
}

pub fn addresses(text: &str) {
    let Ok(url) = web_url(text) else { return assert!(frame_ancestor(text).is_err()) };
    assert!(url.as_str().starts_with("http") && url.as_str().bytes().all(|byte| byte.is_ascii_graphic()));
    assert_eq!(web_url(url.as_str()).map(|again| again.origin()), Ok(url.origin()));
    let origin = policy_origin(&url);
    if let Some(origin) = &origin {
        // Any other character could end the source or the directive.
        assert!(origin.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-*".contains(&byte)));
        assert_eq!(frame_ancestor(origin).as_ref(), Ok(origin));
    }
    assert!(frame_ancestor(text).ok().is_none_or(|ancestor| Some(ancestor) == origin));
}

pub fn locale(text: &str) {
    if let Ok(zone) = time_zone(text) {
        assert!(time_zone(zone.iana_name().unwrap()).is_ok_and(|again| again == zone));
    }
    if let Some(language) = Language::of_tag(text) {
        assert!(text.trim().to_ascii_lowercase().starts_with(&language.to_string()));
        assert_eq!(Language::of_tag(&format!("{language}-{text}")), Some(language));
    }
}
