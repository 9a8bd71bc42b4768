//! A row's currency. Its cells and headings must agree, and `--currency` only fills in what they leave open.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;

/// What one place in the file says of the currency.
pub struct Statement {
    pub place: &'static str,
    pub currency: Denomination,
}

/// `--currency`, unless the file as a whole speaks against it.
pub struct Fallback(Result<Option<&'static str>, Invalid>);

impl Fallback {
    pub fn new(given: Option<&'static str>) -> Self {
        Self(Ok(given))
    }

    /// For a sign that is too weak to take the currency from, such as one in the title.
    pub fn question(&mut self, place: &str, currencies: &[Denomination], remedy: &str) {
        if let Ok(Some(given)) = self.0
            && let Some(other) = currencies.iter().find(|currency| !currency.allows(given))
        {
            self.0 = Err(Invalid::request(format!("{place} says {other}, but --currency is {given}; {remedy}")));
        }
    }
}

pub fn agree(
    statements: impl Iterator<Item = Statement> + Clone,
    fallback: &Fallback,
) -> Result<&'static str, Invalid> {
    let stated = statements.clone().find_map(|statement| Some((statement.place, statement.currency.code()?)));
    let (source, code) = match stated {
        Some(stated) => stated,
        None => ("--currency", fallback.0.clone()?.ok_or_else(|| unknown(statements.clone().next()))?),
    };
    match statements.clone().find(|statement| !statement.currency.allows(code)) {
        Some(Statement { place, currency }) => {
            Err(Invalid::request(format!("{place} is in {currency}, but {source} says {code}")))
        }
        None => Ok(code),
    }
}

fn unknown(sign: Option<Statement>) -> Invalid {
    Invalid::request(match sign {
        Some(Statement { place, currency }) => format!("{place} could be in {currency}; give --currency"),
        None => "it has no currency; add one, or give --currency".to_owned(),
    })
}
