//! Prices as spreadsheets show them, like `1 249,90 zł`. One that could be read both ways is never guessed at.

use watchpost_domain::Invalid;
use watchpost_domain::price::{self, Price};
use watchpost_domain::text::quoted;

use super::records::Fault;

const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// The currencies that each sign can mean.
const SIGNS: [(&str, &[&str]); 6] = [
    ("€", &["EUR"]),
    ("zł", &["PLN"]),
    ("£", &["GBP"]),
    ("kč", &["CZK"]),
    ("$", &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"]),
    ("kr", &["SEK", "NOK", "DKK", "ISK"]),
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// Reads the prices of one file, and learns its decimal mark from them.
pub struct Amounts {
    declared: Option<Mark>,
    /// By mark: whether some price can only be read with it as the decimal mark.
    proven: [bool; 2],
    /// By mark: the first price that was read with it as the decimal mark, but may be in thousands.
    doubtful: [Option<(u64, String)>; 2],
}

impl Amounts {
    pub fn new(declared: Option<Mark>) -> Self {
        Self { declared, proven: [false; 2], doubtful: [None, None] }
    }

    /// The price, and the currencies that it can be in if the cell has a sign or a code.
    pub fn read(&mut self, line: u64, cell: &str) -> Result<(Price, Vec<String>), Invalid> {
        if cell.is_empty() {
            return Err(Invalid::request("the price is empty; give one, or remove the row"));
        }
        let not_a_price = || Invalid::request(format!("{} is not a price, like 1249.90 or 1 249,90", quoted(cell)));
        let (number, currency) = split_currency(cell).ok_or_else(not_a_price)?;
        let mark = self.declared.unwrap_or_else(|| self.mark_of(line, number));
        let (whole, fraction) = number.split_once(mark.sign()).map_or((number, None), |(a, b)| (a, Some(b)));
        let groups: Vec<_> = whole.split(|c| c == mark.other().sign() || GROUPING.contains(&c)).collect();
        let in_threes = is_first_group(groups[0]) && groups[1..].iter().all(|group| group.len() == 3);
        if groups.len() > 1 && !in_threes || fraction.is_some_and(|digits| digits.contains(['.', ','])) {
            return Err(not_a_price());
        }
        let plain = groups.concat() + &fraction.map(|digits| format!(".{digits}")).unwrap_or_default();
        Ok((Price::parse(&plain)?, currency))
    }

    fn mark_of(&mut self, line: u64, number: &str) -> Mark {
        let Some(position) = number.rfind(['.', ',']) else { return Mark::Point };
        let (before, after) = (&number[..position], &number[position + 1..]);
        let last = if number[position..].starts_with('.') { Mark::Point } else { Mark::Comma };
        if after.len() == 3 && is_first_group(before) {
            self.doubtful[last as usize].get_or_insert_with(|| (line, number.to_owned()));
            return last;
        }
        let mark = if before.contains(last.sign()) { last.other() } else { last };
        self.proven[mark as usize] = true;
        mark
    }

    /// A doubtful price stands if the rest of the file has that decimal mark and no other. Commas between the
    /// columns are evidence of a decimal point too.
    pub fn unsettled(self, delimiter: u8) -> Option<Fault> {
        [Mark::Point, Mark::Comma].into_iter().find_map(|mark| {
            let (line, number) = self.doubtful[mark as usize].as_ref()?;
            let is_likely = self.proven[mark as usize] || mark == Mark::Point && delimiter == b',';
            let (decimal, thousands) = (number.replace(',', "."), number.replace(['.', ','], ""));
            let why = format!("{number} could be {decimal} or {thousands}; give --decimal comma or --decimal point");
            (!is_likely || self.proven[mark.other() as usize]).then_some((*line, why))
        })
    }
}

/// Whether a number in thousands could begin with it.
fn is_first_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes a currency's sign or code off either end.
fn split_currency(cell: &str) -> Option<(&str, Vec<String>)> {
    let is_outside = |c: char| !c.is_ascii_digit() && !".,-".contains(c);
    let (before, after) = (cell.strip_suffix(cell.trim_start_matches(is_outside))?, cell.trim_end_matches(is_outside));
    let (number, after) = (after.get(before.len()..)?, &cell[after.len()..]);
    let sign = match (before.trim(), after.trim()) {
        ("", "") => return Some((number, Vec::new())),
        ("", sign) | (sign, "") => sign,
        _ => return None,
    };
    match codes_of(sign) {
        Some(codes) => Some((number, codes.iter().map(|code| (*code).to_owned()).collect())),
        // In capitals only, or "5 kpl" would be a price.
        None => price::currency(sign).ok().filter(|code| code == sign).map(|code| (number, vec![code])),
    }
}

fn codes_of(sign: &str) -> Option<&'static [&'static str]> {
    SIGNS.iter().find(|(known, _)| *known == sign.to_lowercase()).map(|(_, codes)| *codes)
}

/// A currency cell: its code, or a sign that names just one.
pub fn currency(cell: &str) -> Result<String, Invalid> {
    match codes_of(cell) {
        Some([code]) => Ok((*code).to_owned()),
        _ => price::currency(cell),
    }
}
