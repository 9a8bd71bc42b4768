//! Form controls. Each shows what was typed, and the service's refusal if that names it.

use maud::{Markup, Render, html};

use super::format::sentence;
use crate::visit::Visit;

/// Parts a detail like `items[2]: parcel_id: it is ...` into its field and the rest.
pub fn split_fault(detail: &str) -> (Option<&str>, &str) {
    let is_field =
        |name: &str| name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"_[]".contains(&b));
    let (mut field, mut rest) = (None, detail);
    while let Some((name, after)) = rest.split_once(": ").filter(|(name, _)| is_field(name)) {
        (field, rest) = (Some(name), after);
    }
    (field, rest)
}

/// `name` is the API's name for the field, which is how a refusal finds it.
pub struct Field<'a> {
    visit: &'a Visit,
    name: &'a str,
    label: &'a str,
    hint: &'a str,
    example: Option<&'a str>,
    required: bool,
}

pub fn field<'a>(visit: &'a Visit, name: &'a str, label: &'a str) -> Field<'a> {
    Field { visit, name, label, hint: "", example: None, required: false }
}

impl<'a> Field<'a> {
    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn example(self, example: &'a str) -> Self {
        Self { example: Some(example), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    fn fault(&self) -> Option<&str> {
        let (field, fault) = split_fault(&self.visit.refusal.as_ref()?.detail);
        (field == Some(self.name)).then_some(fault)
    }

    fn note(&self) -> Markup {
        html! {
            @match self.fault() {
                Some(fault) => small.fault id={ (self.name) "-note" } { (sentence(fault)) },
                None => small id={ (self.name) "-note" } { (self.hint) },
            }
        }
    }

    fn around(&self, control: Markup) -> Markup {
        html! { div.field { label for=(self.name) { (self.label) } (control) (self.note()) } }
    }

    pub fn input(self, kind: &str) -> Markup {
        let (name, faulty) = (self.name, self.fault().is_some());
        self.around(html! {
            input id=(name) name=(name) type=(kind) value=[self.visit.form.get(name).filter(|_| kind != "file")]
                placeholder=[self.example] required[self.required] autocomplete="off" spellcheck="false"
                autofocus[faulty] aria-invalid=[faulty.then_some("true")] aria-describedby={ (name) "-note" };
        })
    }

    pub fn lines(self, rows: u8) -> Markup {
        let (name, faulty) = (self.name, self.fault().is_some());
        self.around(html! {
            textarea id=(name) name=(name) rows=(rows) placeholder=[self.example] autocomplete="off" spellcheck="false"
                autocapitalize="off" autofocus[faulty] aria-invalid=[faulty.then_some("true")]
                aria-describedby={ (name) "-note" } { (self.visit.form.text(name)) }
        })
    }

    /// Checkboxes, each with its value, label and description.
    pub fn choices<'c>(self, choices: impl IntoIterator<Item = (&'c str, Markup, &'c str)>) -> Markup {
        html! {
            fieldset.field aria-describedby={ (self.name) "-note" } {
                legend { (self.label) }
                div.choices {
                    @for (value, label, about) in choices {
                        label.choice {
                            input type="checkbox" name=(self.name) value=(value) checked[self.visit.form.has(self.name, value)];
                            span { (label) small { (about) } }
                        }
                    }
                }
                (self.note())
            }
        }
    }
}

pub fn post(visit: &Visit, action: &str, content: Markup) -> Markup {
    html! { form method="post" action=(action) { (visit.tokens()) (content) } }
}

/// A form that is one button.
pub fn action(visit: &Visit, action: &str, label: impl Render) -> Markup {
    post(visit, action, html! { button.button { (label) } })
}

/// A page's one form, as a card with its buttons at the foot.
pub fn sheet(visit: &Visit, (action, back): (&str, &str), fields: Markup, submit: Markup) -> Markup {
    html! {
        form.card.sheet method="post" action=(action) {
            (visit.tokens())
            div.padded.stack { (fields) }
            footer { (submit) a.button href=(back) { "Cancel" } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_belongs_to_the_innermost_field() {
        assert_eq!(split_fault("items[2]: polygon: it is bad: very"), (Some("polygon"), "it is bad: very"));
        assert_eq!(split_fault("the endpoint is paused: enable it"), (None, "the endpoint is paused: enable it"));
    }
}
