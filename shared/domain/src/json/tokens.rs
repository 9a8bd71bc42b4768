//! The tokens of a JSON text as they are written, for readers that must not round its numbers.

use super::scan;

/// What is left of a text that is known to be valid JSON.
pub(crate) struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// A bracket, a string, a number or a word.
    pub fn next(&mut self) -> &'a str {
        let text = self.0.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let length = match text.as_bytes().first() {
            Some(b'[' | b']' | b'{' | b'}') => 1,
            Some(b'"') => scan(text.as_bytes()).take_while(|(_, in_string)| *in_string).count(),
            _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count(),
        };
        self.0 = &text[length..];
        &text[..length]
    }
}
