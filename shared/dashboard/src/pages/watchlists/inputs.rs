//! The fields that the forms for a new and an existing watchlist share.

use maud::Markup;
use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::language::Language;
use watchpost_domain::price::{Percent, Price};
use watchpost_service::Result;
use watchpost_sheets::watchlists as typed;

use crate::ui::forms::field;
use crate::visit::Visit;

pub fn target_field(visit: &Visit, hint: &str) -> Markup {
    field(visit, "target_price", "Target price").example("249.99").hint(hint).input("text")
}

pub fn percent_field(visit: &Visit, hint: &str) -> Markup {
    field(visit, "percent", "Drop in percent").example("10").hint(hint).input("text")
}

pub fn label_field(visit: &Visit) -> Markup {
    field(visit, "label", "Label").hint("Optional. Without one, it goes by the product's name.").input("text")
}

pub fn language_field(visit: &Visit) -> Markup {
    let options = [("en", "English"), ("fi", "Finnish"), ("pl", "Polish")];
    field(visit, "language", "Language of the e-mail").select(&options.map(|(code, name)| (code.into(), name.into())))
}

/// With those of the product's `currencies` that the typed sign or code allows.
pub fn read_target(visit: &Visit, currencies: &[String]) -> Result<(Price, Vec<String>)> {
    let (price, sign) = required(visit, "target_price", typed::target_price)?;
    let allows = |code: &&String| sign.is_none_or(|sign: Denomination| sign.allows(code));
    let allowed: Vec<_> = currencies.iter().filter(allows).cloned().collect();
    if let (Some(sign), []) = (sign, &allowed[..]) {
        let reason = format!("the price is in {}, not in {sign}", currencies.join(" or "));
        return Err(Invalid::field("target_price", reason).into());
    }
    Ok((price, allowed))
}

pub fn read_percent(visit: &Visit) -> Result<Percent> {
    required(visit, "percent", typed::percent)
}

pub fn read_language(visit: &Visit) -> Result<Option<Language>> {
    optional(visit, "language", typed::language)
}

pub fn optional<T>(visit: &Visit, name: &str, parse: fn(&str) -> Result<T, Invalid>) -> Result<Option<T>> {
    Ok(visit.form.get(name).map(parse).transpose().map_err(|invalid| invalid.at(name))?)
}

fn required<T>(visit: &Visit, name: &str, parse: fn(&str) -> Result<T, Invalid>) -> Result<T> {
    Ok(optional(visit, name, parse)?.ok_or_else(|| Invalid::field(name, "give a number for this rule"))?)
}
