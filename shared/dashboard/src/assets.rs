//! The style sheets, scripts and icon, compiled into the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use watchpost_domain::ids::digest;
use watchpost_service::Error;

use crate::failure::Page;
use crate::site::Site;

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/layout.css"),
    include_str!("../assets/parts.css"),
    include_str!("../assets/forms.css"),
    include_str!("../assets/figures.css"),
    include_str!("../assets/map.css"),
);

/// One block, so that its names stay its own.
const MAP_SCRIPT: &str = concat!(
    "\"use strict\";\n{\n",
    include_str!("../assets/map/view.js"),
    include_str!("../assets/map/shapes.js"),
    include_str!("../assets/map/background.js"),
    include_str!("../assets/map/gestures.js"),
    include_str!("../assets/map/draft.js"),
    include_str!("../assets/map/map.js"),
    "}\n",
);

/// Name, media type and text.
const ASSETS: [(&str, &str, &str); 4] = [
    ("style.css", "text/css; charset=utf-8", STYLE),
    ("script.js", "text/javascript; charset=utf-8", include_str!("../assets/script.js")),
    ("map.js", "text/javascript; charset=utf-8", MAP_SCRIPT),
    ("icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

pub const FOR_GOOD: &str = "public, max-age=31536000, immutable";

pub static VERSION: LazyLock<String> =
    LazyLock::new(|| hex::encode(&digest(&ASSETS.map(|(.., text)| text.as_bytes()))[..6]));

/// The address changes with the content, so browsers may keep an asset for good.
pub fn url(site: Site, name: &str) -> String {
    format!("{}/assets/{name}?v={}", site.root(), *VERSION)
}

pub async fn serve(Path(wanted): Path<String>) -> Page {
    let (_, media_type, text) = ASSETS.iter().find(|(name, ..)| *name == wanted).ok_or(Error::not_found("file"))?;
    Ok(([(CONTENT_TYPE, *media_type), (CACHE_CONTROL, FOR_GOOD)], *text).into_response())
}
