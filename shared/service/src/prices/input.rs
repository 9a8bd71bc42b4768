//! What a caller says of a watchlist, and checking it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::json::present;
use watchpost_domain::language::Language;
use watchpost_domain::price::{self, Percent, Price};
use watchpost_domain::price_rule::{Condition, Rule};
use watchpost_domain::text;

use crate::sources::product_id;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Webhook,
    Email,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatchlist {
    pub canonical_product_id: String,
    pub condition: Condition,
    /// For `target_price`: an exact decimal, as a number or a string. A best offer strictly below it fires.
    #[schema(value_type = Option<Value>)]
    pub target_price: Option<Box<RawValue>>,
    /// For `percent_drop`: above 0 and below 100, as a number or a string.
    #[schema(value_type = Option<Value>)]
    pub percent: Option<Box<RawValue>>,
    /// Needed if the product has offers in several.
    pub currency: Option<String>,
    /// Your own name for it, which its alerts carry.
    pub label: Option<String>,
    pub channel: Channel,
    /// For the channel `email` only.
    pub email: Option<String>,
    /// Of its mail. English by default.
    pub language: Option<Language>,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchlistPatch {
    /// Pausing it cancels its unsent alerts.
    pub enabled: Option<bool>,
    /// A new target arms the watchlist.
    #[schema(value_type = Option<Value>)]
    pub target_price: Option<Box<RawValue>>,
    /// A new percentage is measured from the best offer of now.
    #[schema(value_type = Option<Value>)]
    pub percent: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub label: Option<Option<String>>,
    pub language: Option<Language>,
}

/// A new watchlist, as far as it can be checked without a read.
pub(super) struct Wanted {
    pub product: String,
    pub rule: Rule,
    pub currency: Option<String>,
    pub label: Option<String>,
    pub email: Option<String>,
    pub language: Option<Language>,
}

impl NewWatchlist {
    pub(super) fn read(&self) -> Result<Wanted> {
        let condition = self.condition;
        let rule = match (read_rule(condition, &self.target_price, &self.percent)?, condition) {
            (Some(rule), _) => rule,
            (None, Condition::BackInStock) => Rule::BackInStock,
            (None, Condition::TargetPrice) => return Err(needed("target_price", condition)),
            (None, Condition::PercentDrop) => return Err(needed("percent", condition)),
        };
        let currency = self.currency.as_deref().map(price::currency).transpose();
        Ok(Wanted {
            product: product_id(&self.canonical_product_id)?,
            rule,
            currency: currency.map_err(|invalid| invalid.at("currency"))?,
            label: text::optional_line("label", self.label.as_deref())?,
            email: self.read_email()?,
            language: self.language,
        })
    }

    fn read_email(&self) -> Result<Option<String>> {
        match (self.channel, &self.email) {
            (Channel::Webhook, None) => Ok(None),
            (Channel::Email, Some(email)) => Ok(Some(text::email("email", email)?.to_owned())),
            (Channel::Webhook, Some(_)) => Err(Error::invalid_field("email", "the channel webhook takes none")),
            (Channel::Email, None) => Err(Error::invalid_field("email", "the channel email needs an address")),
        }
    }
}

fn needed(field: &str, condition: Condition) -> Error {
    Error::invalid_field(field, format!("the condition {condition} needs one"))
}

/// `None` if neither figure is given.
pub(super) fn read_rule(
    condition: Condition,
    target_price: &Option<Box<RawValue>>,
    percent: &Option<Box<RawValue>>,
) -> Result<Option<Rule>> {
    let refuse = |field| Err(Error::invalid_field(field, format!("the condition {condition} takes none")));
    match (condition, target_price, percent) {
        (_, None, None) => Ok(None),
        (Condition::TargetPrice, Some(target), None) => Ok(Some(Rule::TargetPrice(read_target(target)?))),
        (Condition::PercentDrop, None, Some(percent)) => {
            let percent = Percent::from_json(percent).map_err(|invalid| invalid.at("percent"))?;
            Ok(Some(Rule::percent_drop(percent, None)))
        }
        (Condition::TargetPrice, ..) | (_, None, _) => refuse("percent"),
        _ => refuse("target_price"),
    }
}

fn read_target(json: &RawValue) -> Result<Price> {
    match Price::from_json(json).map_err(|invalid| invalid.at("target_price"))? {
        zero if zero.is_zero() => {
            Err(Error::invalid_field("target_price", "no price is below zero, so give more than 0"))
        }
        price => Ok(price),
    }
}
