//! Whether a watchlist can fire, and if not, why.

use watchpost_service::prices::{Channel, Condition, WatchlistProblem, WatchlistView};

use crate::ui::parts::Tone;

pub struct Status {
    pub tone: Tone,
    pub label: &'static str,
    /// What keeps it from firing.
    pub reason: Option<&'static str>,
}

impl Status {
    pub fn of(watchlist: &WatchlistView) -> Self {
        let held = |tone, label, reason| Self { tone, label, reason: Some(reason) };
        if !watchlist.enabled {
            return match watchlist.channel {
                Channel::Webhook => held(Tone::Neutral, "Paused", "It sends nothing until it is resumed."),
                Channel::Email => held(
                    Tone::Neutral,
                    "Paused",
                    "It sends nothing until it is resumed. Its recipient may have unsubscribed.",
                ),
            };
        }
        let awaits_stock = watchlist.condition == Condition::BackInStock;
        match watchlist.problem {
            Some(WatchlistProblem::NoSubscription) => held(Tone::Bad, "Cannot fire", no_recipient(watchlist.channel)),
            Some(WatchlistProblem::SourceExpired) => {
                held(Tone::Warn, "Prices expired", "It cannot fire until your provider refreshes the prices.")
            }
            Some(WatchlistProblem::NoOffer) => {
                held(Tone::Warn, "No offer", "It cannot fire while nobody sells the product in this currency.")
            }
            None if watchlist.armed => Self { tone: Tone::Good, label: "Watching", reason: None },
            None if awaits_stock => {
                held(Tone::Info, "In stock", "It fires when the product has sold out and come back.")
            }
            None => held(
                Tone::Info,
                "Triggered",
                "It fires again after the price has been back at the target, or with a new target.",
            ),
        }
    }
}

fn no_recipient(channel: Channel) -> &'static str {
    match channel {
        Channel::Webhook => "No active endpoint takes watchlist.triggered, or your plan has expired.",
        Channel::Email => "Your provider is not sending e-mail now, or your plan has expired.",
    }
}
