//! Whether an offer can be had now, from the words and the counts that shops write.

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Mark};
use watchpost_domain::text::{composed, quoted};

use super::heading::is_among;
use super::layout::Layout;
use super::lookup::Column;
use super::offer_columns::AvailabilityKind;

// In lower case, and without spaces, punctuation or accents.
const YES: &str = "yes y true t kylla k on tosi tak prawda ja wahr";
const NO: &str = "no n false f ei e epatosi nie falsz nein falsch";
const IN_STOCK: &str = "instock available availablenow limitedavailability limitedstock lowstock onlineonly \
     varastossa saatavilla saatavana hetisaatavilla hetivarastosta vahissa \
     dostepny dostepna dostepne produktdostepny dostepnyodreki odreki wmagazynie namagazynie nastanie jest \
     nawyczerpaniu ostatniesztuki malailosc sredniailosc duzailosc \
     auflager lieferbar sofortlieferbar verfugbar vorratig";
const SOLD_OUT: &str = "outofstock soldout unavailable notavailable notinstock nostock discontinued \
     temporarilyoutofstock temporarilyunavailable currentlyunavailable \
     loppu loppunut loppuunmyyty tilapaisestiloppu valiaikaisestiloppu eivarastossa eisaatavilla eisaatavana poistunut \
     poistunutvalikoimasta poistunutmyynnista \
     niedostepny niedostepna niedostepne produktniedostepny chwilowoniedostepny brak chwilowybrak brakwmagazynie \
     braknastanie braktowaru wyprzedany wyprzedane wycofany ausverkauft nichtauflager nichtlieferbar nichtverfugbar";
/// These take orders, but an alert that one is back in stock would be false.
const ON_ORDER: &str = "preorder presale backorder onbackorder backordered availablefororder madetoorder comingsoon \
     ennakkotilaus ennakkomyynti jalkitoimitus tilaustuote tilattavissa tulossa \
     przedsprzedaz nazamowienie vorbestellbar vorbestellung";
/// Beside a number, these show that it counts items.
const PIECES: &str = "pcs pc pieces units left kpl kappaletta jaljella szt sztuk sztuki sztuka stk stuck";
const AT_LEAST: &str = "over morethan only yli vain ponad powyzej uber";

pub fn read(cell: &str, column: &Column, kind: AvailabilityKind, layout: &Layout) -> Result<bool, Invalid> {
    as_given(cell, layout).or_else(|| meaning(cell, kind)).ok_or_else(|| {
        let heading = quoted(&column.heading.text);
        let value = quoted(cell);
        let options = format!("--available {value} or --sold-out {value}");
        Invalid::request(if cell.is_empty() {
            format!("{heading} is empty; fill it in, or say what that means with {options}")
        } else if kind == AvailabilityKind::State && has_items(cell).is_some() {
            format!("{value} under {heading} could be items or days; give --stock-column {heading}, or {options}")
        } else {
            format!("{value} under {heading} is no known availability; give {options}, or --ignore-column {heading}")
        })
    })
}

/// What `--available` or `--sold-out` says of the cell.
pub fn as_given(cell: &str, layout: &Layout) -> Option<bool> {
    let is_given = |values: &[String]| values.iter().any(|value| folded(value) == folded(cell));
    if is_given(&layout.available) { Some(true) } else { is_given(&layout.sold_out).then_some(false) }
}

pub fn of_state(cell: &str) -> Option<bool> {
    meaning(cell, AvailabilityKind::State)
}

/// Refuses a cell like `0` or `sold out` under a heading like `Quantity`, which is not read.
pub fn check_unread(cell: &str, column: &Column) -> Result<(), Invalid> {
    if meaning(cell, AvailabilityKind::Stock) != Some(false) {
        return Ok(());
    }
    let heading = quoted(&column.heading.text);
    let remedy = format!("give --stock-column {heading} or --ignore-column {heading}");
    Err(Invalid::request(format!("{} under {heading} may mean sold out; {remedy}", quoted(cell))))
}

fn meaning(cell: &str, kind: AvailabilityKind) -> Option<bool> {
    let yes = kind != AvailabilityKind::SoldOut;
    if cell.contains(|c: char| c.is_ascii_digit()) {
        return match cell.strip_suffix(".0").unwrap_or(cell) {
            "1" => Some(yes),
            "0" => Some(!yes),
            _ if kind == AvailabilityKind::SoldOut => None,
            _ => count(cell, kind),
        };
    }
    let word = letters(cell.split_once("schema.org/").map_or(cell, |(_, name)| name));
    [(YES, yes), (NO, !yes), (IN_STOCK, true), (SOLD_OUT, false), (ON_ORDER, false)]
        .into_iter()
        .find_map(|(words, is_available)| is_among(&word, words).then_some(is_available))
}

/// Like `5`, `10+`, `yli 10 kpl` or `In stock (3)`.
fn count(cell: &str, kind: AvailabilityKind) -> Option<bool> {
    if !cell.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "+-−–>≥=().,:".contains(c)) {
        return None;
    }
    let start = cell.find(|c: char| c.is_ascii_digit() || matches!(c, '-' | '−' | '>' | '≥'))?;
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    let before = letters(&cell[..start]);
    let after = letters(&cell[end..]);
    let names_items = |words: &str| is_among(words, PIECES) || is_among(words, IN_STOCK);
    let is_known_before = before.is_empty() || is_among(&before, AT_LEAST) || is_among(&before, IN_STOCK);
    // "Available 24" and "dostępny 1.3." may say when.
    let is_count = kind == AvailabilityKind::Stock || names_items(&after) || is_among(&before, "instock varastossa");
    if !is_known_before || !(after.is_empty() || names_items(&after)) || !is_count {
        return None;
    }
    // After a word, a dash is no minus.
    let number = &cell[start..end];
    has_items(if before.is_empty() { number } else { number.trim_start_matches(['-', ' ']) })
}

fn has_items(number: &str) -> Option<bool> {
    let is_positive = |text: &str| {
        let Amount { number, currency: None } = Amount::parse(text).ok()? else { return None };
        Some(!number.with(Mark::Point).or(number.with(Mark::Comma))?.is_zero())
    };
    if let Some(least) = number.strip_prefix(['>', '≥']) {
        return is_positive(least.trim_start_matches('=')).map(|_| true);
    }
    match number.split_once(['-', '−', '–']) {
        // More was sold than there was.
        Some(("", owed)) => is_positive(owed).map(|_| false),
        // A range that begins at zero says neither.
        Some((least, most)) => (is_positive(least)? && is_positive(most)?).then_some(true),
        None => is_positive(number),
    }
}

/// The form in which the lists have a word.
pub fn letters(text: &str) -> String {
    let mut letters = String::new();
    for letter in text.chars().filter(|c| c.is_alphabetic()) {
        letters.push_str(deunicode::deunicode_char(letter).unwrap_or("?"));
    }
    letters.to_ascii_lowercase()
}

fn folded(text: &str) -> String {
    composed(text).to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

#[cfg(test)]
mod tests {
    use super::AvailabilityKind::{SoldOut, State, Stock};
    use super::*;

    #[test]
    fn words_and_counts_say_whether_there_is_any() {
        for (kind, available, sold_out) in [
            (State, "in_stock|In Stock|https://schema.org/InStock|KYLLÄ|dostepny|1", "out of stock|Ei varastossa|0"),
            (State, "5 kpl|In stock (3)|Varastossa - 2 kpl|ponad 10 szt.", "0 szt.|pre-order|backorder|FAŁSZ"),
            (Stock, "5|10+|>10|> 0|1-5|1 200|1.200|2,5|yes", "0|0,00|-2|no|brak"),
            (SoldOut, "no|0|in stock", "yes|1|sold out"),
        ] {
            for (cells, expected) in [(available, true), (sold_out, false)] {
                cells.split('|').for_each(|cell| assert_eq!(meaning(cell, kind), Some(expected), "{cell}"));
            }
        }
    }

    #[test]
    fn what_could_mean_either_has_no_meaning() {
        for cell in
            ["", "-", "x", "N/A", "ask", "2-3 days", "24h", "in stock in 3 days", "0-5", "<5", "2026-03-01", "5 €"]
        {
            assert_eq!([State, Stock].map(|kind| meaning(cell, kind)), [None, None], "{cell}");
        }
        assert_eq!([meaning("3", State), meaning("1-3", State), meaning("3", SoldOut)], [None; 3]);
    }
}
