//! An accent colour, and the shades of it that can be read. Contrast is as WCAG 2 defines it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Invalid;

/// What WCAG asks of ordinary text.
const READABLE: f64 = 4.5;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const BLACK: Self = Self([0; 3]);
    pub const WHITE: Self = Self([255; 3]);

    fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            share @ ..=0.04045 => share / 12.92,
            share => ((share + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    pub fn contrast(self, other: Self) -> f64 {
        let ratio = (self.luminance() + 0.05) / (other.luminance() + 0.05);
        ratio.max(ratio.recip())
    }

    /// With that share of the other mixed in.
    pub fn mixed(self, other: Self, percent: u8) -> Self {
        let share = f64::from(percent) / 100.0;
        Self([0, 1, 2].map(|i| (f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share).round() as u8))
    }

    /// For text on top of it. One of white and black can always be read.
    pub fn ink(self) -> Self {
        if self.contrast(Self::WHITE) >= READABLE { Self::WHITE } else { Self::BLACK }
    }

    /// The nearest shade of it that can be read on that background.
    pub fn readable_on(self, background: Self) -> Self {
        let mut shades = (0..100).map(|percent| self.mixed(background.ink(), percent));
        shades.find(|shade| shade.contrast(background) >= READABLE).unwrap_or(background.ink())
    }
}

impl FromStr for Colour {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let digits = match text.trim().trim_start_matches('#').as_bytes() {
            [red, green, blue] => vec![*red, *red, *green, *green, *blue, *blue],
            digits => digits.to_vec(),
        };
        let mut channels = [0; 3];
        hex::decode_to_slice(digits, &mut channels)
            .map_err(|_| Invalid::request("give a colour in hex, like #0a7d55"))?;
        Ok(Self(channels))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contrast_is_wcags() {
        assert_eq!(Colour::BLACK.contrast(Colour::WHITE).round(), 21.0);
        // The lightest grey that passes on white is #767676.
        assert_eq!([0x76, 0x77].map(|grey| Colour([grey; 3]).ink()), [Colour::WHITE, Colour::BLACK]);
    }

    #[test]
    fn it_is_read_with_or_without_its_hash_and_in_short() {
        for text in ["#00AA55", " 00aa55 ", "#0a5"] {
            assert_eq!(text.parse::<Colour>().unwrap().to_string(), "#00aa55");
        }
        for text in ["", "red", "#00aa5580", "#00aa5;", "żó"] {
            assert!(text.parse::<Colour>().is_err(), "{text}");
        }
    }
}
