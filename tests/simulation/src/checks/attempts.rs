//! No attempt started after a cancellation, on an endpoint that was shut, with a replaced secret or above a limit.

use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::SECOND;

use super::{Check, Evidence, ensure};
use crate::notes::{Arrival, Span};

impl Evidence<'_> {
    pub(super) fn was_allowed(&self, arrival: &Arrival) -> Check {
        let delivery = self.deliveries.get(arrival.delivery()).ok_or("an attempt of no delivery")?;
        let (id, start, data) = (&delivery.endpoint, arrival.start(), arrival.request.data());
        ensure!(self.tenant(id).is_live && arrival.is_to(id), "an attempt in test mode or for another endpoint");
        ensure!(arrival.request.header("svix-id").is_some() == self.is_svix(id), "a request in the other profile");
        let is_marked = arrival.request.header("x-webhook-test").is_some();
        ensure!(self.is_svix(id) || is_marked == delivery.event.is_test, "a wrong mark of a test");
        if let Some(event) = self.notes.published.get(&delivery.event.id) {
            ensure!(data == event.data, "an attempt with another event's data");
        } else if let Some(workspace) = data["workspace_id"].as_str() {
            ensure!(workspace == self.tenant(id).workspace, "a notice about another workspace");
        }

        let setups: Vec<_> = self.setups(id).during(start).filter(|setup| setup.attached).collect();
        let is_current = |now: u32| self.setups_at_creation(delivery).any(|then| then.cancellations == now);
        ensure!(setups.iter().any(|setup| is_current(setup.cancellations)), "an attempt after a cancellation");
        ensure!(setups.iter().any(|setup| setup.url == arrival.url), "an attempt at a replaced URL");
        ensure!(setups.iter().any(|setup| arrival.request.is_signed_with(&setup.secret)), "a replaced secret");
        ensure!(setups.iter().any(|setup| !setup.paused), "an attempt during a pause");
        let by_any_clock = Span { from: start.from - self.skew, ..start };
        ensure!(!self.suspensions(id, by_any_clock).all(|suspended| suspended), "an attempt during a suspension");
        if let Some(tied) = self.version_of(delivery) {
            let mut versions = self.notes.versions.during(start);
            let is_valid = versions.any(|version| version.number == tied && by_any_clock.from < version.expires_at);
            ensure!(is_valid, "an attempt from a version that was replaced or had expired");
        }
        let was_current = self.shop_was_current(delivery, start).is_none_or(|was| was.contains(&true));
        ensure!(was_current, "an attempt from a shop's version that was replaced");

        let conditions: Vec<_> = self.notes.conditions[id].during(start).collect();
        let is_cool = conditions.iter().all(|condition| condition.cooldown_until > Some(arrival.at + self.skew));
        ensure!(!conditions.iter().all(|condition| condition.disabled), "an attempt on a disabled endpoint");
        ensure!(!is_cool || delivery.event.is_test, "an attempt in a cooldown");
        Ok(())
    }

    pub(super) fn had_one_probe(&self, id: &EndpointId) -> Check {
        let is_probe = |arrival: &&Arrival| {
            arrival.is_to(id)
                && self.deliveries.get(arrival.delivery()).is_some_and(|delivery| !delivery.event.is_test)
                && self.notes.conditions[id].during(arrival.start()).all(|c| c.cooldown_until.is_some())
        };
        let probes: Vec<_> = self.notes.arrivals.iter().filter(is_probe).collect();
        for two in probes.windows(2) {
            // The probe of a queue that has been cancelled cannot be recalled.
            let [first, second] = [two[0], two[1]].map(|probe| self.deliveries[probe.delivery()].generation);
            ensure!(two[0].answered_at <= two[1].at || first != second, "two probes were in flight at {}", two[1].at);
        }
        Ok(())
    }

    /// Turns are taken by the workers' own clocks, so skew shortens the second that holds them.
    pub(super) fn kept_its_limit(&self, id: &EndpointId) -> Check {
        let arrivals: Vec<_> = self.notes.arrivals.iter().filter(|arrival| arrival.is_to(id)).collect();
        for (position, first) in arrivals.iter().enumerate() {
            let second = SECOND.saturating_sub(self.skew);
            let burst: Vec<_> = arrivals[position..].iter().take_while(|later| later.at < first.at + second).collect();
            let from = burst.iter().map(|arrival| arrival.invoked_at).min().unwrap_or(first.at);
            let limits = self.setups(id).during(Span { from, to: first.at + second }).map(|setup| setup.rate_limit);
            let limit = limits.map(|limit| limit.unwrap_or(u32::MAX)).max().unwrap_or(u32::MAX);
            ensure!(burst.len() as u32 <= limit, "{} attempts in the second from {}", burst.len(), first.at);
        }
        Ok(())
    }
}
