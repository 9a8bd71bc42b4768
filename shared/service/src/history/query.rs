//! History selectors. All of them narrow, and they combine with AND.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::Invalid;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::EventId;
use watchpost_domain::json::optional_at_most;
use watchpost_domain::matching::{
    Bounds, Gmina, GminaInput, Parcel, Selector, Shape, Subject, check_key, terms, words,
};
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::records::event::Event;
use watchpost_store::tasks::{all, compute};
use watchpost_store::{Range, Store};

use crate::events::registered_type;
use crate::listing::Paging;
use crate::{Error, Result};

const MAX_PARCELS: usize = 1000;
const MAX_TYPES: usize = 50;
const MAX_WORDS: usize = 12;
const MAX_SEARCH_CHARACTERS: usize = 1000;

/// The selectors in a body.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryQuery {
    /// A parcel's or an event's id.
    pub id: Option<String>,
    /// Any of these.
    #[serde(default, deserialize_with = "optional_at_most::<MAX_PARCELS, _, _>")]
    pub parcel_ids: Option<Vec<String>>,
    #[schema(value_type = Option<String>)]
    pub gmina_teryt: Option<GminaInput>,
    pub key: Option<String>,
    /// `[longitude, latitude]`.
    #[schema(value_type = Option<Vec<f64>>)]
    pub point: Option<[f64; 2]>,
    /// `[west, south, east, north]`, or GeoJSON.
    #[schema(value_type = Option<Value>)]
    pub area: Option<Box<RawValue>>,
    /// Words that the label has, ignoring case and diacritics.
    pub q: Option<String>,
    #[serde(default, deserialize_with = "optional_at_most::<MAX_TYPES, _, _>")]
    pub types: Option<Vec<String>>,
    /// By `detected_at`, as is `until`. Both ends are included.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub limit: Option<u64>,
    pub offset: Option<String>,
}

/// The selectors in a query string, where lists are comma-separated.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct HistoryParams {
    /// A parcel's or an event's id.
    pub id: Option<String>,
    /// Any of these, comma-separated.
    pub parcel_ids: Option<String>,
    pub gmina_teryt: Option<String>,
    pub key: Option<String>,
    /// `longitude,latitude`.
    pub point: Option<String>,
    /// `west,south,east,north`.
    pub area: Option<String>,
    /// Words that the label has, ignoring case and diacritics.
    pub q: Option<String>,
    /// Comma-separated.
    pub types: Option<String>,
    /// By `detected_at`, as is `until`. Both ends are included.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

fn degrees<const N: usize>(field: &str, form: &str, text: &str) -> Result<[f64; N]> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok().filter(|n: &f64| n.is_finite())).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| Error::invalid_field(field, format!("give {form}, in degrees with a decimal point")))
}

impl HistoryParams {
    pub fn into_query(self, paging: Paging) -> Result<HistoryQuery> {
        let list = |text: String| text.split(',').map(str::to_owned).collect();
        let area = self.area.map(|area| degrees::<4>("area", "west,south,east,north", &area)).transpose()?;
        Ok(HistoryQuery {
            id: self.id,
            parcel_ids: self.parcel_ids.map(list),
            gmina_teryt: self.gmina_teryt.map(GminaInput::from),
            key: self.key,
            point: self.point.map(|point| degrees("point", "longitude,latitude", &point)).transpose()?,
            area: area.and_then(|area| serde_json::value::to_raw_value(&area).ok()),
            q: self.q,
            types: self.types.map(list),
            since: self.since,
            until: self.until,
            limit: paging.limit,
            offset: paging.offset,
        })
    }
}

#[derive(Default)]
pub(super) struct Criteria {
    event: Option<EventId>,
    /// One selector of each group must match.
    groups: Vec<Vec<Selector>>,
    shapes: Vec<Shape>,
    words: BTreeSet<String>,
    types: Vec<String>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

fn count_within(field: &str, count: usize, most: usize) -> Result<(), Invalid> {
    if (1..=most).contains(&count) { Ok(()) } else { Err(Invalid::field(field, format!("give 1 to {most}"))) }
}

impl Criteria {
    fn read(query: &HistoryQuery, coverage: &Bounds) -> Result<Self, Invalid> {
        let mut criteria = Self { since: query.since, until: query.until, ..Self::default() };
        let parcel = |field, id: &String| Parcel::parse(id).map(Selector::Parcel).map_err(|invalid| invalid.at(field));
        match &query.id {
            Some(id) if id.trim().starts_with("evt_") => {
                criteria.event = Some(
                    EventId::parse(id)
                        .ok_or_else(|| Invalid::field("id", "give an event's id exactly as the API showed it"))?,
                );
            }
            Some(id) => criteria.groups.push(vec![parcel("id", id)?]),
            None => {}
        }
        if let Some(ids) = &query.parcel_ids {
            count_within("parcel_ids", ids.len(), MAX_PARCELS)?;
            criteria.groups.push(ids.iter().map(|id| parcel("parcel_ids", id)).collect::<Result<_, _>>()?);
        }
        if let Some(code) = &query.gmina_teryt {
            criteria
                .groups
                .push(vec![Selector::Gmina(Gmina::from_json(code).map_err(|invalid| invalid.at("gmina_teryt"))?)]);
        }
        if let Some(key) = &query.key {
            criteria.groups.push(vec![Selector::Key(check_key(key).map_err(|invalid| invalid.at("key"))?)]);
        }
        if let Some([x, y]) = query.point {
            criteria.shapes.push(Shape::of_bounds([x, y, x, y], coverage).map_err(|invalid| invalid.at("point"))?);
        }
        if let Some(area) = &query.area {
            let shape = match serde_json::from_str(area.get()) {
                Ok(bounds) => Shape::of_bounds(bounds, coverage),
                Err(_) => Shape::parse(area.get(), coverage),
            };
            criteria.shapes.push(shape.map_err(|invalid| invalid.at("area"))?);
        }
        if let Some(text) = &query.q {
            count_within("characters", text.chars().count(), MAX_SEARCH_CHARACTERS).map_err(|e| e.at("q"))?;
            criteria.words = words(text);
            count_within("words", criteria.words.len(), MAX_WORDS).map_err(|e| e.at("q"))?;
        }
        if criteria.since.zip(criteria.until).is_some_and(|(since, until)| until < since) {
            return Err(Invalid::field("until", "give a time after `since`"));
        }
        Ok(criteria)
    }

    /// The ids that the times allow. `oldest` is where the retention begins.
    pub fn range(&self, oldest: Option<Timestamp>) -> Range {
        let since = self.since.max(oldest).unwrap_or_default();
        let until = self.until.unwrap_or(Timestamp::MAX) + INSTANT;
        let range = Range::all().from(&EventId::first_at(since)).to(&EventId::first_at(until));
        self.event.iter().fold(range, |range, id| range.from(id.as_str()).to(id.as_str()))
    }

    /// Every match is under some term of each group.
    pub fn lookups(&self) -> Vec<BTreeSet<String>> {
        let selectors = self.groups.iter().map(|group| group.iter().flat_map(terms::history_lookups).collect());
        let shapes = self.shapes.iter().map(|shape| terms::history_lookups(&Selector::Area(shape.bounds())));
        let words = self.words.iter().map(|word| [terms::word_term(word)].into());
        let types = (!self.types.is_empty()).then(|| self.types.iter().map(|name| terms::type_term(name)).collect());
        let groups: Vec<_> = selectors.chain(shapes).chain(words).chain(types).collect();
        if groups.is_empty() { vec![[terms::ALL_EVENTS.to_owned()].into()] } else { groups }
    }

    pub fn matches(&self, event: &Event, subject: &Subject) -> bool {
        (self.types.is_empty() || self.types.contains(&event.event_type))
            && self.groups.iter().all(|group| group.iter().any(|selector| selector.matches(subject)))
            && self.words.is_subset(&subject.words)
            && self.shapes.iter().all(|shape| subject.touches(shape))
    }
}

pub(super) async fn read_criteria(store: &Store, query: &HistoryQuery) -> Result<Criteria> {
    let coverage = store.settings().await?.coverage;
    let area_bytes = query.area.as_ref().map_or(0, |area| area.get().len());
    let owned = query.clone();
    let mut criteria = compute(area_bytes, move || Criteria::read(&owned, &coverage)).await?;
    if let Some(names) = &query.types {
        count_within("types", names.len(), MAX_TYPES)?;
        criteria.types = feed_types(store, names).await.map_err(|error| error.at("types"))?;
    }
    Ok(criteria)
}

async fn feed_types(store: &Store, names: &[String]) -> Result<Vec<String>> {
    let types = all(names.iter().map(|name| registered_type(store, name))).await?;
    if let Some(other) = types.iter().find(|event_type| event_type.audience != Audience::Feed) {
        return Err(Error::invalid(format!("{} is a workspace type and has no history", other.name)));
    }
    Ok(types.into_iter().map(|event_type| event_type.name).collect())
}
