//! The form of a replay.

use maud::html;
use watchpost_domain::time::DAY;
use watchpost_service::Error;
use watchpost_service::deliveries::NewReplay;

use super::{load_to_change, path, subpath, subscreen};
use crate::failure::Page;
use crate::ui::forms::{field, sheet};
use crate::ui::typed_time::{Precision, read_period};
use crate::visit::{Visit, go_to};

pub async fn form(mut visit: Visit) -> Page {
    let endpoint = load_to_change(&visit).await?;
    if !visit.posted {
        visit.form.add("since", &Precision::Minute.write(visit.now - DAY));
    }
    let fields = html! {
        p {
            "Each event of this period that the endpoint wants now is sent again, " strong { "even if it was delivered" }
            ". To send only what did not arrive, " a href=(subpath(&endpoint, "recover")) { "recover" } " instead."
        }
        div.pair {
            (field(&visit, "since", "From (UTC)").hint("As far back as deliveries are kept.").required().time(Precision::Minute))
            (field(&visit, "until", "Until (UTC)").hint("Optional. Empty means up to the present.").time(Precision::Minute))
        }
        (field(&visit, "types", "Only these event types").hint("Optional. Names or wildcards, parted by spaces or commas.").example("order.paid, invoice.*").input("text"))
    };
    let submit = html! { button.button.primary { "Start the replay" } };
    let form = sheet(&visit, &subpath(&endpoint, "replay"), &path(&endpoint.id), fields, submit);
    visit.show(subscreen(&endpoint, "Replay events"), form)
}

pub async fn start(visit: Visit) -> Page {
    let started = async {
        let (since, until) = read_period(&visit.form)?;
        since.ok_or_else(|| Error::invalid_field("since", "give a date and a time"))?;
        let types: Vec<_> = visit.form.words("types").map(str::to_owned).collect();
        let input =
            NewReplay { event_ids: None, since, until, types: (!types.is_empty()).then_some(types), confirm: true };
        visit.service.replay(&visit.caller, &visit.id, &input).await
    };
    match started.await {
        Ok(queued) => go_to(&format!("{}/replaying?job={}", path(&visit.id), queued.value.job_id)),
        Err(error) => form(visit.refused(error)?).await,
    }
}
