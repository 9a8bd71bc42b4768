//! Form controls. Each shows what was typed, and the service's refusal if that names it.

use maud::{Markup, Render, html};

use super::format::sentence;
use super::typed_time::Precision;
use crate::failure::wording;
use crate::viewer::may_autofocus;
use crate::visit::Visit;

/// `name` is the API's name for the field, which is how a refusal finds it.
pub struct Field<'a> {
    visit: &'a Visit,
    name: &'a str,
    label: String,
    hint: String,
    example: Option<String>,
    required: bool,
}

pub fn field<'a>(visit: &'a Visit, name: &'a str, label: impl Into<String>) -> Field<'a> {
    Field { visit, name, label: label.into(), hint: String::new(), example: None, required: false }
}

impl<'a> Field<'a> {
    pub fn name(&self) -> &'a str {
        self.name
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn example(self, example: impl Into<String>) -> Self {
        Self { example: Some(example.into()), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    fn fault(&self) -> Option<String> {
        let refusal = self.visit.refusal.as_ref().filter(|refusal| refusal.detail.field() == Some(self.name))?;
        Some(wording(refusal).reason)
    }

    fn note(&self) -> Markup {
        html! {
            @match self.fault() {
                Some(fault) => small.fault id={ (self.name) "-note" } { (sentence(&fault)) },
                None => small id={ (self.name) "-note" } { (self.hint) },
            }
        }
    }

    fn around(&self, control: Markup) -> Markup {
        html! { div.field { label for=(self.name) { (self.label) } (control) (self.note()) } }
    }

    pub fn input(self, kind: &str) -> Markup {
        self.around(self.control(kind))
    }

    /// A date or a time, typed as the viewer's language writes it.
    pub fn time(self, precision: Precision) -> Markup {
        let field = self.example(precision.example());
        field.around(precision.with_picker(field.control("text")))
    }

    fn control(&self, kind: &str) -> Markup {
        let name = self.name;
        let faulty = self.fault().is_some();
        let typed = if kind == "file" { None } else { self.visit.form.get(name) };
        html! {
            input id=(name) name=(name) type=(kind) value=[typed]
                placeholder=[&self.example] required[self.required] autocomplete="off" spellcheck="false"
                autofocus[faulty && may_autofocus()] aria-invalid=[faulty.then_some("true")] aria-describedby={ (name) "-note" };
        }
    }

    pub fn lines(self, rows: u8) -> Markup {
        let name = self.name;
        let faulty = self.fault().is_some();
        self.around(html! {
            textarea id=(name) name=(name) rows=(rows) placeholder=[&self.example] autocomplete="off" spellcheck="false"
                autocapitalize="off" autofocus[faulty && may_autofocus()] aria-invalid=[faulty.then_some("true")]
                aria-describedby={ (name) "-note" } { (self.visit.form.text(name)) }
        })
    }

    /// A list to choose one from, each with its value and label.
    pub fn select(self, options: &[(String, String)]) -> Markup {
        let name = self.name;
        self.around(html! {
            select id=(name) name=(name) aria-describedby={ (name) "-note" } {
                @for (value, label) in options { option value=(value) selected[self.visit.form.has(name, value)] { (label) } }
            }
        })
    }

    /// Checkboxes, each with its value, label and description.
    pub fn choices<'c>(self, choices: impl IntoIterator<Item = (&'c str, Markup, impl Render)>) -> Markup {
        let boxes = html! {
            div.choices {
                @for (value, label, about) in choices {
                    (checkbox(self.name, value, self.visit.form.has(self.name, value), label, about))
                }
            }
        };
        self.group(boxes)
    }

    /// Several controls under one legend.
    pub fn group(self, controls: Markup) -> Markup {
        html! { fieldset.field aria-describedby={ (self.name) "-note" } { legend { (self.label) } (controls) (self.note()) } }
    }
}

pub fn checkbox(name: &str, value: &str, is_checked: bool, label: Markup, about: impl Render) -> Markup {
    html! {
        label.choice {
            input type="checkbox" name=(name) value=(value) checked[is_checked];
            span { (label) small { (about) } }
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
pub fn sheet(visit: &Visit, action: &str, back: &str, fields: Markup, submit: Markup) -> Markup {
    html! {
        form.card.sheet method="post" action=(action) {
            (visit.tokens())
            div.padded.stack { (fields) }
            footer { (submit) a.button href=(back) { (t!("cancel")) } }
        }
    }
}
