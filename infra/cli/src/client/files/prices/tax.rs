//! Prices with and without tax. Where a file has both, only the user knows which one shoppers pay.

use watchpost_domain::text::quoted;

use super::heading::Heading;
use super::lookup::Column;

/// With or without. Alone, as `Brutto`, these head a price too.
const BASES: &str = "brutto netto gross net verollinen veroton incl excl inc ex including excluding inclusive \
     exclusive included excluded inkl exkl zzgl sis ilman z bez with without mit ohne";
/// A heading's words part at capitals, so `MwSt` begins with `mw`.
const TAXES: &str = "vat alv alv0 tax taxes gst mwst mw ust podatkiem podatku veroa";
/// Also within a word, as in `Bruttopreis`.
const TAX_STEMS: &str = "brutto netto verolli veroto grossprice netprice inclvat exclvat incltax excltax";
const BARE_BASES: &str = "brutto netto gross net verollinen veroton incl excl";
/// What the shop paid, and other amounts that are not the product's price.
const OTHER_STEMS: &str = "cost purchase osto hankinta zakup einkauf shipping delivery toimitu dostaw wysył versand";

pub fn check_rivals(price: &Column, unread: &[Column]) -> Result<(), String> {
    let Some(rival) = unread.iter().find(|column| is_taxed_price(&column.heading)) else { return Ok(()) };
    let [price, rival] = [price, rival].map(|column| quoted(&column.heading.text));
    Err(format!("both {price} and {rival} could be the price, with or without tax; give --price-column"))
}

fn is_taxed_price(heading: &Heading) -> bool {
    let has_basis = heading.has_word(BARE_BASES) || heading.has_stem(TAX_STEMS);
    let has_tax = heading.has_word(TAXES);
    if heading.has_stem("price hinta cena preis") {
        (has_basis || has_tax) && !heading.has_stem(OTHER_STEMS) && !heading.mentions_sale()
    } else {
        (has_basis || has_tax && heading.has_word(BASES)) && heading.has_only_words(&[BASES, TAXES, "st"])
    }
}
