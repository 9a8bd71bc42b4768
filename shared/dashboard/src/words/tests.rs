use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement, VariantKey};
use maud::html;
use regex::Regex;
use watchpost_domain::language::Language;

use super::catalogue::{bundle, source};
use super::reasons::TEMPLATES;
use super::translated;
use crate::viewer::in_language;

/// What a message holds, in all its variants.
#[derive(Default)]
struct Parts {
    placeholders: BTreeSet<String>,
    words: String,
    /// The variants of each choice that it makes.
    choices: Vec<BTreeSet<&'static str>>,
}

impl Parts {
    fn add_pattern(&mut self, pattern: &Pattern<&'static str>) {
        for element in &pattern.elements {
            match element {
                PatternElement::TextElement { value } => self.words.push_str(value),
                PatternElement::Placeable { expression: Expression::Inline(inline) } => self.add_inline(inline),
                PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
                    self.add_inline(selector);
                    variants.iter().for_each(|variant| self.add_pattern(&variant.value));
                    let name = |key: &VariantKey<&'static str>| match key {
                        VariantKey::Identifier { name } | VariantKey::NumberLiteral { value: name } => *name,
                    };
                    self.choices.push(variants.iter().map(|variant| name(&variant.key)).collect());
                }
            }
        }
    }

    fn add_inline(&mut self, inline: &InlineExpression<&'static str>) {
        match inline {
            InlineExpression::VariableReference { id } => self.placeholders.extend([id.name.to_owned()]),
            InlineExpression::StringLiteral { value } => self.words.push_str(value),
            other => panic!("use only words and placeholders, not {other:?}"),
        }
    }
}

fn messages(language: Language) -> BTreeMap<&'static str, Parts> {
    bundle(language);
    let entries = fluent_syntax::parser::parse(source(language)).unwrap().body;
    let read = |entry| {
        let Entry::Message(message) = entry else { return None };
        let mut parts = Parts::default();
        parts.add_pattern(&message.value.unwrap());
        Some((message.id.name, parts))
    };
    entries.into_iter().filter_map(read).collect()
}

/// The Rust files under a folder of this crate.
fn code_in(folder: &Path) -> String {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let read = |path: &Path| match path.extension() {
        None if path.is_dir() => code_in(path),
        Some(extension) if extension == "rs" && !path.ends_with("tests.rs") => std::fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    entries.map(|entry| read(&entry.unwrap().path())).collect()
}

/// The names of a macro's arguments, from the code that follows its key.
fn argument_names(code: &str) -> BTreeSet<String> {
    let mut depth = 0;
    let mut outermost = String::new();
    for character in code.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            _ if depth == 0 => outermost.push(character),
            _ => {}
        }
    }
    outermost.split(',').filter_map(|argument| Some(argument.split_once(" =")?.0.trim().to_owned())).collect()
}

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_language_lacks_a_key_or_a_placeholder() {
    let english = messages(Language::En);
    let mut faults = Vec::new();
    for language in [Language::Fi, Language::Pl] {
        let other = messages(language);
        for key in english.keys().chain(other.keys()).collect::<BTreeSet<_>>() {
            let [wanted, found] = [&english, &other].map(|all| all.get(key).map(|parts| &parts.placeholders));
            if wanted != found {
                faults.push(format!("{key}: English has {wanted:?}, {language} has {found:?}"));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_polish_plural_has_all_its_forms() {
    let lacks_one = |parts: &Parts| parts.choices.iter().any(|forms| forms.contains("one") && !forms.contains("few"));
    assert_none(
        messages(Language::Pl).iter().filter(|(_, it)| lacks_one(it)).map(|(key, _)| key.to_string()).collect(),
    );
}

#[test]
fn the_code_uses_every_message_and_gives_it_its_placeholders() {
    let code = code_in(Path::new("src")).replace("`t!(", "");
    let english = messages(Language::En);
    let mut unused: BTreeSet<_> = english.keys().copied().collect();
    unused.retain(|key| TEMPLATES.iter().all(|template| template.key != *key));
    let mut faults = Vec::new();
    for call in Regex::new(r#"\bt(_html)?!\(\s*"([^"]+)""#).unwrap().captures_iter(&code) {
        let key = &call[2];
        let given = argument_names(&code[call.get_match().end()..]);
        let message = english.get(key);
        unused.remove(key);
        if message.map(|parts| &parts.placeholders) != Some(&given) {
            faults.push(format!("{key}: the code gives {given:?}, which is not what its message takes"));
        }
        let is_markup = |language| messages(language).get(key).is_some_and(|parts| parts.words.contains(['<', '&']));
        if call.get(1).is_some() && Language::ALL.into_iter().any(is_markup) {
            faults.push(format!("{key}: it is shown as HTML, so it cannot hold < or &"));
        }
    }
    faults.extend(unused.iter().map(|key| format!("{key}: nothing uses it")));
    assert_none(faults);
}

#[test]
fn the_code_still_says_every_reason_that_is_translated() {
    let code = Regex::new(r"\\\n\s*").unwrap().replace_all(&code_in(Path::new("..")), "").replace("\\\"", "\"");
    let is_said = |words: &str| code.contains(words.trim());
    let outdated = TEMPLATES.iter().filter(|template| !template.words().all(is_said));
    assert_none(outdated.map(|template| template.key.to_owned()).collect());
}

#[test]
fn no_message_names_watchpost() {
    for language in Language::ALL {
        assert!(!source(language).to_lowercase().contains("watchpost"), "{language}");
    }
}

#[test]
fn a_reason_is_translated_with_its_values() {
    let polish = |english| in_language(Language::Pl, || translated(english));
    assert_eq!(polish("give 1 to 20000 characters, on one line"), "podaj od 1 do 20\u{a0}000 znaków, w jednym wierszu");
    assert_eq!(polish("what a library said"), "what a library said");
}

#[test]
fn text_in_a_message_with_markup_stays_text() {
    let shown = t_html!("back-to", name = "<b>&");
    assert_eq!(html! { (shown) }.into_string(), "Back to &lt;b&gt;&amp;");
}
