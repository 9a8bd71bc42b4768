//! A Google Merchant feed in RSS or Atom. An item's elements are found as a sheet's columns are.

mod item;
mod items;

use std::io::{BufReader, Read};

use anyhow::Result;
use encoding_rs::Encoding;
use quick_xml::events::Event;
use watchpost_domain::Invalid;
use watchpost_sheets::money::Money;

use self::item::Item;
use self::items::Items;
use super::currency::Fallback;
use super::fields::FieldSets;
use super::layout::Layout;
use super::lookup::Column;
use super::marks::Marks;
use super::row::{Cells, RowReader};
use super::tally::Tally;
use crate::client::files::records::Fault;
use crate::client::files::text::Meter;

/// Not every `<`, with which a sheet's title could begin.
pub fn is_xml(head: &[u8]) -> bool {
    matches!(head.trim_ascii_start(), [b'<', b'?' | b'!' | b'a'..=b'z' | b'A'..=b'Z', ..])
}

pub fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match quick_xml::Reader::from_reader(start.trim_ascii_start()).read_event() {
        // A declaration that could be read as it is cannot be in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => declaration.encoder().map(Encoding::output_encoding),
        _ => None,
    }
}

pub fn read(text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let reader = RowReader::new(layout, Fallback::new(layout.currency));
    let mut field_sets = FieldSets::new(layout, "items");
    let mut marks = Marks::new(layout.decimal, std::iter::empty());
    let meter = Meter::default();
    let mut items = Items::new(BufReader::new(meter.watch(text)));
    let mut has_items = false;
    loop {
        let item = match items.read() {
            Ok(Some(item)) => item,
            Ok(None) if has_items => return Ok(marks.unsettled()),
            Ok(None) => return Err(tally.refusal("it has no <item> or <entry>, as a Google Merchant feed does")),
            Err(fault) => return Ok(Some(fault)),
        };
        has_items = true;
        meter.end_record();
        let columns = field_sets.columns(item.names(), tally);
        let offer = columns.and_then(|columns| reader.read(columns, &mut ItemCells { item: &item, marks: &mut marks }));
        marks.end_row(offer.as_ref().ok().map(|offer| offer.currency));
        tally.add(item.line, offer)?;
    }
}

struct ItemCells<'a> {
    item: &'a Item,
    marks: &'a mut Marks,
}

impl Cells for ItemCells<'_> {
    fn text(&self, column: &Column) -> Result<&str, Invalid> {
        self.item.text(column.at)
    }

    fn id(&self, column: &Column) -> Result<&str, Invalid> {
        self.text(column)
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        self.marks.money(self.item.line, self.item.text(column.at)?)
    }
}
