//! Renaming or pausing a watch, removing items, giving it a webhook, and deleting it.

use maud::html;
use watchpost_domain::access::Scope;
use watchpost_service::Error;
use watchpost_service::watches::{WatchPatch, WebhookInput};

use super::{detail, load, name_field, path, subpath, subscreen};
use crate::failure::Page;
use crate::pages::deliveries;
use crate::pages::endpoints::{self, Controls};
use crate::ui::forms::sheet;
use crate::ui::layout::WATCHES;
use crate::ui::notice::Done;
use crate::visit::{Visit, done, go_to};

pub async fn change(visit: Visit) -> Page {
    let enabled = visit.form.text("enabled").parse().ok();
    let removed: Vec<_> = visit.form.all("remove").map(str::to_owned).collect();
    if enabled.is_none() && removed.is_empty() {
        return detail::show(visit.refused(Error::invalid(t!("watch-tick-first")))?).await;
    }
    let patch = WatchPatch { enabled, remove_items: Some(removed), ..Default::default() };
    match visit.service.update_watch(&visit.caller, &visit.id, &patch).await {
        Ok(watch) => {
            done(&path(watch.id), enabled.map_or(Done::SAVED, |on| if on { Done::RESUMED } else { Done::PAUSED }))
        }
        Err(error) => detail::show(visit.refused(error)?).await,
    }
}

pub async fn rename_form(mut visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    let watch = load(&visit).await?;
    if !visit.posted {
        visit.form.set("name", watch.name.as_deref().unwrap_or_default());
    }
    let submit = html! { button.button.primary { (t!("watch-save")) } };
    let form = sheet(&visit, &subpath(&watch, "rename"), &path(&watch.id), name_field(&visit), submit);
    visit.show(subscreen(&watch, t!("watch-rename-title")), form)
}

pub async fn rename(visit: Visit) -> Page {
    let patch = WatchPatch { name: Some(visit.form.owned("name")), ..Default::default() };
    match visit.service.update_watch(&visit.caller, &visit.id, &patch).await {
        Ok(watch) => done(&path(watch.id), Done::SAVED),
        Err(error) => rename_form(visit.refused(error)?).await,
    }
}

pub async fn webhook_form(visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    let watch = load(&visit).await?;
    // Putting a webhook again would replace its secret and cancel its queue, which editing it warns of.
    if !visit.posted
        && let Some(webhook) = &watch.webhook
    {
        return go_to(&endpoints::path(&webhook.id));
    }
    let fields = html! { (endpoints::url_field(&visit)) (endpoints::controls(&visit, None)) };
    let submit = html! { button.button.primary { (t!("watch-webhook-submit")) } };
    let form = sheet(&visit, &subpath(&watch, "webhook"), &path(&watch.id), fields, submit);
    visit.show(subscreen(&watch, t!("watch-add-webhook")).about(t!("watch-webhook-about")), form)
}

pub async fn add_webhook(visit: Visit) -> Page {
    let added = async {
        let Controls { filter, rate_limit, headers, secret, keep_replies } = Controls::read(&visit.form)?;
        let input = WebhookInput {
            url: visit.form.text("url").to_owned(),
            metadata: None,
            headers: Some(headers),
            filter: Some(filter),
            rate_limit_per_second: Some(rate_limit),
            keep_replies: Some(keep_replies),
            secret,
        };
        visit.service.put_watch_webhook(&visit.caller, &visit.id, &input).await
    };
    match added.await {
        Ok(webhook) => endpoints::show_secret(&visit, &webhook.value),
        Err(error) => webhook_form(visit.refused(error)?).await,
    }
}

pub async fn confirm_deletion(visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    let watch = load(&visit).await?;
    let queue = deliveries::describe_queue(&visit, &watch.id.webhook()).await?;
    let warning = html! {
        p { (t!("watch-delete-warning")) }
        p { strong { (queue) } " " (t!("watch-delete-or-pause")) }
    };
    let submit = html! { button.button.danger { (t!("watch-delete-submit")) } };
    let form = sheet(&visit, &subpath(&watch, "delete"), &path(&watch.id), warning, submit);
    visit.show(subscreen(&watch, t!("watch-delete-title")), form)
}

pub async fn delete(visit: Visit) -> Page {
    visit.service.delete_watch(&visit.caller, &visit.id).await?;
    done(WATCHES.path, Done::DELETED)
}
