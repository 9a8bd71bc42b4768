//! The form of a replay.

use maud::html;
use watchpost_domain::access::Capability::CreateAttempts;
use watchpost_domain::time::DAY;
use watchpost_service::deliveries::NewReplay;

use super::recovery::period_fields;
use super::recovery::read_past_period;
use super::{load_to_change, path, subpath, subscreen};
use crate::failure::Page;
use crate::ui::forms::{field, sheet};
use crate::ui::typed_time::Precision;
use crate::visit::{Visit, go_to};

pub async fn form(mut visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, CreateAttempts).await?;
    if !visit.posted {
        visit.form.add("since", &Precision::Minute.write(visit.now - DAY));
    }
    let emphasis = html! { strong { (t!("endpoints-replay-warning-emphasis")) } };
    let link = html! { a href=(subpath(&endpoint, "recover")) { (t!("endpoints-replay-or-recover-link")) } };
    let fields = html! {
        p {
            (t_html!("endpoints-replay-warning", emphasis = emphasis)) " "
            (t_html!("endpoints-replay-or-recover", link = link))
        }
        (period_fields(&visit, t!("endpoints-replay-from-hint")))
        (field(&visit, "types", t!("endpoints-replay-types"))
            .hint(t!("endpoints-replay-types-hint"))
            .example("order.paid, invoice.*")
            .input("text"))
    };
    let submit = html! { button.button.primary { (t!("endpoints-start-replay")) } };
    let form = sheet(&visit, &subpath(&endpoint, "replay"), &path(&endpoint.id), fields, submit);
    visit.show(subscreen(&endpoint, t!("endpoints-replay-title")), form)
}

pub async fn start(visit: Visit) -> Page {
    let started = async {
        let (since, until) = read_past_period(&visit)?;
        let types: Vec<_> = visit.form.words("types").map(str::to_owned).collect();
        let input = NewReplay {
            event_ids: None,
            since: Some(since),
            until,
            types: (!types.is_empty()).then_some(types),
            confirm: true,
        };
        visit.service.replay(&visit.caller, &visit.id, &input).await
    };
    match started.await {
        Ok(queued) => go_to(&format!("{}/replaying?job={}", path(&visit.id), queued.value.job_id)),
        Err(error) => form(visit.refused(error)?).await,
    }
}
