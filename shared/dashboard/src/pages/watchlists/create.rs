//! The form for a new watchlist.

use maud::html;
use watchpost_domain::access::Scope;
use watchpost_service::Result;
use watchpost_service::prices::{Channel, Condition, NewWatchlist, WatchlistView};
use watchpost_sheets::watchlists::{self as typed, as_json};

use super::inputs::{
    label_field, language_field, optional, percent_field, read_currency, read_language, read_percent, read_target,
    target_field,
};
use super::{NEW, path};
use crate::failure::Page;
use crate::ui::forms::{field, sheet};
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::Done;
use crate::viewer;
use crate::visit::{Visit, done};

pub async fn form(mut visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    if visit.form.get("language").is_none() {
        visit.form.set("language", &viewer::language().to_string());
    }
    let conditions = [
        ("target_price".into(), t!("watchlists-when-below")),
        ("percent_drop".into(), t!("watchlists-when-drop")),
        ("back_in_stock".into(), t!("watchlists-when-stock")),
    ];
    let fields = html! {
        (field(&visit, "canonical_product_id", t!("watchlists-product-id"))
            .hint(t!("watchlists-product-hint"))
            .required()
            .input("text"))
        (field(&visit, "condition", t!("watchlists-condition")).select(&conditions))
        (target_field(&visit, t!("watchlists-target-hint")))
        (percent_field(&visit, t!("watchlists-percent-hint")))
        div.pair {
            (field(&visit, "currency", t!("watchlists-currency")).hint(t!("watchlists-currency-hint")).input("text"))
            (label_field(&visit))
        }
        div.pair {
            (field(&visit, "email", t!("watchlists-email"))
                .hint(t!("watchlists-email-hint"))
                .input("email"))
            (language_field(&visit))
        }
    };
    let form =
        sheet(&visit, NEW, WATCHLISTS.path, fields, html! { button.button.primary { (t!("watchlists-create")) } });
    visit.show(WATCHLISTS.titled(t!("watchlists-new")), form)
}

pub async fn submit(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    match create(&visit).await {
        Ok(watchlist) => done(&path(watchlist.id), Done::CREATED),
        Err(error) => form(visit.refused(error)?).await,
    }
}

async fn create(visit: &Visit) -> Result<WatchlistView> {
    let product = visit.form.text("canonical_product_id");
    let condition = optional(visit, "condition", typed::condition)?.unwrap_or(Condition::TargetPrice);
    let email = visit.form.owned("email");
    let mut input = NewWatchlist {
        canonical_product_id: product.to_owned(),
        condition,
        target_price: None,
        percent: None,
        currency: read_currency(visit)?,
        label: visit.form.owned("label"),
        channel: if email.is_some() { Channel::Email } else { Channel::Webhook },
        // The list of languages always has one chosen.
        language: read_language(visit)?.filter(|_| email.is_some()),
        email,
    };
    // The other conditions' fields are hidden, and may hold what was typed before the choice changed.
    match condition {
        Condition::TargetPrice => {
            let currencies = match &input.currency {
                Some(currency) => vec![currency.clone()],
                None => visit.service.product_currencies(&visit.caller, product).await?,
            };
            let (price, allowed) = read_target(visit, &currencies)?;
            input.target_price = Some(as_json(price));
            if let [only] = &allowed[..] {
                input.currency = Some(only.clone());
            }
        }
        Condition::PercentDrop => input.percent = Some(as_json(read_percent(visit)?)),
        Condition::BackInStock => {}
    }
    Ok(visit.service.create_watchlist(&visit.caller, &input).await?.value)
}
