//! A column's heading, and the headings that we know in English, Finnish, Polish and German.

use watchpost_domain::amount::Denomination;
use watchpost_domain::text;

/// Names in lower case without punctuation, parted by spaces. A name of an earlier rank beats any of a later one.
pub type Ranks = &'static [&'static str];

pub const PRODUCT: Ranks = &[
    "canonicalproductid",
    "productid sku ean gtin tuotekoodi tuotenumero tuotetunnus tuotetunnussku idproduktu kodproduktu",
    "variantsku productcode itemid itemnumber tuotenro eankoodi kodean kodtowaru indeks artikelnummer artikelnr artnr",
    "id",
];
pub const PRICE: Ranks = &[
    "price hinta cena",
    "regularprice variantprice unitprice salesprice sellingprice retailprice grossprice netprice \
     normaalihinta myyntihinta verollinenhinta verotonhinta hintasisalv \
     cenaregularna cenasprzedaży cenadetaliczna cenabrutto cenanetto \
     preis regulärerpreis verkaufspreis bruttopreis nettopreis",
    "saleprice",
];
pub const SALE_PRICE: Ranks = &["saleprice specialprice promoprice discountprice discountedprice \
     alehinta alennushinta alennettuhinta tarjoushinta kampanjahinta \
     cenapromocyjna cenaobniżona obniżonacena cenawyprzedażowa angebotspreis sonderpreis aktionspreis"];
pub const CURRENCY: Ranks = &[
    "currency valuutta waluta",
    "currencycode currencyid pricecurrency curr ccy valuuttakoodi kodwaluty währung waehrung valuta",
];

const PRICE_STEMS: &str = "price hinta cena preis";
const SALE_STEMS: &str = "special promo discount alehin alennu tarjou kampanj wyprzeda angebot sonder aktion \
     alennet obniżon obniżce rabacie przecen reduced reduzier";
const START_WORDS: &str = "start starts from begins alkaa alku alkupäivä alkupvm od rozpoczęcia początek beginnt ab \
     von begin starting since alkaen alkamispäivä beginn startdatum";
const END_WORDS: &str = "end ends to until päättyy loppuu loppu loppupvm päättymispäivä do zakończenia koniec endet \
     bis ending till through thru expires expiry expiration asti saakka loppupäivä ende deadline enddatum ablaufdatum";
/// A date that is neither a start nor an end is read as a period, so that it is refused and not overlooked.
const PERIOD_WORDS: &str = "effective period valid date dates voimassa pvm päivämäärä okres data zeitraum datum \
     validity voimassaolo ważne ważna ważny ważności obowiązuje gültig gueltig gültigkeit";
/// Dates in a record's own history, which bound no sale.
const HISTORY_STEMS: &str = "creat updat modif added pub export luotu päivitet muokat lisätty \
     utworz aktualiz modyfik dodan erstell geändert änderung aktualis";
/// As in `Price in EUR` and `Cena w zł`.
pub const IN_WORDS: &str = "in w";
const GTIN_WORDS: &str = "ean gtin upc";
const PROSE_WORDS: &str = "note notes comment comments name title description \
     nimi tuotenimi kuvaus huom lisätiedot nazwa opis uwagi bezeichnung beschreibung bemerkung";

#[derive(Clone, Copy, PartialEq)]
pub enum SaleDate {
    Start,
    End,
    Period,
}

#[derive(Clone)]
pub struct Heading {
    pub text: String,
    /// As in `Cena (PLN)` or `price_eur`.
    pub currency: Option<Denomination>,
    pub is_gtin: bool,
    /// What Google's `shipping(country:price)` lists in its brackets.
    pub parts: Vec<String>,
    /// In lower case, without the currency.
    words: Vec<String>,
    name: String,
}

impl Heading {
    pub fn new(written: &str) -> Self {
        let text = text::composed(written.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        let mut currency = None;
        let mut kept = Vec::new();
        // Google's feeds put `g:` before each name.
        let (title, parts) = split_parts(text.strip_prefix("g:").unwrap_or(&text));
        for word in words(title) {
            match Denomination::of_word(word) {
                // In "Price $ (CAD)" the code says more.
                Some(found) => {
                    kept.pop_if(|last: &mut String| is_among(last, IN_WORDS));
                    currency = currency.filter(|known: &Denomination| known.code().is_some()).or(Some(found))
                }
                None => kept.push(word.to_lowercase()),
            }
        }
        let is_gtin = kept.iter().any(|word| is_among(word, GTIN_WORDS));
        Self { text, currency, is_gtin, parts, name: kept.concat(), words: kept }
    }

    /// Lower is better. `price` beats `price_usd`, which is likely converted from it.
    pub fn rank(&self, ranks: Ranks) -> Option<usize> {
        let rank = ranks.iter().position(|names| is_among(&self.name, names))?;
        Some(2 * rank + usize::from(self.currency.is_some()))
    }

    pub fn is_among(&self, ranks: Ranks) -> bool {
        self.rank(ranks).is_some()
    }

    /// Whether it is one of these but for letters that could not be decoded.
    pub fn is_garbled(&self, ranks: Ranks) -> bool {
        let is_alike = |known: &str| known.chars().filter(char::is_ascii).eq(self.name.chars().filter(char::is_ascii));
        self.text.contains(char::REPLACEMENT_CHARACTER) && ranks.iter().flat_map(|names| names.split(' ')).any(is_alike)
    }

    /// At a word's start, or at its end as in `toimituskulut`, where a plural's ending may follow.
    pub fn has_stem(&self, stems: &str) -> bool {
        let has = |word: &str, stem| word.starts_with(stem) || word.trim_end_matches('t').ends_with(stem);
        stems.split(' ').any(|stem| self.words.iter().any(|word| has(word, stem)))
    }

    /// How well it matches a name that the user gave. Lower is better.
    pub fn distance(&self, given: &Self) -> Option<usize> {
        let has_name = self.name == given.name && !given.name.is_empty();
        [self.text == given.text, has_name && self.currency == given.currency, has_name && given.currency.is_none()]
            .iter()
            .position(|matches| *matches)
    }

    pub fn mentions_price(&self) -> bool {
        PRICE_STEMS.split(' ').any(|stem| self.words.iter().any(|word| word.ends_with(stem)))
    }

    pub fn mentions_sale(&self) -> bool {
        let has_stem = |word: &String| SALE_STEMS.split(' ').any(|stem| word.starts_with(stem));
        self.has_word("sale ale") || self.words.iter().any(has_stem)
    }

    pub fn sale_date(&self) -> Option<SaleDate> {
        if self.mentions_sale() { self.date_kind() } else { None }
    }

    /// A start or an end that does not say of what, like `Valid to` or `Data od`.
    pub fn bare_date(&self) -> Option<SaleDate> {
        let is_bare = self.has_word(PERIOD_WORDS) && self.has_only_date_words();
        self.date_kind().filter(|kind| is_bare && *kind != SaleDate::Period)
    }

    pub fn suggests_date(&self) -> bool {
        self.has_word(PERIOD_WORDS) || self.has_only_date_words()
    }

    pub fn bounds_no_sale(&self) -> bool {
        self.name == "availabilitydate"
            || HISTORY_STEMS.split(' ').any(|stem| self.words.iter().any(|word| word.starts_with(stem)))
    }

    fn date_kind(&self) -> Option<SaleDate> {
        match (self.has_word(START_WORDS), self.has_word(END_WORDS)) {
            (true, false) => Some(SaleDate::Start),
            (false, true) => Some(SaleDate::End),
            (true, true) => Some(SaleDate::Period),
            (false, false) => self.has_word(PERIOD_WORDS).then_some(SaleDate::Period),
        }
    }

    fn has_only_date_words(&self) -> bool {
        let is_known = |word: &String| [START_WORDS, END_WORDS, PERIOD_WORDS].iter().any(|known| is_among(word, known));
        !self.words.is_empty() && self.words.iter().all(is_known)
    }

    /// Whether a bare number would be out of place under it.
    pub fn is_prose(&self) -> bool {
        self.text.is_empty() || is_among(&self.name, PROSE_WORDS)
    }

    /// Numbers, like a tax rate, do not count.
    pub fn has_only_words(&self, lists: &[&str]) -> bool {
        let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        self.words.iter().all(|word| is_number(word) || lists.iter().any(|known| is_among(word, known)))
    }

    pub fn has_word(&self, among: &str) -> bool {
        self.words.iter().any(|word| is_among(word, among))
    }
}

fn split_parts(text: &str) -> (&str, Vec<String>) {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some((title, parts)) if parts.contains(':') && title.trim().eq_ignore_ascii_case("shipping") => {
            (title, parts.split(':').map(|part| words(part).concat().to_lowercase()).collect())
        }
        _ => (text, Vec::new()),
    }
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Parts `salePrice (€)` into `sale`, `Price` and `€`.
pub fn words(text: &str) -> Vec<&str> {
    let is_sign = |c: char| "€$£¥".contains(c);
    let mut words = Vec::new();
    for mut rest in text.split(|c: char| !c.is_alphanumeric() && !is_sign(c)).filter(|run| !run.is_empty()) {
        let begins_word =
            |previous: char, c: char| previous.is_lowercase() && c.is_uppercase() || is_sign(previous) != is_sign(c);
        while let Some((_, (at, _))) =
            rest.chars().zip(rest.char_indices().skip(1)).find(|(previous, (_, c))| begins_word(*previous, *c))
        {
            words.push(&rest[..at]);
            rest = &rest[at..];
        }
        words.push(rest);
    }
    words
}
