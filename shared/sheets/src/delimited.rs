//! CSV in the encodings and with the separators that spreadsheet programs write.

use std::io;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1250, WINDOWS_1252};

use crate::{Collector, Error, Sheet, decoded};

/// Least likely to be part of a text first.
const SEPARATORS: [u8; 3] = [b'\t', b';', b','];
/// Put on a line after the text. The parser ends an open quotation without a word, and this shows whether it did.
const END_MARK: &str = "\0";

pub fn read(bytes: &[u8]) -> Result<Sheet, Error> {
    let text = decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    let (separator, text) = match text.as_bytes() {
        // Excel obeys this first line, and does not show it as a row.
        [b's', b'e', b'p', b'=', separator, b'\n', rest @ ..] => (*separator, rest),
        text => (guess_separator(text), text),
    };
    let text = [text, b"\n", END_MARK.as_bytes()].concat();
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(&*text);
    let mut collector = Collector::default();
    let mut record = csv::StringRecord::new();
    let mut number = 0;
    loop {
        // The parser skips blank lines, and a spreadsheet numbers them.
        let rest = &text[reader.position().byte() as usize..];
        number += 1 + rest.iter().take_while(|byte| **byte == b'\n').count();
        if !reader.read_record(&mut record).map_err(|_| Error::Unreadable)? || record.as_slice() == END_MARK {
            return Ok(collector.finish_sheet(None));
        }
        if record.as_slice().ends_with(END_MARK) {
            return Err(Error::UnclosedQuote(number));
        }
        for (column, cell) in record.iter().enumerate() {
            collector.add(number, column, cell)?;
        }
    }
}

/// A western Excel writes Windows-1252 and does not say so. Read as Polish, its `å` would become `ĺ`, and `m³` `mł`.
fn may_be_western(bytes: &[u8]) -> bool {
    let [polish, western] = [WINDOWS_1250, WINDOWS_1252].map(|page| page.decode_without_bom_handling(bytes).0);
    let in_doubt = String::from_iter(polish.chars().zip(western.chars()).filter(|(a, b)| a != b).map(|(a, _)| a));
    let is_all_polish = in_doubt.chars().all(|letter| "ąćęłńśźżĄĆĘŁŃŚŹŻ".contains(letter));
    let finnish_letters = polish.matches(['ä', 'ö']).count();
    !in_doubt.is_empty() && (!is_all_polish || finnish_letters > in_doubt.chars().count())
}

fn decode(bytes: &[u8]) -> Result<String, Error> {
    let encoding = match bytes {
        _ if let Some((marked, _)) = Encoding::for_bom(bytes) => marked,
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ if bytes.contains(&0) || bytes.starts_with(b"%PDF") => return Err(Error::Unreadable),
        _ if may_be_western(bytes) => return Err(Error::UnknownEncoding),
        // What Excel calls "CSV" on a Polish Windows.
        _ => WINDOWS_1250,
    };
    let text = io::read_to_string(decoded(bytes, Some(encoding))).map_err(|_| Error::Unreadable)?;
    let is_damaged = encoding != UTF_8 && text.contains(char::REPLACEMENT_CHARACTER);
    if is_damaged || text.contains(END_MARK) || text.starts_with("%PDF") {
        return Err(Error::Unreadable);
    }
    Ok(text)
}

/// The one that is on the most lines, outside quotation marks.
fn guess_separator(text: &[u8]) -> u8 {
    let lines_with = |separator: &u8| {
        let has_it = |line: &&[u8]| line.split(|byte| *byte == b'"').step_by(2).any(|bare| bare.contains(separator));
        text.split(|byte| *byte == b'\n').take(200).filter(has_it).count()
    };
    // Of equals, the last is taken.
    SEPARATORS.into_iter().rev().max_by_key(lines_with).unwrap_or(b',')
}
