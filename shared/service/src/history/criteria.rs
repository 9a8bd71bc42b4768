//! A query's selectors once they are checked: where to look for its events, and the exact test of each.

use std::collections::BTreeSet;
use std::sync::Arc;

use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::EventId;
use watchpost_domain::matching::{Bounds, Gmina, Parcel, Selector, Shape, check_key, terms, words};
use watchpost_domain::time::{INSTANT, Moment, Timestamp};
use watchpost_store::matching::{Allowance, Outlines, WatchTester, test_area, test_id};
use watchpost_store::records::event::Event;
use watchpost_store::records::subject::EventSubject;
use watchpost_store::records::watch::{WatchItem, load_watch_items};
use watchpost_store::tasks::{all, compute};
use watchpost_store::{Range, Store};

use super::alternatives::Alternatives;
use super::query::{HistoryQuery, MAX_PARCELS, MAX_TYPES};
use crate::events::registered_type;
use crate::watches::own_watch;
use crate::{Caller, Error, Result};

const MAX_WORDS: usize = 12;
const MAX_SEARCH_CHARACTERS: usize = 1000;

#[derive(Default)]
pub struct Criteria {
    event: Option<EventId>,
    /// One of each group must match.
    groups: Vec<Alternatives<WantedId>>,
    shapes: Vec<Arc<Shape>>,
    watch: Option<WantedWatch>,
    words: BTreeSet<String>,
    types: Vec<String>,
    detected: Period,
    occurred: Period,
}

struct WantedId {
    selector: Selector,
    /// The bounds of its outline, if it has one.
    extent: Option<Bounds>,
}

impl From<Selector> for WantedId {
    fn from(selector: Selector) -> Self {
        Self { selector, extent: None }
    }
}

struct WantedWatch {
    items: Alternatives<WatchItem>,
    tester: WatchTester,
}

/// Both ends are included.
#[derive(Default)]
struct Period {
    since: Option<Moment>,
    until: Option<Moment>,
}

impl Period {
    /// `prefix` starts the names of its two fields.
    fn read(prefix: &str, since: Option<&str>, until: Option<&str>) -> Result<Self, Invalid> {
        let since = since.map(Moment::parse_start).transpose();
        let since = since.map_err(|why| Invalid::field(format!("{prefix}since"), why))?;
        let until = until.map(Moment::parse_end).transpose();
        let until = until.map_err(|why| Invalid::field(format!("{prefix}until"), why))?;
        if since.zip(until).is_some_and(|(since, until)| until < since) {
            return Err(Invalid::field(format!("{prefix}until"), format!("give a time after `{prefix}since`")));
        }
        Ok(Self { since, until })
    }

    fn holds(&self, time: Moment) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
    }
}

fn count_within(field: &str, count: usize, most: usize) -> Result<(), Invalid> {
    if (1..=most).contains(&count) { Ok(()) } else { Err(Invalid::field(field, format!("give 1 to {most}"))) }
}

fn read_parcel(field: &str, id: &str) -> Result<WantedId, Invalid> {
    Ok(Selector::Parcel(Parcel::parse(id).map_err(|invalid| invalid.at(field))?).into())
}

impl Criteria {
    pub async fn read(store: &Store, caller: &Caller, query: &HistoryQuery, outlines: &Outlines<'_>) -> Result<Self> {
        let coverage = store.settings().await?.coverage;
        let area_bytes = query.area.as_ref().map_or(0, |area| area.get().len());
        let owned = query.clone();
        let (mut criteria, groups) = compute(area_bytes, move || Self::parse(&owned, &coverage)).await?;
        if let Some(names) = &query.types {
            count_within("types", names.len(), MAX_TYPES)?;
            criteria.types = feed_types(store, names).await.map_err(|error| error.at("types"))?;
        }
        if let Some(id) = &query.watch_id {
            criteria.watch = Some(read_watch(store, caller, id).await.map_err(|error| error.at("watch_id"))?);
        }
        for mut group in groups {
            add_extents(&mut group, outlines).await?;
            criteria.groups.push(Alternatives::new(group, |wanted| (&wanted.selector, wanted.extent)));
        }
        Ok(criteria)
    }

    /// All that needs no row. The groups of ids come apart, since they still lack their outlines.
    fn parse(query: &HistoryQuery, coverage: &Bounds) -> Result<(Self, Vec<Vec<WantedId>>), Invalid> {
        let mut criteria = Self {
            detected: Period::read("", query.since.as_deref(), query.until.as_deref())?,
            occurred: Period::read("occurred_", query.occurred_since.as_deref(), query.occurred_until.as_deref())?,
            ..Self::default()
        };
        let mut groups = Vec::new();
        match &query.id {
            Some(id) if id.trim().starts_with("evt_") => {
                let malformed = || Invalid::field("id", "give an event's id exactly as the API showed it");
                criteria.event = Some(EventId::parse(id).ok_or_else(malformed)?);
            }
            Some(id) => groups.push(vec![read_parcel("id", id)?]),
            None => {}
        }
        if let Some(ids) = &query.parcel_ids {
            count_within("parcel_ids", ids.len(), MAX_PARCELS)?;
            groups.push(ids.iter().map(|id| read_parcel("parcel_ids", id)).collect::<Result<_, _>>()?);
        }
        if let Some(code) = &query.gmina_teryt {
            let gmina = Gmina::from_json(code).map_err(|invalid| invalid.at("gmina_teryt"))?;
            groups.push(vec![Selector::Gmina(gmina).into()]);
        }
        if let Some(key) = &query.key {
            groups.push(vec![Selector::Key(check_key(key).map_err(|invalid| invalid.at("key"))?).into()]);
        }
        if let Some([x, y]) = query.point {
            criteria.shapes.push(Shape::of_bounds([x, y, x, y], coverage).map_err(|it| it.at("point"))?.into());
        }
        if let Some(area) = &query.area {
            let shape = match serde_json::from_str(area.get()) {
                Ok(bounds) => Shape::of_bounds(bounds, coverage),
                Err(_) => Shape::parse(area.get(), coverage),
            };
            criteria.shapes.push(shape.map_err(|invalid| invalid.at("area"))?.into());
        }
        if let Some(text) = &query.q {
            count_within("characters", text.chars().count(), MAX_SEARCH_CHARACTERS).map_err(|e| e.at("q"))?;
            criteria.words = words(text);
            count_within("words", criteria.words.len(), MAX_WORDS).map_err(|e| e.at("q"))?;
        }
        Ok((criteria, groups))
    }

    /// The ids that the times allow. `oldest` is where the retention begins.
    pub fn range(&self, oldest: Option<Timestamp>) -> Range {
        let since = self.detected.since.map(Timestamp::from).max(oldest).unwrap_or_default();
        let until = self.detected.until.map_or(Timestamp::MAX, Timestamp::from) + INSTANT;
        let range = Range::all().from(&EventId::first_at(since)).to(&EventId::first_at(until));
        self.event.iter().fold(range, |range, id| range.from(id.as_str()).to(id.as_str()))
    }

    /// Every match is under some term of each group.
    pub fn lookups(&self) -> Vec<BTreeSet<String>> {
        let ids = self.groups.iter().map(|group| group.lookups.clone());
        let shapes = self.shapes.iter().map(|shape| terms::history_lookups([&Selector::Area(shape.bounds())]));
        let watch = self.watch.iter().map(|watch| watch.items.lookups.clone());
        let words = self.words.iter().map(|word| [terms::word_term(word)].into());
        let types = (!self.types.is_empty()).then(|| self.types.iter().map(|name| terms::type_term(name)).collect());
        let groups: Vec<_> = ids.chain(shapes).chain(watch).chain(words).chain(types).collect();
        if groups.is_empty() { vec![[terms::ALL_EVENTS.to_owned()].into()] } else { groups }
    }

    /// Whether every event that the lookups find is a match.
    pub fn needs_no_test(&self) -> bool {
        !self.needs_subject() && self.occurred.since.is_none() && self.occurred.until.is_none()
    }

    pub fn needs_subject(&self) -> bool {
        !self.groups.is_empty() || !self.shapes.is_empty() || self.watch.is_some() || !self.words.is_empty()
    }

    pub fn takes(&self, event: &Event) -> bool {
        (self.types.is_empty() || self.types.contains(&event.event_type)) && self.occurred.holds(event.occurred_at)
    }

    /// `work` is an unlimited allowance, and counts what this reads.
    pub async fn matches(
        &self,
        subject: &Arc<EventSubject>,
        outlines: &Outlines<'_>,
        work: &Allowance,
    ) -> Result<bool> {
        if !subject.sides.iter().any(|side| self.words.is_subset(&side.words)) {
            return Ok(false);
        }
        let has_alternatives = !self.groups.is_empty() || self.watch.is_some();
        let terms = if has_alternatives { terms::event_terms(&subject.event_type, &subject.sides) } else { Vec::new() };
        for group in &self.groups {
            if !matches_any(group.near(&terms), subject, outlines, work).await? {
                return Ok(false);
            }
        }
        for shape in &self.shapes {
            if !test_area(outlines, subject, shape, work).await?.is_a_match() {
                return Ok(false);
            }
        }
        let Some(watch) = &self.watch else { return Ok(true) };
        Ok(watch.tester.matches_any(watch.items.near(&terms), subject, outlines, work).await?)
    }
}

async fn matches_any(
    group: Vec<&WantedId>,
    subject: &Arc<EventSubject>,
    outlines: &Outlines<'_>,
    work: &Allowance,
) -> Result<bool> {
    for WantedId { selector, extent } in group {
        if test_id(outlines, subject, selector, *extent, work).await?.is_a_match() {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn add_extents(group: &mut [WantedId], outlines: &Outlines<'_>) -> Result<()> {
    let places: Vec<_> = group.iter().filter_map(|wanted| wanted.selector.place()).collect();
    if places.is_empty() || outlines.directory().await?.is_empty() {
        return Ok(());
    }
    outlines.preload(places.clone()).await?;
    for (wanted, place) in group.iter_mut().zip(places) {
        wanted.extent = Bounds::around(outlines.of(&place).await?.iter().map(|outline| outline.bounds));
    }
    Ok(())
}

async fn read_watch(store: &Store, caller: &Caller, id: &str) -> Result<WantedWatch> {
    let watch = own_watch(store, caller, id, Scope::EventsRead).await?.row;
    let items = load_watch_items(store, &watch.items).await?;
    let tester = WatchTester::new(watch.id);
    let extents = tester.extents(store).await?;
    let items = Alternatives::new(items, |item| (&item.selector, extents.get(&item.id).map(|it| it.bounds)));
    Ok(WantedWatch { items, tester })
}

async fn feed_types(store: &Store, names: &[String]) -> Result<Vec<String>> {
    let types = all(names.iter().map(|name| registered_type(store, name))).await?;
    if let Some(other) = types.iter().find(|event_type| event_type.audience != Audience::Feed) {
        return Err(Error::invalid(format!("{} is a workspace type and has no history", other.name)));
    }
    Ok(types.into_iter().map(|event_type| event_type.name).collect())
}
