//! The event types in brief, to search and to choose from.

use std::sync::Arc;

use watchpost_domain::event_type::is_for_the_operator;
use watchpost_domain::text::folded;
pub use watchpost_store::records::type_summary::TypeSummary;

use crate::listing::{Listing, Pager, Paging};
use crate::{Caller, Result, Service};

/// Bounds the work of a search, which holds each word against each type.
const MAX_WORDS: usize = 8;

pub struct Catalogue {
    types: Arc<[TypeSummary]>,
    caller: Caller,
}

impl Catalogue {
    /// In order of name, retired ones too.
    pub fn all(&self) -> impl Iterator<Item = &TypeSummary> {
        let has_operators_types = self.caller.tenant.as_ref().is_none_or(|tenant| tenant.is_operator());
        let types = self.types.iter().filter(move |summary| has_operators_types || !is_for_the_operator(&summary.name));
        types.filter(|summary| self.caller.may_see_flagged(&summary.extras.feature_flags))
    }

    /// Those with every word in their name or description. Punctuation parts words, so `invoice.*` finds its types.
    pub fn search(&self, text: &str) -> impl Iterator<Item = &TypeSummary> + use<'_> {
        let text = folded(text);
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.take(MAX_WORDS).map(str::to_owned).collect();
        self.all().filter(move |summary| {
            if words.is_empty() {
                return true;
            }
            let about = folded(&[&summary.name, " ", &summary.description].concat());
            words.iter().all(|word| about.contains(word))
        })
    }

    /// A page of types that come in order of name.
    pub fn page<'a>(types: impl Iterator<Item = &'a TypeSummary>, paging: &Paging) -> Result<Listing<&'a TypeSummary>> {
        let mut pager = Pager::new(paging)?;
        let after = pager.after().to_owned();
        let has_more =
            types.skip_while(|summary| summary.name <= after).any(|summary| !pager.offer(&summary.name, summary));
        Ok(pager.finish(has_more))
    }
}

impl Service {
    /// For anyone with a key. It reads no schema.
    pub async fn catalogue(&self, caller: &Caller) -> Result<Catalogue> {
        Ok(Catalogue { types: self.store.type_summaries().await?, caller: caller.clone() })
    }
}
