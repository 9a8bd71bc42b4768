//! The fields of an endpoint's form, on their way out and back in.

use maud::{Markup, html};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::rate::check_limit;
use watchpost_domain::signature::Secret;
use watchpost_domain::text::quoted;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::{Error, Result};

use crate::fields::Fields;
use crate::ui::format::{decimal, notation};
use crate::ui::forms::field;
use crate::ui::type_picker::TypePicker;
use crate::visit::Visit;

pub fn filled_in(endpoint: &EndpointView, picker: &TypePicker) -> Fields {
    let mut form = Fields::default();
    let has_groups = picker.has_groups();
    let has_checkbox = |name: &&str| has_groups || !name.ends_with(".*");
    let (ticked, typed): (Vec<_>, Vec<_>) = endpoint.events.iter().map(String::as_str).partition(has_checkbox);
    ticked.iter().for_each(|name| form.add("events", name));
    form.add("patterns", &typed.join(", "));
    form.add("url", &endpoint.url);
    form.add("description", endpoint.description.as_deref().unwrap_or_default());
    form.add("filter", endpoint.filter.as_deref().unwrap_or_default());
    form.add("rate_limit_per_second", &endpoint.rate_limit_per_second.map(decimal).unwrap_or_default());
    if let Some(svix) = &endpoint.svix {
        form.add("channels", &svix.channels.join(", "));
    }
    if endpoint.keep_replies {
        form.add("keep_replies", "on");
    }
    form
}

pub fn url_field(visit: &Visit) -> Markup {
    let url = field(visit, "url", t!("endpoints-url")).example("https://example.com/webhooks").required();
    url.hint(t!("endpoints-url-hint")).input("url")
}

pub fn description_field(visit: &Visit) -> Markup {
    field(visit, "description", t!("endpoints-description")).hint(t!("endpoints-description-hint")).input("text")
}

pub fn channels_field(visit: &Visit) -> Markup {
    field(visit, "channels", t!("endpoints-channels")).hint(t!("endpoints-channels-hint")).input("text")
}

pub fn event_fields(visit: &Visit, picker: &TypePicker) -> Markup {
    let patterns = field(visit, "patterns", t!("endpoints-wildcards")).example("invoice.*, incident.*");
    html! {
        (picker.show(visit, field(visit, "events", t!("endpoints-events"))))
        (patterns.hint(t!("endpoints-wildcards-hint")).input("text"))
    }
}

/// Sorted and without repeats, as the service keeps them.
pub fn chosen_events(form: &Fields) -> Result<Vec<String>> {
    let mut events: Vec<_> = form.all("events").chain(form.words("patterns")).map(str::to_owned).collect();
    events.sort();
    events.dedup();
    if events.is_empty() { Err(Error::invalid_field("events", t!("endpoints-choose-an-event"))) } else { Ok(events) }
}

/// `existing` is the endpoint being edited. Only a new one can import a secret.
pub fn controls(visit: &Visit, existing: Option<&EndpointView>) -> Markup {
    let names = existing.map(|endpoint| endpoint.header_names.join(", ")).unwrap_or_default();
    let headers_hint = match names.as_str() {
        "" => t!("endpoints-headers-hint"),
        names => t!("endpoints-headers-set", names = names),
    };
    let used =
        ["filter", "rate_limit_per_second", "headers", "secret"].iter().any(|name| visit.form.get(name).is_some());
    html! {
        label.choice {
            input #keep_replies type="checkbox" name="keep_replies" checked[visit.form.get("keep_replies").is_some()];
            span {
                @if existing.is_some_and(|endpoint| endpoint.svix.is_some()) {
                    (t!("endpoints-keep-all-replies"))
                } @else {
                    (t!("endpoints-keep-failed-replies"))
                }
                small { (t!("endpoints-keep-replies-hint")) }
            }
        }
        details.more open[used || !names.is_empty()] {
            summary { @if existing.is_some() { (t!("endpoints-more")) } @else { (t!("endpoints-more-with-secret")) } }
            div.stack {
                (field(visit, "filter", t!("endpoints-filter"))
                    .example("event.data.amount >= 100 && event.data.currency == \"EUR\"")
                    .hint(t!("endpoints-filter-hint"))
                    .lines(2))
                (field(visit, "rate_limit_per_second", t!("endpoints-rate-limit"))
                    .example(t!("endpoints-no-limit"))
                    .hint(t!("endpoints-rate-limit-hint"))
                    .input("text"))
                (field(visit, "headers", t!("endpoints-custom-headers"))
                    .example("Authorization: Bearer …")
                    .hint(headers_hint)
                    .lines(3))
                @if !names.is_empty() {
                    label.choice {
                        input type="checkbox" name="drop_headers" checked[visit.form.get("drop_headers").is_some()];
                        span { (t!("endpoints-drop-headers")) }
                    }
                }
                @if existing.is_none() {
                    (field(visit, "secret", t!("endpoints-existing-secret"))
                        .hint(t!("endpoints-existing-secret-hint"))
                        .input("text"))
                }
            }
        }
    }
}

/// What [`controls`] sent back. `None` was left blank.
pub struct Controls {
    pub filter: Option<String>,
    pub rate_limit: Option<u32>,
    pub headers: Option<CustomHeaders>,
    pub secret: Option<Secret>,
    pub keep_replies: bool,
}

impl Controls {
    pub fn read(form: &Fields) -> Result<Self> {
        let rate_limit = |text: &str| {
            let limit = read_whole(text).and_then(|limit| check_limit(limit).ok());
            limit.ok_or_else(|| Error::invalid_field("rate_limit_per_second", t!("endpoints-rate-limit-invalid")))
        };
        Ok(Self {
            filter: form.owned("filter"),
            rate_limit: form.get("rate_limit_per_second").map(rate_limit).transpose()?,
            headers: form.get("headers").map(read_headers).transpose()?,
            secret: form.get("secret").map(Secret::import).transpose()?,
            keep_replies: form.get("keep_replies").is_some(),
        })
    }
}

/// Digits, which may be grouped in threes. Only English groups with a comma: to the others, `1,000` is a fraction.
fn read_whole(text: &str) -> Option<u32> {
    let group_mark = notation().group_mark;
    let groups: Vec<_> = text.split(|c: char| c.is_whitespace() || c == group_mark).collect();
    let is_in_threes = match groups[..] {
        [first, ref rest @ ..] if !rest.is_empty() => {
            matches!(first.as_bytes(), [b'1'..=b'9', ..]) && first.len() <= 3 && rest.iter().all(|it| it.len() == 3)
        }
        _ => true,
    };
    groups.concat().parse().ok().filter(|_| is_in_threes)
}

fn read_headers(text: &str) -> Result<CustomHeaders> {
    let mut headers = CustomHeaders::new();
    for (number, line) in (1_usize..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let no_colon = || Error::invalid_field("headers", t!("endpoints-header-needs-colon", line = number));
        let (name, value) = line.split_once(':').ok_or_else(no_colon)?;
        if headers.insert(name.trim().to_owned(), value.trim().to_owned()).is_some() {
            return Err(Error::invalid_field("headers", t!("endpoints-header-twice", name = quoted(name.trim()))));
        }
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use watchpost_domain::language::Language;

    use super::*;
    use crate::viewer::in_language;

    #[test]
    fn a_whole_number_is_read_as_its_language_groups_it() {
        for language in Language::ALL {
            let read = |text: &str| in_language(language, || read_whole(text));
            for text in ["1000", "1 000", "1\u{a0}000", "1\u{202f}000", &in_language(language, || decimal(1000))] {
                assert_eq!(read(text), Some(1000), "{text}");
            }
            assert_eq!(read("1,000"), (language == Language::En).then_some(1000));
            for text in ["1.000", "1,5", "0,500", "1 0", "1000,000", ",100", "-1", "1e3"] {
                assert_eq!(read(text), None, "{text}");
            }
        }
    }
}
