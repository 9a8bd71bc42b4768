//! The tokens of a JSON text as they are written, for readers that must not round its numbers.

/// What is left of a text that is known to be valid JSON.
pub(crate) struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// A bracket, a string, a number or a word.
    pub fn next(&mut self) -> &'a str {
        let text = self.0.trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let length = match text.as_bytes().first() {
            Some(b'[' | b']' | b'{' | b'}') => 1,
            Some(b'"') => string_length(text.as_bytes()),
            _ => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count(),
        };
        self.0 = &text[length..];
        &text[..length]
    }
}

/// Of the string at the start of `text`, with its quotes.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(found) = text.get(length..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        length += found + 1;
        if text[length - 1] == b'"' {
            return length;
        }
        length += 1;
    }
    text.len()
}
