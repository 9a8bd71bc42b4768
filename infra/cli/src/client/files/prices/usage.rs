//! Which of a file's columns were read, for what, and which were left. Objects differ, so it gathers over the file.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use watchpost_domain::text::quoted;

use super::columns::{Columns, Role};
use super::heading::Heading;
use super::layout::Layout;

/// Objects can have any number of different fields.
const MAX_HEADINGS: usize = 500;
const MAX_SHOWN_UNUSED: usize = 30;

pub struct Usage {
    used: Vec<(Role, Vec<String>)>,
    seen: Vec<Heading>,
    /// Each option that names a column which has not been seen yet, with that name.
    awaited: Vec<(&'static str, Heading)>,
}

impl Usage {
    pub fn new(layout: &Layout) -> Self {
        let awaited = layout.named_offer_columns().map(|(option, name)| (option, Heading::new(name))).collect();
        Self { used: Vec::new(), seen: Vec::new(), awaited }
    }

    pub fn add(&mut self, headings: &[Heading], columns: &Columns) {
        if self.used.is_empty() {
            self.used = columns.roles().map(|(role, _)| (role, Vec::new())).collect();
        }
        for ((_, known), (_, found)) in self.used.iter_mut().zip(columns.roles()) {
            for column in found {
                if !known.contains(&column.heading.text) {
                    known.push(column.heading.text.clone());
                }
            }
        }
        for heading in headings.iter().filter(|heading| !heading.text.is_empty()) {
            self.awaited.retain(|(_, given)| heading.distance(given).is_none());
            if self.seen.len() < MAX_HEADINGS && self.seen.iter().all(|seen| seen.text != heading.text) {
                self.seen.push(heading.clone());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.used.is_empty()
    }

    /// Fails if an option names a column that the file does not have.
    pub fn check(&self) -> Result<(), String> {
        match self.awaited.first() {
            Some((option, given)) => Err(format!("there is no column {} for {option}", quoted(&given.text))),
            None => Ok(()),
        }
    }

    pub fn describe(&self) -> String {
        let describe = |(role, names): &(Role, Vec<String>)| {
            let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
            (!names.is_empty()).then(|| format!("the {} from {}", role.noun, names.join(" or ")))
        };
        let used: Vec<_> = self.used.iter().filter_map(describe).collect();
        let mut text = format!("reading {}", used.join(", "));
        let mut unused: Vec<_> = self.unused().collect();
        // Another price is what the user most needs to know of.
        unused.sort_by_key(|heading| !is_price(heading));
        if !unused.is_empty() {
            let shown: Vec<_> = unused.iter().take(MAX_SHOWN_UNUSED).map(|heading| quoted(&heading.text)).collect();
            text += &format!("; not using {}", shown.join(", "));
        }
        if unused.len() > MAX_SHOWN_UNUSED {
            text += &format!(" and {} more", unused.len() - MAX_SHOWN_UNUSED);
        }
        text
    }

    fn unused(&self) -> impl Iterator<Item = &Heading> {
        self.seen.iter().filter(|heading| self.used.iter().all(|(_, names)| !names.contains(&heading.text)))
    }
}

fn is_price(heading: &Heading) -> bool {
    heading.mentions_price() && heading.sale_date().is_none()
}

impl Serialize for Usage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (role, names) in &self.used {
            map.serialize_entry(role.key, &names.first())?;
        }
        let unused: Vec<_> = self.unused().map(|heading| &heading.text).collect();
        let prices: Vec<_> = self.unused().filter(|heading| is_price(heading)).map(|heading| &heading.text).collect();
        map.serialize_entry("unused", &unused)?;
        map.serialize_entry("unused_prices", &prices)?;
        map.end()
    }
}
