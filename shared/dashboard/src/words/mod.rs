//! The dashboard's words, which live in `messages/` as Fluent files. The console's own pages are written in English.

mod catalogue;
mod reasons;

use fluent_bundle::{FluentArgs, FluentValue};
use maud::{Markup, PreEscaped, Render};

pub use self::reasons::translated;
use crate::viewer;

/// A message in the viewer's language: `t!("key")` or `t!("key", count = 3)`. The tests need the key to be a literal.
macro_rules! t {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::words::text($key, vec![$((stringify!($name), $crate::words::Argument::from($value))),*])
    };
}

/// The same for a message that has markup, such as a link, among its arguments.
macro_rules! t_html {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::words::markup($key, vec![$((stringify!($name), $crate::words::Argument::from($value))),*])
    };
}

pub enum Argument {
    /// It is written as the language writes numbers, and can choose a plural form.
    Number(u64),
    Text(String),
    Markup(Markup),
}

macro_rules! arguments {
    ($($kind:ty => |$value:ident| $argument:expr,)*) => {
        $(impl From<$kind> for Argument {
            fn from($value: $kind) -> Self {
                $argument
            }
        })*
    };
}

arguments! {
    u64 => |number| Self::Number(number),
    u32 => |number| Self::Number(number.into()),
    usize => |number| Self::Number(number as u64),
    String => |text| Self::Text(text),
    &String => |text| Self::Text(text.clone()),
    &str => |text| Self::Text(text.to_owned()),
    Markup => |markup| Self::Markup(markup),
}

pub fn text(key: &str, arguments: Vec<(&str, Argument)>) -> String {
    format(key, arguments, |text| text)
}

/// A message's own words hold no character that HTML reads, which a test sees to.
pub fn markup(key: &str, arguments: Vec<(&str, Argument)>) -> Markup {
    PreEscaped(format(key, arguments, |text| text.render().into_string()))
}

fn format(key: &str, arguments: Vec<(&str, Argument)>, escape: fn(String) -> String) -> String {
    let value = |argument| match argument {
        Argument::Number(number) => FluentValue::from(number),
        Argument::Text(text) => escape(text).into(),
        Argument::Markup(markup) => markup.into_string().into(),
    };
    let arguments: FluentArgs = arguments.into_iter().map(|(name, argument)| (name, value(argument))).collect();
    let bundle = catalogue::bundle(viewer::language());
    let Some(pattern) = bundle.get_message(key).and_then(|message| message.value()) else { return key.to_owned() };
    bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned()
}

// Last, so that it sees the macros.
#[cfg(test)]
mod tests;
