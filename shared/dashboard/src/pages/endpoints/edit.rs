//! Creating and changing an endpoint. A change that cancels its queue is shown as such before it is saved.

use maud::{Markup, html};
use watchpost_domain::access::Capability::ManageEndpoint;
use watchpost_domain::access::Scope;
use watchpost_domain::guard::{host_of, is_same_url};
use watchpost_domain::profile::Profile;
use watchpost_service::Result;
use watchpost_service::endpoints::{EndpointPatch, EndpointView, NewSubscription};

use super::settings::{
    Controls, channels_field, chosen_events, controls, description_field, event_fields, filled_in, url_field,
};
use super::{NEW, load_to_change, path, require, secret, subpath, subscreen};
use crate::failure::Page;
use crate::fields::{Fields, tidy};
use crate::pages::deliveries;
use crate::ui::forms::sheet;
use crate::ui::layout::ENDPOINTS;
use crate::ui::notice::{Done, banner};
use crate::ui::parts::Tone;
use crate::ui::type_picker::{Purpose, TypePicker, is_searching};
use crate::visit::{Visit, done};

pub async fn new_form(mut visit: Visit) -> Page {
    require(&visit, Scope::WebhooksWrite, ManageEndpoint)?;
    let profile = visit.service.profile_of_new_endpoints(&visit.caller).await?;
    let picker = TypePicker::load(&visit, Purpose::Subscription).await?.with_notices(profile == Profile::Native);
    if let Some(linked) = picker.offered().find(|summary| visit.query.has("event", &summary.name)) {
        visit.form.add("events", &linked.name);
    }
    let fields = html! {
        (url_field(&visit)) (description_field(&visit)) (event_fields(&visit, &picker)) (controls(&visit, None))
    };
    let submit = html! { button.button.primary { (t!("endpoints-create")) } };
    let form = sheet(&visit, NEW, ENDPOINTS.path, fields, submit);
    visit.show(ENDPOINTS.titled(t!("endpoints-new")).about(t!("endpoints-new-about")), form)
}

pub async fn create(visit: Visit) -> Page {
    if is_searching(&visit) {
        return new_form(visit).await;
    }
    let created = async {
        let Controls { filter, rate_limit, headers, secret, keep_replies } = Controls::read(&visit.form)?;
        let input = NewSubscription {
            url: visit.form.text("url").to_owned(),
            events: chosen_events(&visit.form)?,
            description: visit.form.owned("description"),
            metadata: None,
            headers,
            filter,
            rate_limit_per_second: rate_limit,
            keep_replies: Some(keep_replies),
            secret,
        };
        visit.service.create_like_its_workspace(&visit.caller, &input).await
    };
    match created.await {
        Ok(endpoint) => secret::show_first(&visit, &endpoint.value),
        Err(error) => new_form(visit.refused(error)?).await,
    }
}

pub async fn edit_form(visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, ManageEndpoint).await?;
    show_form(visit, &endpoint, None).await
}

async fn show_form(mut visit: Visit, endpoint: &EndpointView, warning: Option<Markup>) -> Page {
    let picker = TypePicker::load(&visit, Purpose::Subscription).await?.with_notices(endpoint.svix.is_none());
    if !visit.posted {
        visit.form = filled_in(endpoint, &picker);
    }
    let fields = html! {
        @if let Some(warning) = &warning { div role="alert" { (warning) } }
        (url_field(&visit))
        (description_field(&visit))
        @if endpoint.watch_id.is_none() { (event_fields(&visit, &picker)) }
        @if endpoint.svix.is_some() { (channels_field(&visit)) }
        (controls(&visit, Some(endpoint)))
    };
    let submit = html! {
        @if warning.is_some() { (save_anyway()) } @else { button.button.primary { (t!("endpoints-save")) } }
    };
    let form = sheet(&visit, &subpath(endpoint, "edit"), &path(&endpoint.id), fields, submit);
    visit.show(subscreen(endpoint, t!("endpoints-edit-title")), form)
}

fn save_anyway() -> Markup {
    html! { button.button.danger name="confirm" value="yes" { (t!("endpoints-save-anyway")) } }
}

/// `url`, `events` and `filter` are set only if they really change.
fn read_patch(form: &Fields, endpoint: &EndpointView) -> Result<EndpointPatch> {
    let Controls { filter, rate_limit, headers, keep_replies, .. } = Controls::read(form)?;
    let url = form.text("url");
    let same_url = is_same_url(url, &endpoint.url);
    let events = endpoint.watch_id.is_none().then(|| chosen_events(form)).transpose()?;
    // A browser takes the line breaks out of what a one-line field shows.
    let shown_description = endpoint.description.as_deref().map(|text| tidy(&text.replace(['\r', '\n'], "")));
    Ok(EndpointPatch {
        url: (!same_url).then(|| url.to_owned()),
        events: events.filter(|events| *events != endpoint.events),
        filter: (filter != endpoint.filter.as_deref().map(tidy)).then_some(filter),
        description: Some(form.owned("description")).filter(|typed| typed.as_deref() != shown_description.as_deref()),
        channels: Some(form.words("channels").map(str::to_owned).collect()),
        headers: (headers.is_some() || form.get("drop_headers").is_some()).then_some(headers),
        rate_limit_per_second: Some(rate_limit),
        metadata: None,
        keep_replies: Some(keep_replies),
        enabled: None,
    })
}

pub async fn save(visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, ManageEndpoint).await?;
    if is_searching(&visit) {
        return show_form(visit, &endpoint, None).await;
    }
    let patch = match read_patch(&visit.form, &endpoint) {
        Ok(patch) => patch,
        Err(error) => return show_form(visit.refused(error)?, &endpoint, None).await,
    };
    let reroutes = patch.url.is_some() || patch.events.is_some() || patch.filter.is_some();
    let cancels_queue = reroutes && endpoint.svix.is_none();
    if cancels_queue && visit.form.get("confirm").is_none() {
        let warning = warning(&visit, &endpoint, &patch).await?;
        return show_form(visit, &endpoint, Some(warning)).await;
    }
    match visit.service.update_endpoint(&visit.caller, &visit.id, &patch).await {
        Ok(_) => done(&path(&endpoint.id), if cancels_queue { Done::REROUTED } else { Done::SAVED }),
        Err(error) => show_form(visit.refused(error)?, &endpoint, None).await,
    }
}

async fn warning(visit: &Visit, endpoint: &EndpointView, patch: &EndpointPatch) -> Result<Markup> {
    let queue = deliveries::describe_queue(visit, &endpoint.id).await?;
    let moves_host = patch.url.as_deref().is_some_and(|url| host_of(url) != host_of(&endpoint.url));
    let detail = html! {
        p { (queue) " " (t!("endpoints-reroute-warning")) }
        @if moves_host && patch.headers.is_none() && !endpoint.header_names.is_empty() {
            p { (t!("endpoints-headers-stay")) }
        }
        p { (save_anyway()) }
    };
    Ok(banner(Tone::Warn, t!("endpoints-not-saved"), detail, html! {}))
}
