//! The text that JSON records are read from: where the parser stands in it, and what it stumbled on.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::Range;

/// Begins each record of a JSON text sequence (RFC 7464), and so of a GeoJSON sequence (RFC 8142).
const RECORD_SEPARATOR: u8 = 0x1e;
pub const COMMENT: &str = "this is a comment, which JSON does not allow; remove it";

pub fn begins_comment(byte: u8) -> bool {
    matches!(byte, b'/' | b'#')
}

/// serde's message without its position, which is in the piece of text that it was given and not in the user's file.
pub fn without_position(message: &str) -> &str {
    match message.rfind(" at line ") {
        Some(start) if message.ends_with(char::is_numeric) => &message[..start],
        _ => message,
    }
}

/// Gives a byte at a time, and can give the last one again.
pub struct JsonText<'a, R> {
    reader: R,
    chunk: Box<[u8; 8192]>,
    /// What is still to be given of `chunk`.
    unread: Range<usize>,
    line: &'a Cell<u64>,
    last: u8,
    before_last: u8,
    is_last_unread: bool,
    column: u64,
    /// Lines so far that are not blank.
    lines_with_text: u64,
    is_line_blank: bool,
}

impl<'a, R: Read> JsonText<'a, R> {
    /// Keeps `line` at the last byte's, from 0, for whoever cannot ask while the parser has the text.
    pub fn new(reader: R, line: &'a Cell<u64>) -> Self {
        Self {
            reader,
            chunk: Box::new([0; 8192]),
            unread: 0..0,
            line,
            last: b'\n',
            before_last: b'\n',
            is_last_unread: false,
            column: 0,
            lines_with_text: 0,
            is_line_blank: true,
        }
    }

    fn next(&mut self) -> io::Result<Option<u8>> {
        if self.is_last_unread {
            self.is_last_unread = false;
            return Ok(Some(self.last));
        }
        if self.unread.start == self.unread.end {
            self.unread = 0..self.reader.read(&mut self.chunk[..])?;
            if self.unread.is_empty() {
                return Ok(None);
            }
        }
        let byte = self.chunk[self.unread.start];
        self.unread.start += 1;
        if self.last == b'\n' {
            self.line.update(|line| line + 1);
            self.column = 0;
            self.is_line_blank = true;
        }
        self.before_last = self.last;
        self.last = byte;
        self.column += 1;
        if self.is_line_blank && !byte.is_ascii_whitespace() {
            self.is_line_blank = false;
            self.lines_with_text += 1;
        }
        Ok(Some(byte))
    }

    pub fn last(&self) -> u8 {
        self.last
    }

    /// Whether the last byte is plainly the first of a record.
    pub fn is_at_a_record(&self) -> bool {
        matches!((self.before_last, self.last), (_, RECORD_SEPARATOR) | (b'\n' | RECORD_SEPARATOR, b'{'))
    }

    pub fn unread_last(&mut self) {
        self.is_last_unread = true;
    }

    /// Of the last byte.
    pub fn line(&self) -> u64 {
        self.line.get()
    }

    pub fn column(&self) -> u64 {
        self.column
    }

    pub fn lines_with_text(&self) -> u64 {
        self.lines_with_text
    }

    /// The first byte of what follows the gap between two records. It is left to be read.
    pub fn peek_past_gap(&mut self) -> io::Result<Option<u8>> {
        while let Some(byte) = self.next()? {
            if !byte.is_ascii_whitespace() && !matches!(byte, RECORD_SEPARATOR | b',') {
                self.unread_last();
                return Ok(Some(byte));
            }
        }
        Ok(None)
    }

    /// Skips the comment that is to be read next, and returns whether it ends with its line.
    pub fn skip_comment(&mut self) -> io::Result<bool> {
        let is_a_block = [self.next()?, self.next()?] == [Some(b'/'), Some(b'*')];
        self.skip_rest_of_line().map(|()| !is_a_block)
    }

    pub fn skip_rest_of_line(&mut self) -> io::Result<()> {
        while self.last != b'\n' && self.next()?.is_some() {}
        Ok(())
    }
}

impl<R: Read> Read for JsonText<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(slot) = buffer.first_mut() else { return Ok(0) };
        let Some(byte) = self.next()? else { return Ok(0) };
        *slot = byte;
        Ok(1)
    }
}
