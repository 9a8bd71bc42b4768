//! The exact tests of an event's subject, with the outlines and polygons that they need. A fan-out, a search of the
//! history and an explanation all decide here, so they cannot disagree.

mod allowance;
mod families;
mod outlines;
mod shapes;
mod watch;

use std::sync::Arc;

use watchpost_domain::matching::{Bounds, Selector, Shape};

pub use self::allowance::Allowance;
pub use self::families::Families;
pub use self::outlines::Outlines;
pub(crate) use self::shapes::ShapeCache;
use self::shapes::json_bytes;
pub use self::watch::WatchTester;
use crate::Result;
use crate::records::subject::EventSubject;
use crate::records::watch::MatchedBy;
use crate::tasks::compute;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tested {
    Matches(MatchedBy),
    Misses,
    /// The allowance ran out first.
    Unfinished,
}

impl Tested {
    pub fn is_a_match(self) -> bool {
        matches!(self, Self::Matches(_))
    }
}

/// Whether it takes the selector's outline to judge it.
fn needs_outline(selector: &Selector, subject: &EventSubject) -> bool {
    subject.sides.iter().any(|side| selector.shape_to_overlap(side).is_some())
}

/// Whether the selector's outline, which has these bounds, may decide for it.
fn is_near(selector: &Selector, extent: &Bounds, subject: &EventSubject) -> bool {
    subject.sides.iter().filter_map(|side| selector.shape_to_overlap(side)).any(|shape| shape.meets(extent))
}

/// For any selector but an area. `extent` is the bounds of its outline, if it has one.
pub async fn test_id(
    outlines: &Outlines<'_>,
    subject: &Arc<EventSubject>,
    selector: &Selector,
    extent: Option<Bounds>,
    allowance: &Allowance,
) -> Result<Tested> {
    if subject.sides.iter().any(|side| selector.matches(side)) {
        return Ok(Tested::Matches(MatchedBy::OwnForm));
    }
    let near = extent.filter(|extent| is_near(selector, extent, subject));
    let Some(place) = near.and_then(|_| selector.place()) else { return Ok(Tested::Misses) };
    for outline in outlines.of(&place).await? {
        let outline = outlines.shape(&outline).await?;
        // Many watches share a large outline, which is read only once for all of them.
        if !allowance.spend(json_bytes(&outline).min(Allowance::SHARED_OUTLINE_BYTES)) {
            return Ok(Tested::Unfinished);
        }
        let shapes = subject.sides.iter().filter_map(|side| side.shape.as_ref());
        let work = shapes.map(json_bytes).sum::<usize>().min(json_bytes(&outline));
        let (subject, selector) = (subject.clone(), selector.clone());
        let test = move || {
            subject.sides.iter().filter_map(|side| selector.shape_to_overlap(side)).any(|it| it.overlaps(&outline))
        };
        if compute(work, test).await {
            return Ok(Tested::Matches(MatchedBy::Outline));
        }
    }
    Ok(Tested::Misses)
}

/// `allowance` is asked once, and so an area is never left half tested.
pub async fn test_area(
    outlines: &Outlines<'_>,
    subject: &Arc<EventSubject>,
    area: &Arc<Shape>,
    allowance: &Allowance,
) -> Result<Tested> {
    let (ours, theirs) = (area.clone(), subject.clone());
    let first_look = move || {
        let stand_ins = theirs.sides.iter().flat_map(|side| &side.stand_ins);
        let near: Vec<_> = stand_ins.filter(|place| ours.meets(&place.bounds)).cloned().collect();
        (theirs.sides.iter().any(|side| side.touches(&ours)), near)
    };
    let (is_touched, near) = compute(json_bytes(area), first_look).await;
    if is_touched {
        return Ok(Tested::Matches(MatchedBy::OwnForm));
    }
    if !allowance.spend(near.len() * Allowance::PLACE_BYTES) {
        return Ok(Tested::Unfinished);
    }
    for stand_in in near {
        for outline in outlines.as_filed(&stand_in.place, subject.event.created_at()).await? {
            let (area, outline) = (area.clone(), outlines.shape(&outline).await?);
            if compute(json_bytes(&area).min(json_bytes(&outline)), move || area.overlaps(&outline)).await {
                return Ok(Tested::Matches(MatchedBy::Outline));
            }
        }
    }
    Ok(Tested::Misses)
}
