//! `watchlists`.

mod import;

use anyhow::Result;
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};
use watchpost_domain::amount::Denomination;
use watchpost_domain::language::Language;
use watchpost_domain::price::{Percent, Price};
use watchpost_service::prices::{Channel, Condition};
use watchpost_sheets::watchlists::{agreed_currency, currency, language, percent, target_price};

use self::import::Import;
use super::{given, text};
use crate::client::failure::Failure;
use crate::client::output::{self, Column};
use crate::client::session::{Consent, Rows, Session};

const WATCHLISTS: &[Column] = &[
    ("ID", "/id"),
    ("PRODUCT", "/canonical_product_id"),
    ("LABEL", "/label"),
    ("CONDITION", "/condition"),
    ("TARGET", "/target_price"),
    ("PERCENT", "/percent"),
    ("NOW", "/current_price"),
    ("CURRENCY", "/currency"),
    ("SELLER", "/offer/seller"),
    ("EMAIL", "/email"),
    ("ENABLED", "/enabled"),
    ("ARMED", "/armed"),
    ("PROBLEM", "/problem"),
];

/// What each `problem` means, and its remedy.
const PROBLEMS: [(&str, &str); 3] = [
    ("no_offer", "nobody has the product for sale in this currency now"),
    ("source_expired", "the product's prices have expired; ask the operator for a refresh"),
    ("no_subscription", "no active endpoint takes watchlist.triggered, e-mail is not set up, or the plan has expired"),
];

#[derive(Subcommand)]
pub enum Action {
    /// List the watchlists, with each one's best offer
    List {
        /// Only those of this product
        #[arg(long, value_name = "ID")]
        product: Option<String>,
        /// Only those with this text in the product's id or name, the label or the address
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        #[command(flatten)]
        rows: Rows,
    },
    /// Show a watchlist and its best offer
    Show { id: String },
    /// Watch a product's price, or wait for it to be back in stock
    Create(Create),
    /// Create a watchlist for each row of a CSV or xlsx file, unless it exists
    Import(Import),
    /// Change a watchlist's target, percent, label or language
    Update(Update),
    /// Stop a watchlist from firing, and cancel its unsent alerts
    Pause { id: String },
    /// End a pause
    Resume { id: String },
    /// Delete a watchlist, and cancel its unsent alerts
    Delete {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("condition").required(true).args(["below", "drop", "back_in_stock"])))]
pub struct Create {
    /// The product's id, as the price data has it
    product: String,
    #[command(flatten)]
    settings: Settings,
    /// Alert when the product is for sale again
    #[arg(long)]
    back_in_stock: bool,
    /// Needed if the product is sold in several
    #[arg(long, value_name = "CODE", value_parser = currency)]
    currency: Option<Denomination>,
    /// Mail this address, instead of sending watchlist.triggered to the endpoints
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
}

#[derive(Args)]
pub struct Update {
    id: String,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
struct Settings {
    /// Alert when the best offer, with shipping, is below this price
    #[arg(long, value_name = "PRICE", value_parser = target_price)]
    below: Option<(Price, Option<Denomination>)>,
    /// Alert when the best offer has fallen by this many percent
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    drop: Option<Percent>,
    /// What to call the watchlist
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// The language of its mail: en, fi or pl
    #[arg(long, value_name = "CODE", value_parser = language)]
    language: Option<Language>,
}

impl Settings {
    fn body(&self) -> Value {
        let target = self.below.map(|(price, _)| price);
        json!({"target_price": target, "percent": self.drop, "label": self.label, "language": self.language})
    }

    fn typed_currency(&self) -> Option<Denomination> {
        self.below.and_then(|(_, currency)| currency)
    }
}

impl Create {
    fn body(&self) -> Result<Value> {
        let currency = agreed_currency(&[self.currency, self.settings.typed_currency()], "give --currency")
            .map_err(|invalid| Failure::usage(format!("--below: {invalid}")))?;
        let mut body = self.settings.body();
        body["canonical_product_id"] = json!(self.product);
        body["condition"] = json!(match (self.back_in_stock, self.settings.drop) {
            (true, _) => Condition::BackInStock,
            (false, Some(_)) => Condition::PercentDrop,
            (false, None) => Condition::TargetPrice,
        });
        body["currency"] = json!(currency);
        body["channel"] = json!(if self.email.is_some() { Channel::Email } else { Channel::Webhook });
        body["email"] = json!(self.email);
        Ok(given(body))
    }
}

impl Update {
    async fn run(&self, session: &Session) -> Result<Value> {
        let path = ["watchlists", &self.id];
        if let Some(typed) = self.settings.typed_currency() {
            let watchlist = session.api.get(&path).await?;
            let currency = text(&watchlist, "currency");
            if !typed.allows(currency) {
                return Err(Failure::usage(format!("--below: the watchlist is in {currency}, not in {typed}")));
            }
        }
        let body = given(self.settings.body());
        if body == json!({}) {
            return Err(Failure::usage("give at least one of --below, --drop, --label and --language"));
        }
        session.api.patch(&path, &body).await
    }
}

impl Action {
    pub async fn run(self, session: &Session) -> Result<()> {
        let api = &session.api;
        let watchlist = match self {
            Self::List { product, search, rows } => {
                let filters = [("canonical_product_id", product.as_deref()), ("q", search.as_deref())];
                return session.list(&["watchlists"], &filters, &rows, WATCHLISTS).await;
            }
            Self::Import(import) => return import.run(session).await,
            Self::Delete { id, consent } => {
                consent.ask(&format!("deletes {id} and cancels its unsent alerts"))?;
                api.delete(&["watchlists", &id]).await?;
                return session.done(&format!("Deleted {id}."), &json!({"deleted": id}));
            }
            Self::Show { id } => api.get(&["watchlists", &id]).await?,
            Self::Create(create) => api.post(&["watchlists"], &create.body()?).await?,
            Self::Update(update) => update.run(session).await?,
            Self::Pause { id } => api.patch(&["watchlists", &id], &json!({"enabled": false})).await?,
            Self::Resume { id } => api.patch(&["watchlists", &id], &json!({"enabled": true})).await?,
        };
        session.show(&watchlist)?;
        if let Some((problem, meaning)) = PROBLEMS.iter().find(|(problem, _)| watchlist["problem"] == *problem) {
            output::note(format!("warning: {problem}: {meaning}"));
        }
        Ok(())
    }
}
