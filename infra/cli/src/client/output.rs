//! Results go to standard output, and notes and progress to standard error. Customers' text never drives a terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;
use watchpost_domain::json::minified;

/// A heading, and a JSON pointer to its value in a row.
pub type Column = (&'static str, &'static str);

/// Spells out control characters and those that reverse the direction of text, the way JSON does.
fn inert(text: &str, kept: &[char]) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match is_active(c) && !kept.contains(&c) {
            true => shown.push_str(&format!("\\u{:04x}", u32::from(c))),
            false => shown.push(c),
        }
    }
    shown
}

pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    Ok(stdout.flush()?)
}

pub fn line(text: &str) -> Result<()> {
    bytes((inert(text, &[]) + "\n").as_bytes())
}

pub fn note(text: impl AsRef<str>) {
    // There is nowhere left to say that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", inert(text.as_ref(), &[]));
}

/// One line, so that a stream of them is JSON Lines.
pub fn json(value: &Value) -> Result<()> {
    line(&value.to_string())
}

/// The same for JSON that stays text, so that its numbers keep their digits.
pub fn json_text(json: &str) -> Result<()> {
    line(&minified(json))
}

/// The exact bytes for a pipe or a file, which may be checking a signature.
pub fn payload(body: &[u8]) -> Result<()> {
    match io::stdout().is_terminal() {
        true => bytes((inert(&String::from_utf8_lossy(body), &['\n', '\t']) + "\n").as_bytes()),
        false => bytes(body),
    }
}

/// Standard output for a file that is written piece by piece: exact for a pipe or a file, and inert on a terminal.
pub fn document() -> Box<dyn Write> {
    struct Terminal;

    impl Write for Terminal {
        fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
            let text = String::from_utf8_lossy(piece).replace("\r\n", "\n");
            io::stdout().write_all(inert(&text, &['\n']).as_bytes()).map(|()| piece.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            io::stdout().flush()
        }
    }

    if io::stdout().is_terminal() { Box::new(Terminal) } else { Box::new(io::BufWriter::new(io::stdout())) }
}

pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => inert(text, &[]),
        Value::Array(values) if values.is_empty() => "-".to_owned(),
        Value::Array(values) => values.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => inert(&other.to_string(), &[]),
    }
}

/// As [`cell`], but a time stops at seconds, and a missing limit says what it means.
fn named_cell(name: &str, value: &Value) -> String {
    let is_time = ["timestamp", "_at", "_since", "_until"].iter().any(|ending| name.ends_with(ending));
    match (value, value.as_str().and_then(|time| time.split_once('.'))) {
        (_, Some((seconds, _))) if is_time => inert(seconds, &[]) + "Z",
        (Value::Null, _) if name.ends_with("_limit") => "unlimited".to_owned(),
        _ => cell(value),
    }
}

pub fn table(columns: &[Column], rows: &[Value]) -> Result<()> {
    let headings = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect();
    let cells = |row: &Value| {
        let cell = |(_, pointer): &Column| named_cell(pointer, row.pointer(pointer).unwrap_or(&Value::Null));
        columns.iter().map(cell).collect()
    };
    align(&std::iter::once(headings).chain(rows.iter().map(cells)).collect::<Vec<_>>())
}

/// One object, a field to a line. Lists of objects are left to the caller, who shows them as a table.
pub fn fields(value: &Value) -> Result<()> {
    fn flatten(prefix: &str, value: &Value, lines: &mut Vec<Vec<String>>) {
        for (name, value) in value.as_object().into_iter().flatten() {
            match value {
                Value::Object(_) => flatten(&format!("{prefix}{name}."), value, lines),
                Value::Array(values) if values.iter().any(Value::is_object) => {}
                _ => lines.push(vec![inert(&format!("{prefix}{name}"), &[]), named_cell(name, value)]),
            }
        }
    }

    let mut lines = Vec::new();
    flatten("", value, &mut lines);
    let first = ["id", "name", "url", "status", "secret", "key"];
    lines.sort_by_key(|line| first.iter().position(|name| *name == line[0]).unwrap_or(first.len()));
    align(&lines)
}

/// The table under an object's fields.
pub fn nested_table(columns: &[Column], rows: &Value) -> Result<()> {
    match rows.as_array().filter(|rows| !rows.is_empty()) {
        Some(rows) => line("").and_then(|()| table(columns, rows)),
        None => Ok(()),
    }
}

fn align(lines: &[Vec<String>]) -> Result<()> {
    let width = |column: usize| lines.iter().map(|cells| cells[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    lines.iter().try_for_each(|cells| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()));
        line(padded.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// Drawn only on a terminal, and cleared when it is dropped.
pub fn progress(template: &str, length: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
