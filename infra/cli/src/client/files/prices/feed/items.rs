//! The items of an XML feed, one at a time.

use std::io::BufRead;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{Error, NsReader, XmlVersion};

use super::item::{Element, Item};
use crate::client::files::records::Fault;

const GOOGLE_NAMESPACE: &str = "://base.google.com/ns/1.0";
/// Of elements within an item. A rate's price is the deepest that is read.
const MAX_KEPT_DEPTH: usize = 2;

pub struct Items<R> {
    xml: NsReader<R>,
    buffer: Vec<u8>,
    line: u64,
    depth: usize,
}

impl<R: BufRead> Items<R> {
    pub fn new(text: R) -> Self {
        let mut xml = NsReader::from_reader(text);
        xml.config_mut().expand_empty_elements = true;
        // Feeds that are put together as text leave the `&` of a link as it is.
        xml.config_mut().allow_dangling_amp = true;
        Self { xml, buffer: Vec::new(), line: 1, depth: 0 }
    }

    pub fn read(&mut self) -> Result<Option<Item>, Fault> {
        // The item, and the elements that are open within it.
        let mut open: Vec<Element> = Vec::new();
        let mut item_line = self.line;
        loop {
            self.line += self.buffer.iter().filter(|byte| **byte == b'\n').count() as u64;
            self.buffer.clear();
            match self.xml.read_event_into(&mut self.buffer).map_err(|error| (self.line, explain(&error)))? {
                Event::Start(start) => {
                    self.depth += 1;
                    if open.is_empty() {
                        item_line = self.line;
                    }
                    if !open.is_empty() || matches!(start.local_name().as_ref(), "item" | "entry") {
                        open.push(element(&self.xml, &start).map_err(|error| (self.line, explain(&error)))?);
                    }
                }
                Event::End(_) => {
                    self.depth -= 1;
                    let Some(closed) = open.pop() else { continue };
                    match open.len() {
                        0 => return Ok(Some(Item::new(item_line, closed.children))),
                        depth @ ..=MAX_KEPT_DEPTH => open[depth - 1].children.push(closed),
                        _ => {}
                    }
                }
                Event::Text(text) => append(&mut open, &text),
                Event::CData(text) => append(&mut open, &text),
                Event::GeneralRef(reference) => match (resolved(&reference), open.last_mut()) {
                    (Some(text), Some(element)) => element.text.push_str(&text),
                    (None, Some(element)) => element.flaw = Some("has an entity that XML does not know"),
                    (_, None) => {}
                },
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => return Err((self.line, "the XML breaks off; the file may be cut short".to_owned())),
                _ => {}
            }
        }
    }
}

fn append(open: &mut [Element], text: &str) {
    if let [_, .., element] = open {
        element.text.push_str(text);
    }
}

fn element<R>(xml: &NsReader<R>, start: &BytesStart) -> Result<Element, Error> {
    let (local, prefix) = start.name().decompose();
    let is_in_namespace = || match xml.resolver().resolve_element(start.name()).0 {
        ResolveResult::Bound(namespace) => namespace.into_inner().ends_with(GOOGLE_NAMESPACE),
        _ => false,
    };
    let is_googles = prefix.is_some_and(|prefix| prefix.into_inner() == "g" || is_in_namespace());
    // Another's `media:title` is not the title, but `atom:title` under `atom:entry` is.
    let is_foreign = prefix.is_some() && !is_googles && !is_atom(xml, start);
    let name = if is_foreign { start.name().into_inner() } else { local.into_inner() };
    let mut element = Element { name: name.to_owned(), is_googles, ..Element::default() };
    for attribute in start.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(|_| attribute.value.clone());
        match (name, attribute.key.into_inner()) {
            ("link", "href") => element.text = value.into_owned(),
            // An Atom link to an image or the like.
            ("link", "rel") if value != "alternate" => element.name = format!("link {value}"),
            (_, "currency") => element.text = format!("{value} "),
            _ => {}
        }
    }
    Ok(element)
}

fn is_atom<R>(xml: &NsReader<R>, start: &BytesStart) -> bool {
    let (namespace, _) = xml.resolver().resolve_element(start.name());
    matches!(namespace, ResolveResult::Bound(namespace) if namespace.into_inner() == "http://www.w3.org/2005/Atom")
}

fn resolved(reference: &BytesRef) -> Option<String> {
    match reference.resolve_char_ref().ok()? {
        Some(character) => Some(character.to_string()),
        None => resolve_predefined_entity(reference).map(str::to_owned),
    }
}

fn explain(error: &Error) -> String {
    match error {
        Error::Encoding(_) => "it is not UTF-8; name its encoding in its first line, or give --encoding".to_owned(),
        Error::Io(error) => error.to_string(),
        error => format!("it is not valid XML: {error}"),
    }
}
