//! The form for a new watchlist.

use maud::html;
use watchpost_domain::access::Scope;
use watchpost_service::Result;
use watchpost_service::prices::{Channel, Condition, NewWatchlist, WatchlistView};
use watchpost_sheets::watchlists::{self as typed, as_json};

use super::inputs::{
    label_field, language_field, optional, percent_field, read_language, read_percent, read_target, target_field,
};
use super::{NEW, path};
use crate::failure::Page;
use crate::ui::forms::{field, sheet};
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::Done;
use crate::visit::{Visit, done};

const CONDITIONS: [(&str, &str); 3] = [
    ("target_price", "The price falls below a target"),
    ("percent_drop", "The price drops by a percentage"),
    ("back_in_stock", "The product is back in stock"),
];

pub async fn form(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let conditions = CONDITIONS.map(|(value, label)| (value.into(), label.into()));
    let fields = html! {
        (field(&visit, "canonical_product_id", "Product id").hint("As it is in the price data.").required().input("text"))
        (field(&visit, "condition", "Alert when").select(&conditions))
        (target_field(&visit, "For the best offer, with its shipping."))
        (percent_field(&visit, "From today's best offer, and after that from the price of the last alert."))
        div.pair {
            (field(&visit, "currency", "Currency").hint("Needed only if the product is sold in several.").input("text"))
            (label_field(&visit))
        }
        div.pair {
            (field(&visit, "email", "E-mail address")
                .hint("Optional. Without one, the alert goes to your endpoints that take watchlist.triggered.")
                .input("email"))
            (language_field(&visit))
        }
    };
    let form = sheet(&visit, NEW, WATCHLISTS.path, fields, html! { button.button.primary { "Create the watchlist" } });
    visit.show(WATCHLISTS.titled("New watchlist"), form)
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
    let chosen = optional(visit, "currency", typed::currency)?;
    let email = visit.form.owned("email");
    let mut input = NewWatchlist {
        canonical_product_id: product.to_owned(),
        condition,
        target_price: None,
        percent: None,
        currency: typed::agreed_currency(&[chosen], "give its code").map_err(|invalid| invalid.at("currency"))?,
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
