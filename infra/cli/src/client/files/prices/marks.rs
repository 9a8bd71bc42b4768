//! A sheet's decimal mark, which decides whether `1.249` is about one or over a thousand.

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Mark, Number};
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;

use crate::client::files::records::Fault;

/// Reads an ambiguous price as a decimal, and at the end of the file says whether the other prices bore that out.
pub struct Marks {
    declared: Option<Mark>,
    /// Indexed by mark.
    evidence: [Evidence; 2],
}

#[derive(Default)]
struct Evidence {
    /// Some price can only be read with this decimal mark.
    is_used: bool,
    /// Some such price has decimals other than cents. Among prices that all have cents, `1.249` is likelier thousands.
    has_free_decimals: bool,
    first_ambiguous: Option<Fault>,
}

impl Marks {
    pub fn new(declared: Option<Mark>) -> Self {
        Self { declared, evidence: Default::default() }
    }

    /// `number` is what `cell` says.
    pub fn read(&mut self, line: u64, cell: &str, number: Number) -> Result<Price, Invalid> {
        if let Some(mark) = self.declared {
            let why = || format!("{} does not have the decimal mark that --decimal gives", quoted(cell));
            return number.with(mark).ok_or_else(|| Invalid::request(why()));
        }
        match number {
            Number::Plain(price) => Ok(price),
            Number::Marked { price, mark, decimals } => {
                let evidence = &mut self.evidence[mark as usize];
                evidence.is_used = true;
                evidence.has_free_decimals |= !matches!(decimals, 0 | 2);
                Ok(price)
            }
            Number::Ambiguous { mark, as_decimal, as_thousands } => {
                let remedy = "give --decimal comma or --decimal point";
                let fault = || (line, format!("{} could be {as_decimal} or {as_thousands}; {remedy}", quoted(cell)));
                self.evidence[mark as usize].first_ambiguous.get_or_insert_with(fault);
                Ok(as_decimal)
            }
        }
    }

    /// The first ambiguous price that the rest of the file does not settle.
    pub fn unsettled(&self) -> Option<Fault> {
        let unsettled = |mark: Mark| {
            let evidence = &self.evidence[mark as usize];
            let is_settled = evidence.has_free_decimals && !self.evidence[mark.other() as usize].is_used;
            if is_settled { None } else { evidence.first_ambiguous.clone() }
        };
        [Mark::Point, Mark::Comma].into_iter().filter_map(unsettled).min()
    }
}
