//! Whose dashboard it appears to be: its name, logo, colours and font.

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use maud::{Markup, html};
use watchpost_domain::portal::{Colour, Look, Theme, policy_origin, web_url};
use watchpost_service::Service;

use crate::assets::{self, FOR_GOOD};
use crate::failure::Page;
use crate::fields::{Fields, link};
use crate::site::Site;
use crate::viewer;

pub const LOGO_PATH: &str = "/dashboard/logo";
pub const THEME_PATH: &str = "/dashboard/theme.css";

/// What [`read_look`] reads.
pub const LOOK_OPTIONS: &[&str] = &[
    "darkMode",
    "primaryColor",
    "primaryColorLight",
    "primaryColorDark",
    "icon",
    "fontFamily",
    "hideNavigation",
    "noGutters",
];

/// The darkest background of the light theme in `base.css`, and the lightest of the dark one.
const BACKGROUNDS: [Colour; 2] = [Colour([0xf3, 0xf4, 0xf6]), Colour([0x1e, 0x22, 0x2b])];
/// The most of the accent that a background is tinted with.
const TINT_PERCENT: u8 = 14;

pub struct Brand {
    pub name: Option<String>,
    pub logo_url: Option<String>,
}

impl Brand {
    pub fn of(site: Site) -> Self {
        let viewer = viewer::current();
        let Some(portal) = &viewer.portal else { return Self { name: None, logo_url: None } };
        let stored = portal.logo_digest.as_ref().map(|digest| format!("{LOGO_PATH}?v={digest}"));
        let ours = portal.name.is_none().then(|| assets::url(site, "icon.svg"));
        Self {
            name: Some(portal.name.clone().unwrap_or_else(|| "Watchpost".into())),
            logo_url: viewer.look.icon_url.clone().or(stored).or(ours),
        }
    }
}

/// Whether the operator has given the dashboard a name of its own.
pub fn is_the_operators() -> bool {
    viewer::current().portal.as_ref().is_none_or(|portal| portal.name.is_some())
}

/// The options of Svix's application portal. One that is malformed is left out, since whoever sees the page cannot
/// mend the link.
pub fn read_look(options: &Fields) -> Look {
    let accent = |name| options.get(name).or(options.get("primaryColor")).and_then(|text| text.parse().ok());
    let is_on = |name| options.text(name).eq_ignore_ascii_case("true");
    let icon = options.get("icon").and_then(|text| web_url(text).ok());
    let is_font = |name: &&str| name.len() <= 64 && name.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
    // Of a list as CSS has it, the first.
    let font = options.get("fontFamily").and_then(|list| list.split(',').next());
    Look {
        theme: match options.text("darkMode").to_ascii_lowercase().as_str() {
            "true" => Some(Theme::Dark),
            "false" => Some(Theme::Light),
            "auto" => Some(Theme::System),
            _ => None,
        },
        light_accent: accent("primaryColorLight"),
        dark_accent: accent("primaryColorDark"),
        icon_url: icon.filter(|url| policy_origin(url).is_some()).map(String::from),
        font: font.map(|name| name.trim_matches([' ', '"', '\''])).filter(is_font).map(str::to_owned),
        hides_navigation: is_on("hideNavigation"),
        has_no_gutters: is_on("noGutters"),
    }
}

/// The style sheet that the viewer's colours and font need, if any. Its address says all that is in it.
pub fn theme_link() -> Markup {
    let viewer = viewer::current();
    let setting = viewer.portal.as_ref().and_then(|portal| portal.accent);
    let Look { light_accent, dark_accent, font, .. } = &viewer.look;
    let [light, dark] = [light_accent.or(setting).or(*dark_accent), dark_accent.or(*light_accent).or(setting)]
        .map(|accent| accent.map(|colour| colour.to_string()));
    let options = [
        ("primaryColorLight", light.as_deref()),
        ("primaryColorDark", dark.as_deref()),
        ("fontFamily", font.as_deref()),
    ];
    html! {
        @if light.is_some() || font.is_some() {
            link rel="stylesheet" href={ (link(THEME_PATH, &options)) "&v=" (*assets::VERSION) };
        }
    }
}

pub async fn theme(uri: Uri) -> impl IntoResponse {
    let look = read_look(&Fields::of_query(&uri));
    let mut rules = String::new();
    if let (Some(light), Some(dark)) = (look.light_accent, look.dark_accent) {
        let in_light = shades(light, BACKGROUNDS[0]);
        let in_dark = shades(dark, BACKGROUNDS[1]);
        for ((name, light), (_, dark)) in in_light.into_iter().zip(in_dark) {
            rules += &format!("  --{name}: light-dark({light}, {dark});\n");
        }
    }
    if let Some(font) = look.font {
        rules += &format!("  --font: \"{font}\";\n");
    }
    ([(CONTENT_TYPE, "text/css; charset=utf-8"), (CACHE_CONTROL, FOR_GOOD)], format!(":root {{\n{rules}}}\n"))
}

/// Buttons have the accent itself. Text has the nearest shade that can be read.
fn shades(accent: Colour, background: Colour) -> [(&'static str, Colour); 4] {
    let away_from_ink = accent.ink().ink();
    [
        ("solid", accent),
        ("on-solid", accent.ink()),
        ("solid-hover", accent.mixed(away_from_ink, 12)),
        ("accent", accent.readable_on(background.mixed(accent, TINT_PERCENT)).readable_on(background)),
    ]
}

pub async fn logo(State(service): State<Service>) -> Page {
    let logo = service.logo().await?;
    // An SVG that is opened by itself is a page of this origin, and could run a script.
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";
    let headers =
        [(CONTENT_TYPE, logo.media_type.as_str()), (CACHE_CONTROL, FOR_GOOD), (CONTENT_SECURITY_POLICY, policy)];
    Ok((headers, logo.image.clone()).into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_accent_keeps_text_readable() {
        let steps = || (0..=255).step_by(17);
        for accent in steps().flat_map(|r| steps().flat_map(move |g| steps().map(move |b| Colour([r, g, b])))) {
            let surfaces = [Colour::WHITE, Colour([0x0d, 0x0f, 0x14])];
            for (background, surface) in BACKGROUNDS.into_iter().zip(surfaces) {
                let [solid, ink, hover, text] = shades(accent, background).map(|(_, colour)| colour);
                let tinted = surface.mixed(accent, TINT_PERCENT);
                for (text, behind) in [(ink, solid), (ink, hover), (text, background), (text, surface), (text, tinted)]
                {
                    assert!(text.contrast(behind) >= 4.5, "{accent}: {text} on {behind}");
                }
            }
        }
    }

    #[test]
    fn an_option_cannot_write_a_style_or_a_policy() {
        let uri = "/?fontFamily=a%22;%7Dbody%7B&primaryColorLight=red;&icon=https://a;script-src/x.png&darkMode=1";
        assert_eq!(read_look(&Fields::of_query(&uri.parse().unwrap())), Look::default());
    }
}
