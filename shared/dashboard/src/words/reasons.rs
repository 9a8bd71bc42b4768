//! What the service says in English, such as why it refuses a form, in the viewer's language.
//!
//! The API's wording is the key, as in gettext. `messages/en/reasons.ftl` repeats each text, with placeholders for the
//! parts that vary, and a test fails when the code no longer says it.

use std::cmp::Reverse;
use std::sync::LazyLock;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, PatternElement};
use watchpost_domain::language::Language;

use super::{Argument, text};
use crate::viewer;

/// The placeholders that stand for a whole number.
const NUMBERS: [&str; 3] = ["count", "least", "most"];
/// The placeholder that stands for another reason.
const REASON: &str = "reason";
/// A user's text can look like reasons inside one another.
const MAX_DEPTH: usize = 4;

pub(super) struct Template {
    pub key: &'static str,
    /// The words before the first placeholder.
    start: String,
    /// Each placeholder, with the words after it.
    rest: Vec<(&'static str, String)>,
}

/// Those with the most words come first, since they are the most exact.
pub(super) static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let file = fluent_syntax::parser::parse(include_str!("../../messages/en/reasons.ftl"));
    let entries = file.expect("the tests parse every message").body;
    let mut templates: Vec<_> = entries.into_iter().filter_map(Template::of).collect();
    templates.sort_by_key(|template| Reverse(template.words().map(str::len).sum::<usize>()));
    templates
});

impl Template {
    fn of(entry: Entry<&'static str>) -> Option<Self> {
        let Entry::Message(message) = entry else { return None };
        let mut template = Self { key: message.id.name, start: String::new(), rest: Vec::new() };
        for element in message.value?.elements {
            let words = template.rest.last_mut().map_or(&mut template.start, |(_, words)| words);
            match element {
                PatternElement::TextElement { value } => words.push_str(value),
                PatternElement::Placeable { expression: Expression::Inline(inline) } => match inline {
                    InlineExpression::StringLiteral { value } => words.push_str(value),
                    InlineExpression::VariableReference { id } => template.rest.push((id.name, String::new())),
                    _ => return None,
                },
                PatternElement::Placeable { .. } => return None,
            }
        }
        Some(template)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.start).chain(self.rest.iter().map(|(_, words)| words)).map(String::as_str)
    }

    /// What stands in each placeholder, if the text is this template's.
    fn read(&self, english: &str, depth: usize) -> Option<Vec<(&'static str, Argument)>> {
        let mut unread = english.strip_prefix(&self.start)?;
        let mut arguments = Vec::new();
        for (position, (name, words)) in self.rest.iter().enumerate() {
            let is_last = position + 1 == self.rest.len();
            let (value, after) = if is_last { (unread.strip_suffix(words)?, "") } else { unread.split_once(words)? };
            let argument = match *name {
                name if NUMBERS.contains(&name) => Argument::Number(value.replace(',', "").parse().ok()?),
                REASON => translate(value, depth + 1).unwrap_or_else(|| value.to_owned()).into(),
                _ => value.into(),
            };
            arguments.push((*name, argument));
            unread = after;
        }
        unread.is_empty().then_some(arguments)
    }
}

fn translate(english: &str, depth: usize) -> Option<String> {
    if depth == MAX_DEPTH {
        return None;
    }
    TEMPLATES.iter().find_map(|template| Some(text(template.key, template.read(english, depth)?)))
}

/// A text that has no message, such as a library's, stays as it is. So does one that is translated already.
pub fn translated(english: &str) -> String {
    let translation = (viewer::language() != Language::En).then(|| translate(english, 0));
    translation.flatten().unwrap_or_else(|| english.to_owned())
}
