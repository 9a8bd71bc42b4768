//! A feed's item as a row: one text for each name among its elements.

use watchpost_domain::Invalid;

/// One of an item's own elements, or one inside that.
#[derive(Default)]
pub struct Element {
    /// Without the prefix if it is Google's.
    pub name: String,
    pub is_googles: bool,
    pub text: String,
    pub children: Vec<Element>,
    /// Why its text cannot be trusted, which matters only if it is read.
    pub flaw: Option<&'static str>,
}

pub struct Item {
    pub line: u64,
    elements: Vec<Element>,
}

impl Item {
    pub fn new(line: u64, elements: Vec<Element>) -> Self {
        let mut elements: Vec<_> = elements.into_iter().map(Element::flattened).collect();
        // Google's come first, since Atom has an `id` of its own beside `g:id`.
        elements.sort_by(|one, other| (&one.name, !one.is_googles).cmp(&(&other.name, !other.is_googles)));
        elements.dedup_by(|later, first| {
            let is_repeat = later.name == first.name;
            if is_repeat && later.is_googles == first.is_googles {
                first.absorb(later);
            }
            is_repeat
        });
        Self { line, elements }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.elements.iter().map(|element| &element.name)
    }

    pub fn text(&self, at: usize) -> Result<&str, Invalid> {
        let Element { name, text, flaw, .. } = &self.elements[at];
        match flaw {
            Some(flaw) => Err(Invalid::request(format!("<{name}> {flaw}; correct it, or give --ignore-column {name}"))),
            None => Ok(text.trim()),
        }
    }
}

impl Element {
    /// Writes a shipping rate as the feed's text form does.
    fn flattened(mut self) -> Self {
        if self.children.is_empty() {
            return self;
        }
        let part = |name| self.children.iter().find(|child| child.name == name).map_or("", |child| child.text.trim());
        let is_rate = self.name == "shipping" && !(part("country").is_empty() && part("price").is_empty());
        if is_rate {
            self.text = format!("{}:::{}", part("country"), part("price"));
        } else {
            self.flaw = Some("has elements inside it");
        }
        self
    }

    fn absorb(&mut self, repeat: &Self) {
        self.flaw = self.flaw.or(repeat.flaw);
        if self.name == "shipping" && self.text.contains(':') && repeat.text.contains(':') {
            self.text.push(',');
            self.text.push_str(&repeat.text);
        } else if self.text.trim() != repeat.text.trim() {
            self.flaw = Some("is given twice");
        }
    }
}
