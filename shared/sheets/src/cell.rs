//! A cell's text, without what copying or exporting has put around it.

/// Characters that come along when text is copied from a page, and cannot be seen.
const INVISIBLE: [char; 5] = ['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}'];

pub fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || INVISIBLE.contains(&c))
}

/// Without what keeps a spreadsheet from reading it as a number: `="0012"`, `'0012` or `"0012"`.
pub fn unwrapped(cell: &str) -> &str {
    let between = |start, end| cell.strip_prefix(start)?.strip_suffix(end);
    between("=\"", '"')
        .or_else(|| between("\"", '"'))
        .or_else(|| between("'", '\''))
        .or_else(|| cell.strip_prefix('\''))
        .unwrap_or(cell)
}
