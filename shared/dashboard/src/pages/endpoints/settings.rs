//! The fields of an endpoint's form, on their way out and back in.

use maud::{Markup, html};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::signature::Secret;
use watchpost_domain::text::quoted;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::{Error, Result};

use crate::fields::Fields;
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
    form.add(
        "rate_limit_per_second",
        &endpoint.rate_limit_per_second.map(|limit| limit.to_string()).unwrap_or_default(),
    );
    if let Some(svix) = &endpoint.svix {
        form.add("channels", &svix.channels.join(", "));
    }
    if endpoint.keep_replies {
        form.add("keep_replies", "on");
    }
    form
}

pub fn url_field(visit: &Visit) -> Markup {
    let url = field(visit, "url", "URL").example("https://example.com/webhooks").required();
    url.hint("A public HTTPS address. Redirects are not followed.").input("url")
}

pub fn description_field(visit: &Visit) -> Markup {
    field(visit, "description", "Description").hint("Optional. It names the endpoint in this dashboard.").input("text")
}

pub fn channels_field(visit: &Visit) -> Markup {
    field(visit, "channels", "Channels")
        .hint("Optional. With any, it gets only the events that have one of them.")
        .input("text")
}

pub fn event_fields(visit: &Visit, picker: &TypePicker) -> Markup {
    let patterns = field(visit, "patterns", "Wildcards").example("invoice.*, incident.*");
    html! {
        (picker.show(visit, field(visit, "events", "Events")))
        (patterns.hint("Optional. Each takes all the types with that prefix, present and future.").input("text"))
    }
}

/// Sorted and without repeats, as the service keeps them.
pub fn chosen_events(form: &Fields) -> Result<Vec<String>> {
    let mut events: Vec<_> = form.all("events").chain(form.words("patterns")).map(str::to_owned).collect();
    events.sort();
    events.dedup();
    if events.is_empty() { Err(Error::invalid_field("events", "choose at least one event")) } else { Ok(events) }
}

/// `existing` is the endpoint being edited. Only a new one can import a secret.
pub fn controls(visit: &Visit, existing: Option<&EndpointView>) -> Markup {
    let names = existing.map(|endpoint| endpoint.header_names.join(", ")).unwrap_or_default();
    let headers_hint = match names.as_str() {
        "" => "One on each line, up to 20. Their values are stored encrypted and never shown again.".to_owned(),
        names => format!("Now set: {names}. Leave this empty to keep them, or give the whole new set."),
    };
    let used =
        ["filter", "rate_limit_per_second", "headers", "secret"].iter().any(|name| visit.form.get(name).is_some());
    html! {
        label.choice {
            input #keep_replies type="checkbox" name="keep_replies" checked[visit.form.get("keep_replies").is_some()];
            span {
                @if existing.is_some_and(|endpoint| endpoint.svix.is_some()) { "Keep my server's replies to successful attempts too" }
                @else { "Keep my server's replies to failed attempts" }
                small { "The first 4 KiB of each is stored encrypted, and shown to anyone who can see the deliveries." }
            }
        }
        details.more open[used || !names.is_empty()] {
            summary { "Filter, rate limit" @if existing.is_some() { " and headers" } @else { ", headers and secret" } }
            div.stack {
                (field(visit, "filter", "Filter")
                    .example("event.data.amount >= 100 && event.data.currency == \"EUR\"")
                    .hint("A CEL expression over event.type and event.data. Only events that match are sent.")
                    .lines(2))
                (field(visit, "rate_limit_per_second", "Rate limit")
                    .example("No limit")
                    .hint("Requests a second. The rest wait their turn, and use up no attempts.")
                    .input("number"))
                (field(visit, "headers", "Custom headers").example("Authorization: Bearer …").hint(&headers_hint).lines(3))
                @if !names.is_empty() {
                    label.choice {
                        input type="checkbox" name="drop_headers" checked[visit.form.get("drop_headers").is_some()];
                        span { "Remove the headers that are set now" }
                    }
                }
                @if existing.is_none() {
                    (field(visit, "secret", "Existing secret")
                        .hint("Moving from another sender? Give the secret that your receiver has. Otherwise we make one.")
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
            let limit = text.parse().ok().and_then(|limit| watchpost_domain::rate::check_limit(limit).ok());
            limit.ok_or_else(|| {
                Error::invalid_field("rate_limit_per_second", "give a whole number from 1 to 10000, or leave it empty")
            })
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

fn read_headers(text: &str) -> Result<CustomHeaders> {
    let mut headers = CustomHeaders::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let no_colon =
            || Error::invalid_field("headers", format!("line {number} needs a colon between the name and the value"));
        let (name, value) = line.split_once(':').ok_or_else(no_colon)?;
        if headers.insert(name.trim().to_owned(), value.trim().to_owned()).is_some() {
            return Err(Error::invalid_field("headers", format!("{} is given twice", quoted(name.trim()))));
        }
    }
    Ok(headers)
}
