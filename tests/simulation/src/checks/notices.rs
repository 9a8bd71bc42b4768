//! The operator is told once of each suspension, each resumption and each source that expires.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use watchpost_domain::event_type::{EMAIL_REQUESTED, SOURCE_EXPIRED, WORKSPACE_RESUMED, WORKSPACE_SUSPENDED};
use watchpost_domain::time::MINUTE;

use super::{Check, Evidence, ensure};
use crate::api::text;
use crate::notes::OwnEvent;
use crate::operator::contact_of;

const IN_TURN: [&str; 2] = [WORKSPACE_SUSPENDED, WORKSPACE_RESUMED];

impl Evidence<'_> {
    fn own_events(&self, types: &[&str]) -> impl Iterator<Item = &OwnEvent> {
        self.notes.own_events.iter().filter(move |event| types.contains(&event.event_type.as_str()))
    }

    pub(super) fn suspensions_were_announced(&self, workspace: &str) -> Check {
        let notices: Vec<_> = self.own_events(&IN_TURN).filter(|it| it.data["workspace_id"] == workspace).collect();
        let alternate = notices.iter().zip(IN_TURN.iter().cycle()).all(|(notice, due)| notice.event_type == *due);
        ensure!(alternate, "suspensions and resumptions do not alternate: {notices:?}");
        let are_paired = notices.chunks_exact(2).all(|pair| pair[0].data["from"] == pair[1].data["from"]);
        ensure!(are_paired, "a resumption ends another suspension: {notices:?}");

        // A limit suspends only a workspace that has a watch, and the clocks may hide a brief expiry.
        let standings = &self.notes.standings[workspace].0;
        let possible = standings.iter().filter(|(_, standing)| standing.expired || standing.over_watch_limit).count();
        let lasted = |at: usize| standings.get(at + 1).is_none_or(|next| standings[at].0.to + self.skew < next.0.from);
        let certain = (0..standings.len()).filter(|at| standings[*at].1.expired && lasted(*at)).count();
        let announced = notices.len().div_ceil(2);
        ensure!((certain..=possible).contains(&announced), "{certain} to {possible} suspensions, and {notices:?}");
        let (last, is_open) = (self.notes.standings[workspace].latest(), notices.len() % 2 == 1);
        ensure!(last.over_watch_limit || is_open == last.expired, "the plan is {last:?} after {notices:?}");

        let is_about_them = |mail: &&Value| {
            mail["data"]["workspace_id"] == workspace && IN_TURN.iter().any(|name| mail["template"] == *name)
        };
        let mails = self.own_events(&[EMAIL_REQUESTED]).map(|mail| &mail.data).filter(is_about_them);
        let mail_of =
            |it: &&OwnEvent| Some(json!({"to": contact_of(workspace)?, "template": it.event_type, "data": it.data}));
        ensure!(mails.cloned().eq(notices.iter().filter_map(mail_of)), "the mails differ from {notices:?}");
        Ok(())
    }

    pub(super) fn expiries_were_announced(&self) -> Check {
        let mut announced = BTreeSet::new();
        for notice in self.own_events(&[SOURCE_EXPIRED]) {
            ensure!(notice.data["source_id"] == "shop", "a source that never expired: {notice:?}");
            let number: usize = text(&notice.data["version"]).parse().expect("versions are numbered");
            ensure!(announced.insert(number), "an expiry was announced twice: {notice:?}");
            ensure!(self.notes.versions.0[number].1.expires_at <= notice.id.created_at(), "too early: {notice:?}");
        }
        let last = self.notes.versions.latest();
        let is_due = last.expires_at + MINUTE < self.ended_at;
        ensure!(!is_due || announced.contains(&(last.number as usize)), "the expiry of {last:?} was not announced");
        Ok(())
    }
}
