//! Whether a watchlist can fire, and if not, why.

use watchpost_service::prices::{Channel, Condition, WatchlistProblem, WatchlistView};

use crate::ui::parts::Tone;

pub struct Status {
    pub tone: Tone,
    pub label: String,
    /// What keeps it from firing.
    pub reason: Option<String>,
}

impl Status {
    pub fn of(watchlist: &WatchlistView) -> Self {
        let held = |tone, label, reason| Self { tone, label, reason: Some(reason) };
        if !watchlist.enabled {
            return match watchlist.channel {
                Channel::Webhook => held(Tone::Neutral, t!("status-paused"), t!("watchlists-paused-reason")),
                Channel::Email => held(Tone::Neutral, t!("status-paused"), t!("watchlists-paused-mail-reason")),
            };
        }
        let awaits_stock = watchlist.condition == Condition::BackInStock;
        match watchlist.problem {
            Some(WatchlistProblem::NoSubscription) => {
                held(Tone::Bad, t!("watchlists-cannot-fire"), no_recipient(watchlist.channel))
            }
            Some(WatchlistProblem::SourceExpired) => {
                held(Tone::Warn, t!("watchlists-expired"), t!("watchlists-expired-reason"))
            }
            Some(WatchlistProblem::NoOffer) => {
                held(Tone::Warn, t!("watchlists-no-offer"), t!("watchlists-no-offer-reason"))
            }
            None if watchlist.armed => Self { tone: Tone::Good, label: t!("watchlists-watching"), reason: None },
            None if awaits_stock => held(Tone::Info, t!("watchlists-in-stock"), t!("watchlists-in-stock-reason")),
            None => held(Tone::Info, t!("watchlists-triggered"), t!("watchlists-triggered-reason")),
        }
    }
}

fn no_recipient(channel: Channel) -> String {
    match channel {
        Channel::Webhook => t!("watchlists-no-endpoint-reason"),
        Channel::Email => t!("watchlists-no-mail-reason"),
    }
}
