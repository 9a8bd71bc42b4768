//! The operator's logo, which the API takes and shows as a `data:` URL.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::Invalid;

const MAX_BYTES: usize = 128 * 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logo {
    pub media_type: String,
    pub image: Bytes,
}

impl Logo {
    /// The image itself says what kind it is, since a file's name often lies.
    pub fn of_image(image: Vec<u8>) -> Result<Self, Invalid> {
        if image.len() > MAX_BYTES {
            return Err(Invalid::request("give an image of at most 128 KiB"));
        }
        let is_svg = |text: &str| text.contains("<svg") && text.contains("http://www.w3.org/2000/svg");
        let media_type = match image.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            other if is_svg(&String::from_utf8_lossy(other)) => "image/svg+xml",
            _ => return Err(Invalid::request("give a PNG, JPEG or WebP image, or an SVG that has its xmlns")),
        };
        Ok(Self { media_type: media_type.to_owned(), image: image.into() })
    }

    pub fn of_data_url(url: &str) -> Result<Self, Invalid> {
        let remedy = "the logo is stored, not linked; give the image itself, as data:image/png;base64,…";
        let data = url.trim().strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        // The `base64` command breaks its lines.
        let image = data.and_then(|(_, text)| BASE64_STANDARD.decode(String::from_iter(text.split_whitespace())).ok());
        Self::of_image(image.ok_or_else(|| Invalid::request(remedy))?)
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, BASE64_STANDARD.encode(&self.image))
    }

    pub fn digest(&self) -> String {
        hex::encode(&crate::ids::digest(&[&self.image])[..8])
    }
}
