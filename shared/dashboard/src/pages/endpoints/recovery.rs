//! Recovery: its offer when an endpoint comes back, and its form.

use maud::{Markup, html};
use watchpost_domain::access::Capability::CreateAttempts;
use watchpost_domain::delivery::{RETRY_WINDOW, Status as DeliveryStatus};
use watchpost_domain::endpoint::Status;
use watchpost_domain::time::Timestamp;
use watchpost_service::deliveries::{DeliveryFilter, Recover, RecoverKind};
use watchpost_service::endpoints::EndpointView;
use watchpost_service::listing::Paging;
use watchpost_service::{Error, Result};

use super::{load_to_change, may, path, subpath, subscreen};
use crate::failure::Page;
use crate::fields::link;
use crate::ui::format::{relative, zone_name};
use crate::ui::forms::{field, sheet};
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::ui::typed_time::{Precision, read_period};
use crate::visit::{Visit, first, go_to};

/// What an owner does to an endpoint that can make it miss events, or bring it back.
const INTERRUPTIONS: [&str; 5] =
    ["endpoint.paused", "endpoint.enabled", "endpoint.updated", "endpoint.created", "watch.updated"];

/// Shown from the end of a trouble that may have lost deliveries, until a recovery has been run.
pub async fn offer(visit: &Visit, endpoint: &EndpointView) -> Result<Markup> {
    let is_back = endpoint.status == Status::Active && endpoint.cooldown_until.is_none();
    if !is_back || !may(visit, endpoint, CreateAttempts) {
        return Ok(html! {});
    }
    let Some(missed_since) = endpoint.missed_since else {
        return Ok(html! {});
    };
    let mut log = visit.service.audit_log(&visit.caller, &Paging::default()).await?.result;
    let ids = [Some(endpoint.id.to_string()), endpoint.watch_id.as_ref().map(ToString::to_string)];
    log.retain(|entry| ids.contains(&Some(entry.target_id.clone())) && missed_since <= entry.created_at);
    let last =
        |actions: &[&str]| log.iter().find(|entry| actions.contains(&&*entry.action)).map(|entry| entry.created_at);

    // `missed_since` may be older than an earlier recovery, so the trouble is dated by its own start.
    let opened_at = endpoint.incident.as_ref().map(|incident| incident.opened_at);
    let troubled_at = Some(missed_since).max(opened_at).max(last(&["endpoint.paused"]));
    let resolved_at = endpoint.incident.as_ref().and_then(|incident| incident.resolved_at);
    let interrupted_at = last(&INTERRUPTIONS);
    let is_recent = troubled_at.max(resolved_at).max(interrupted_at).is_some_and(|at| visit.now < at + RETRY_WINDOW);
    if !is_recent || last(&["endpoint.recovered"]) > troubled_at {
        return Ok(html! {});
    }
    let has_failures = has_failures(visit, endpoint, missed_since).await?;
    if interrupted_at.is_none() && !has_failures {
        return Ok(html! {});
    }
    let detail = html! {
        (t_html!("endpoints-trouble-began", when = relative(missed_since, visit.now))) " "
        @if interrupted_at.is_some() { (t!("endpoints-may-have-missed")) " " }
        @if has_failures { (t!("endpoints-some-failed")) " " }
        (t!("endpoints-recovery-sends"))
    };
    let form = link(&subpath(endpoint, "recover"), &[("since", Some(&missed_since.to_string()))]);
    Ok(banner(
        Tone::Info,
        t!("endpoints-is-back"),
        detail,
        html! { a.button.primary href=(form) { (t!("endpoints-recover-missed")) } },
    ))
}

async fn has_failures(visit: &Visit, endpoint: &EndpointView, since: Timestamp) -> Result<bool> {
    let subscription_id = Some(endpoint.id.to_string());
    let status = Some(DeliveryStatus::Failed);
    let filter = DeliveryFilter { subscription_id, status, ..Default::default() };
    let newest = visit.service.list_deliveries(&visit.caller, &filter, &first(1)).await?;
    // A page that ends empty with more to come has not found out.
    Ok(newest.result.first().map_or(newest.next_offset.is_some(), |delivery| since <= delivery.created_at))
}

pub async fn form(mut visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, CreateAttempts).await?;
    if !visit.posted {
        let (linked, _) = read_period(&visit.query).unwrap_or_default();
        let since = Precision::Minute.write(linked.unwrap_or(visit.now - RETRY_WINDOW));
        [("since", since.as_str()), ("include", "failed"), ("include", "missed")]
            .iter()
            .for_each(|(name, value)| visit.form.add(name, value));
    }
    let fields = html! {
        (field(&visit, "include", t!("endpoints-what-to-send")).choices([
            ("failed", html! { (t!("endpoints-failed-deliveries")) }, t!("endpoints-failed-deliveries-about")),
            ("missed", html! { (t!("endpoints-missed-events")) }, t!("endpoints-missed-events-about")),
        ]))
        (period_fields(&visit, t!("endpoints-recovery-from-hint")))
    };
    let submit = html! { button.button.primary { (t!("endpoints-start-recovery")) } };
    let form = sheet(&visit, &subpath(&endpoint, "recover"), &path(&endpoint.id), fields, submit);
    visit.show(subscreen(&endpoint, t!("endpoints-recovery-title")).about(t!("endpoints-recovery-is-safe")), form)
}

/// What [`read_period`] reads.
pub fn period_fields(visit: &Visit, since_hint: String) -> Markup {
    let since = field(visit, "since", t!("endpoints-from", zone = zone_name())).hint(since_hint).required();
    let until = field(visit, "until", t!("endpoints-until", zone = zone_name())).hint(t!("endpoints-until-hint"));
    html! { div.pair { (since.time(Precision::Minute)) (until.time(Precision::Minute)) } }
}

pub async fn start(visit: Visit) -> Page {
    let started = async {
        let kinds = [("failed", RecoverKind::Failed), ("missed", RecoverKind::Missed)];
        let (since, until) = read_past_period(&visit)?;
        let input = Recover {
            since,
            until,
            include: kinds
                .into_iter()
                .filter(|(name, _)| visit.form.has("include", name))
                .map(|(_, kind)| kind)
                .collect(),
            confirm: true,
        };
        visit.service.recover(&visit.caller, &visit.id, &input).await
    };
    match started.await {
        Ok(queued) => go_to(&format!("{}/recovery?job={}", path(&visit.id), queued.value.job_id)),
        Err(error) => form(visit.refused(error)?).await,
    }
}

/// For a form that sends events again. A start in the future is a slip that would send nothing and seem to succeed.
pub fn read_past_period(visit: &Visit) -> Result<(Timestamp, Option<Timestamp>), Error> {
    match read_period(&visit.form)? {
        (None, _) => Err(Error::invalid_field("since", t!("endpoints-give-a-time"))),
        (Some(since), _) if visit.now < since => Err(Error::invalid_field("since", t!("endpoints-give-a-past-time"))),
        (Some(since), until) => Ok((since, until)),
    }
}
