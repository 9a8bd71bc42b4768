//! The columns of records that name their own fields, as JSON objects and a feed's items do.

use std::collections::HashMap;

use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::columns::Columns;
use super::heading::Heading;
use super::layout::Layout;
use super::tally::Tally;

const MAX_KNOWN_SETS: usize = 1024;

/// Records may leave out their empty fields, so one file can have many sets of them.
pub struct FieldSets<'a> {
    layout: &'a Layout,
    /// What the format calls its records.
    records: &'static str,
    /// By the names, each ended with a zero byte.
    known: HashMap<String, Result<Columns, Invalid>>,
    /// Of the product and the price, which must stay in the fields where the first record had them.
    first: Option<[Heading; 2]>,
}

impl<'a> FieldSets<'a> {
    pub fn new(layout: &'a Layout, records: &'static str) -> Self {
        Self { layout, records, known: HashMap::new(), first: None }
    }

    pub fn columns<'n>(
        &mut self,
        names: impl Iterator<Item = &'n String> + Clone,
        tally: &mut Tally,
    ) -> Result<&Columns, Invalid> {
        let key: String = names.clone().flat_map(|name| [name, "\0"]).collect();
        if !self.known.contains_key(&key) {
            if self.known.len() == MAX_KNOWN_SETS {
                self.known.clear();
            }
            let headings: Vec<_> = names.map(|name| Heading::new(name)).collect();
            let columns = self.find(&headings).inspect(|columns| tally.use_columns(&headings, columns));
            self.known.insert(key.clone(), columns);
        }
        self.known[&key].as_ref().map_err(Invalid::clone)
    }

    fn find(&mut self, headings: &[Heading]) -> Result<Columns, Invalid> {
        let missing = || format!("there is no {}", Columns::missing(headings, self.layout).join(" and no "));
        let found = Columns::find(headings, self.layout).and_then(|columns| columns.ok_or_else(missing));
        let columns = found.map_err(Invalid::request)?;
        let own = [&columns.product.heading, &columns.price.heading];
        let first = self.first.get_or_insert_with(|| own.map(Heading::clone));
        for ((here, before), option) in own.into_iter().zip(&*first).zip(["--product-column", "--price-column"]) {
            if here.distance(before).is_none() {
                let [here, before] = [here, before].map(|heading| quoted(&heading.text));
                let why = format!("it has {here} where earlier {} have {before}; give {option}", self.records);
                return Err(Invalid::request(why));
            }
        }
        Ok(columns)
    }
}
