//! Changing, pausing and deleting a watchlist.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::amount::unambiguous;
use watchpost_service::Result;
use watchpost_service::prices::{WatchlistPatch, WatchlistView};
use watchpost_sheets::watchlists::as_json;

use super::inputs::{
    as_typed, label_field, language_field, percent_field, read_language, read_percent, read_target, target_field,
};
use super::{detail, path, title};
use crate::failure::Page;
use crate::ui::forms::{post, sheet};
use crate::ui::icons::Icon;
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::Done;
use crate::ui::parts::card;
use crate::visit::{Visit, done};

pub fn buttons(visit: &Visit, watchlist: &WatchlistView) -> Markup {
    html! {
        (post(visit, &path(&watchlist.id), html! {
            button.button name="enabled" value=(!watchlist.enabled) {
                @if watchlist.enabled { (Icon::PAUSE) (t!("watchlists-pause")) } @else { (t!("watchlists-resume")) }
            }
        }))
        a.button.risky href={ (path(&watchlist.id)) "/delete" } { (t!("watchlists-delete")) }
    }
}

/// Puts the watchlist's settings into the form, unless that holds what was typed and refused.
pub fn fill_in(visit: &mut Visit, watchlist: &WatchlistView) {
    if visit.posted && visit.form.get("enabled").is_none() {
        return;
    }
    visit.form.set("target_price", &watchlist.target_price.map(unambiguous).map(as_typed).unwrap_or_default());
    visit.form.set("percent", &watchlist.percent.map(as_typed).unwrap_or_default());
    visit.form.set("label", watchlist.label.as_deref().unwrap_or_default());
    visit.form.set("language", &watchlist.language.unwrap_or_default().to_string());
}

pub fn form(visit: &Visit, watchlist: &WatchlistView) -> Markup {
    let fields = html! {
        div.padded.stack.ruled {
            @if watchlist.target_price.is_some() {
                (target_field(visit, t!("watchlists-new-target-hint", currency = &watchlist.currency)))
            }
            @if watchlist.percent.is_some() { (percent_field(visit, t!("watchlists-new-percent-hint"))) }
            (label_field(visit))
            @if watchlist.email.is_some() { (language_field(visit)) }
        }
        footer { button.button.primary { (t!("watchlists-save")) } }
    };
    card(t!("watchlists-settings"), html! {}, post(visit, &path(&watchlist.id), fields))
}

pub async fn save(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let enabled = visit.form.text("enabled").parse().ok();
    let saved = async {
        let patch = match enabled {
            Some(_) => WatchlistPatch { enabled, ..Default::default() },
            None => read_patch(&visit).await?,
        };
        visit.service.update_watchlist(&visit.caller, &visit.id, &patch).await
    };
    match saved.await {
        Ok(watchlist) => {
            done(&path(watchlist.id), enabled.map_or(Done::SAVED, |on| if on { Done::RESUMED } else { Done::PAUSED }))
        }
        Err(error) => detail::show(visit.refused(error)?).await,
    }
}

async fn read_patch(visit: &Visit) -> Result<WatchlistPatch> {
    let watchlist = visit.service.get_watchlist(&visit.caller, &visit.id).await?;
    let mut patch = WatchlistPatch {
        label: Some(visit.form.owned("label")),
        language: read_language(visit)?,
        ..Default::default()
    };
    // What the form itself filled in keeps its very digits.
    let typed = |name| visit.form.text(name).replace(',', ".");
    if watchlist.target_price.is_some_and(|stored| typed("target_price") != unambiguous(stored)) {
        let (price, _) = read_target(visit, &[watchlist.currency])?;
        patch.target_price = Some(as_json(price));
    }
    if watchlist.percent.is_some_and(|stored| typed("percent") != stored.to_string()) {
        patch.percent = Some(as_json(read_percent(visit)?));
    }
    Ok(patch)
}

pub async fn confirm_deletion(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let watchlist = visit.service.get_watchlist(&visit.caller, &visit.id).await?;
    let back = path(&watchlist.id);
    let warning = html! { p { (t!("watchlists-delete-warning")) } };
    let submit = html! { button.button.danger { (t!("watchlists-delete-confirm")) } };
    let form = sheet(&visit, &format!("{back}/delete"), &back, warning, submit);
    visit.show(WATCHLISTS.titled(t!("watchlists-delete-question")).under(title(&watchlist), &back), form)
}

pub async fn delete(visit: Visit) -> Page {
    visit.service.delete_watchlist(&visit.caller, &visit.id).await?;
    done(WATCHLISTS.path, Done::DELETED)
}
