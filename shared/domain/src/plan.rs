//! What a workspace may use, and when that suspends it.

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::ids::{EndpointKind, Mode};
use crate::time::Timestamp;

pub const MANAGE_WEBHOOKS: &str = "webhooks:manage";

/// A limit of `None` is no limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub entitlements: Vec<String>,
    pub endpoint_limit: Option<u64>,
    pub watch_item_limit: Option<u64>,
    pub watchlist_limit: Option<u64>,
    pub event_read_limit: Option<u64>,
    pub expires_at: Option<Timestamp>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            entitlements: vec![MANAGE_WEBHOOKS.to_owned()],
            endpoint_limit: Some(50),
            watch_item_limit: Some(0),
            watchlist_limit: Some(1000),
            event_read_limit: Some(0),
            expires_at: None,
        }
    }
}

impl Plan {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now)
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if self.entitlements.len() > 20 || self.entitlements.iter().any(|entitlement| entitlement.len() > 64) {
            return Err(Invalid::field("entitlements", "give at most 20, each of at most 64 characters"));
        }
        Ok(())
    }
}

/// The slots in use in one mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slots {
    pub endpoints: u64,
    pub watch_items: u64,
    pub watchlists: u64,
}

/// All that decides a suspension. Its earlier values are kept, so a late fan-out can ask about the past.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub expires_at: Option<Timestamp>,
    /// By mode: whether more watch items are in use than the plan allows.
    pub over_item_limit: [bool; 2],
}

impl Standing {
    pub fn of(plan: &Plan, slots: &[Slots; 2]) -> Self {
        let over = |slots: &Slots| plan.watch_item_limit.is_some_and(|limit| slots.watch_items > limit);
        Self { expires_at: plan.expires_at, over_item_limit: slots.each_ref().map(over) }
    }

    pub fn suspends(&self, kind: EndpointKind, mode: Mode, at: Timestamp) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= at)
            || kind == EndpointKind::Watch && self.over_item_limit[mode as usize]
    }
}
