//! Checkboxes for event types. Past a few, they are grouped by the first part of their names, under a search box.
//!
//! A search posts the whole form, whose handler asks [`is_searching`] and then only shows it again. The script posts the
//! same as one types, and takes the choices from the answer.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use watchpost_domain::event_type::{Audience, EMAIL_REQUESTED, TEST, is_built_in, is_notice};
use watchpost_service::Result;
use watchpost_service::events::{Catalogue, TypeSummary};
use watchpost_service::offering::Offering;

use super::format::number;
use super::forms::Field;
use crate::pages::event_types::{described, is_listed};
use crate::viewer::may_autofocus;
use crate::visit::Visit;

/// With more than this many, there are groups and a search.
const MAX_PLAIN: usize = 24;
/// Bounds the page. The search reaches the rest.
const MAX_SHOWN: usize = 400;

const SEARCH_TEXT: &str = "type_search";
const SEARCH_BUTTON: &str = "find_types";
const EVERYTHING: &str = "*";

pub fn is_searching(visit: &Visit) -> bool {
    visit.form.get(SEARCH_BUTTON).is_some()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Subscription,
    Watch,
    /// Which has the events of retired types too.
    History,
}

/// Ordered as they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Prefix(&'a str),
    Undotted,
    BuiltIn,
}

impl<'a> Group<'a> {
    fn of(name: &'a str) -> Self {
        match name.split_once('.') {
            _ if is_built_in(name) => Self::BuiltIn,
            Some((prefix, _)) => Self::Prefix(prefix),
            None => Self::Undotted,
        }
    }

    fn title(self) -> String {
        match self {
            Self::Prefix(prefix) => prefix.to_owned(),
            Self::Undotted => t!("type-picker-others"),
            Self::BuiltIn => t!("type-picker-notices"),
        }
    }
}

pub struct TypePicker {
    catalogue: Catalogue,
    offering: Offering,
    purpose: Purpose,
    offers_notices: bool,
}

impl TypePicker {
    pub async fn load(visit: &Visit, purpose: Purpose) -> Result<Self> {
        let catalogue = visit.service.catalogue(&visit.caller).await?;
        Ok(Self { catalogue, offering: visit.offering, purpose, offers_notices: true })
    }

    /// A `svix` endpoint gets none.
    pub fn with_notices(self, offers_notices: bool) -> Self {
        Self { offers_notices, ..self }
    }

    fn offers(&self, summary: &TypeSummary) -> bool {
        match self.purpose {
            Purpose::Subscription => {
                // Tests arrive unasked, and only the operator's bridge may ask for mail.
                let is_special = [TEST, EMAIL_REQUESTED].contains(&summary.name.as_str())
                    || !self.offers_notices && is_notice(&summary.name)
                    || !is_listed(&summary.name, self.offering);
                summary.audience == Audience::Workspace && summary.is_published() && !is_special
            }
            Purpose::Watch => summary.audience == Audience::Feed && summary.is_published(),
            Purpose::History => summary.audience == Audience::Feed && summary.has_producer,
        }
    }

    fn about(&self, summary: &TypeSummary) -> String {
        described(&summary.name, &summary.description, self.offering)
    }

    /// In order of name.
    pub fn offered(&self) -> impl Iterator<Item = &TypeSummary> {
        self.catalogue.all().filter(|summary| self.offers(summary))
    }

    pub fn is_empty(&self) -> bool {
        self.offered().next().is_none()
    }

    pub fn has_groups(&self) -> bool {
        self.offered().nth(MAX_PLAIN).is_some()
    }

    pub fn show(&self, visit: &Visit, field: Field) -> Markup {
        let mut boxes = Checkboxes { name: field.name(), unshown: visit.form.all(field.name()).collect() };
        let everything = html! {
            @if self.purpose == Purpose::Subscription {
                (boxes.labelled(EVERYTHING, html! { (t!("type-picker-all")) }, &t!("type-picker-all-about")))
            }
        };
        if !self.has_groups() {
            let mut types: Vec<_> = self.offered().collect();
            types.sort_by_key(|summary| is_built_in(&summary.name));
            return field.group(html! {
                div.choices {
                    (everything)
                    @for summary in types { (boxes.of(&summary.name, &self.about(summary))) }
                    (self.still_chosen(boxes))
                }
            });
        }
        field.group(html! {
            div.picker {
                (everything)
                div.inline-form {
                    input type="search" name=(SEARCH_TEXT) value=[visit.form.get(SEARCH_TEXT)]
                        aria-label=(t!("type-picker-label")) placeholder=(t!("type-picker-placeholder"))
                        autocomplete="off" spellcheck="false" autofocus[is_searching(visit) && may_autofocus()];
                    button.button name=(SEARCH_BUTTON) value="yes" formnovalidate { (t!("type-picker-search")) }
                }
                (self.results(visit.form.text(SEARCH_TEXT), boxes))
            }
        })
    }

    fn results(&self, search: &str, mut boxes: Checkboxes) -> Markup {
        let mut found: Vec<_> = self.catalogue.search(search).filter(|summary| self.offers(summary)).collect();
        let total = found.len();
        // Whoever types a name means that type, however many descriptions mention it.
        let typed = search.to_lowercase();
        found.sort_by_cached_key(|summary| !summary.name.to_ascii_lowercase().starts_with(&typed));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for summary in found.into_iter().take(MAX_SHOWN) {
            groups.entry(Group::of(&summary.name)).or_default().push(summary);
        }
        let are_open = !search.is_empty() || groups.len() == 1;
        let groups = html! { @for (group, types) in &groups { (self.group(*group, types, are_open, &mut boxes)) } };
        html! {
            small role="status" data-failed=(t!("type-picker-failed")) {
                @match total {
                    0 => (t!("type-picker-no-match")),
                    1..=MAX_SHOWN => (t!("type-picker-found", count = total)),
                    _ => (t!("type-picker-first", shown = MAX_SHOWN, total = total)),
                }
            }
            div.results {
                @if !boxes.unshown.is_empty() {
                    details open { summary { (t!("type-picker-chosen")) } div.choices { (self.still_chosen(boxes)) } }
                }
                (groups)
            }
        }
    }

    fn group(&self, group: Group, types: &[&TypeSummary], is_open: bool, boxes: &mut Checkboxes) -> Markup {
        let unshown_before = boxes.unshown.len();
        let choices = html! {
            @if let (Group::Prefix(prefix), Purpose::Subscription) = (group, self.purpose) {
                (boxes.of(&format!("{prefix}.*"), &t!("type-picker-prefix-about")))
            }
            @for summary in types { (boxes.of(&summary.name, &self.about(summary))) }
        };
        let has_chosen = boxes.unshown.len() < unshown_before;
        html! {
            details open[is_open || has_chosen] {
                summary { (group.title()) " " span.muted { (number(types.len() as u64)) } }
                div.choices { (choices) }
            }
        }
    }

    /// What has no checkbox otherwise, and so would be lost with the next post.
    fn still_chosen(&self, mut boxes: Checkboxes) -> Markup {
        let known = self.catalogue.all().filter(|summary| boxes.unshown.contains(summary.name.as_str()));
        let known: BTreeMap<_, _> = known.map(|summary| (summary.name.as_str(), summary)).collect();
        html! {
            @for name in boxes.unshown.clone() {
                @match known.get(name) {
                    Some(summary) if summary.is_retired => (boxes.of(name, &t!("type-picker-retired"))),
                    Some(summary) => (boxes.of(&summary.name, &self.about(summary))),
                    None => (boxes.of(name, "")),
                }
            }
        }
    }
}

struct Checkboxes<'a> {
    name: &'a str,
    /// The chosen values that have no checkbox so far.
    unshown: BTreeSet<&'a str>,
}

impl Checkboxes<'_> {
    fn of(&mut self, value: &str, about: &str) -> Markup {
        self.labelled(value, html! { code { (value) } }, about)
    }

    fn labelled(&mut self, value: &str, label: Markup, about: &str) -> Markup {
        super::forms::checkbox(self.name, value, self.unshown.remove(value), label, about)
    }
}
