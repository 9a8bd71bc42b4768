//! Events from JSON Lines or GeoJSON, checked as far as they can be without the deployment.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;
use jiff::tz::TimeZone;
use serde_json::json;
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::json::{check_nesting, fingerprint};
use watchpost_domain::limits::MAX_DATA_BYTES;
use watchpost_domain::matching::{Bounds, Subject};
use watchpost_service::events::NewEvent;

use super::dates;
use super::dedupe::{self, GivenKeys, Occurrence};
use super::faults::{Faults, Line, Tolerance};
use super::json_text::without_position;
use super::layer::{self, Feature, Pages, Position};
use super::mapping::{self, Mapper, Mapping, raw};
use super::records::{self, Fields, Record, Role};
use super::spool::{MAX_ROW_BYTES, Spool};
use super::text::Input;
use crate::client::failure::Failure;

#[derive(Args)]
pub struct Options {
    /// The type of every feature, and of lines that name none
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// The workspace of lines that name none
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// Publish all of it in test mode
    #[arg(long)]
    test: bool,
    /// Only load the history of feed events: tell no watch
    #[arg(long)]
    no_notify: bool,
    /// Fill a field from a feature's property, like parcel_ids=ID_DZIALKI; repeatable
    #[arg(long = "map", value_name = "FIELD=PROPERTY", value_parser = mapping::parse)]
    mappings: Vec<Mapping>,
    /// Where the dates and times without an offset are, like Europe/Warsaw
    #[arg(long, value_name = "ZONE", value_parser = dates::time_zone)]
    timezone: Option<TimeZone>,
    /// Take an export that says it is one page of several
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    pub tolerance: Tolerance,
}

pub struct Checked {
    pub events: Spool,
    /// A digest of the events. Not the file's name: tomorrow's file may have that too, and an event in it that equals
    /// one of today's is news.
    pub name: String,
    /// Rows left out of `events` for being equal to an earlier one, dedupe key and all.
    pub repeats: u64,
    pub skipped: u64,
}

pub fn read(path: &Path, options: &Options) -> Result<Checked> {
    let Input { text, bar } = Input::open(path, None)?;
    let mut reader = Reader {
        options,
        mapper: Mapper::new(&options.mappings),
        keys: GivenKeys::default(),
        faults: Faults::new(path, options.tolerance),
        bar,
        events: Spool::new()?,
        content: [0; 32],
        repeats: 0,
    };
    let broken = records::read(text, Some("features"), &mut |record| reader.take(record))?;
    let Reader { mapper, mut faults, bar, events, content, repeats, .. } = reader;
    bar.finish_and_clear();
    broken.into_iter().for_each(|(line, why)| faults.refuse_file(Line(line), why));
    let skipped = faults.finish("nothing was published")?;
    mapper.note_used();
    match events.len() {
        0 if skipped > 0 => return Err(Failure::bad_file("every row is bad; nothing was published")),
        0 => {}
        _ => mapper.check_all_seen()?,
    }
    Ok(Checked { events, name: hex::encode(&content[..8]), repeats, skipped })
}

struct Reader<'a> {
    options: &'a Options,
    mapper: Mapper<'a>,
    keys: GivenKeys,
    faults: Faults<'a>,
    bar: ProgressBar,
    events: Spool,
    /// A digest of the events so far.
    content: [u8; 32],
    repeats: u64,
}

impl Reader<'_> {
    fn take(&mut self, record: Record) -> Result<()> {
        let position = Position::of(&record);
        if let Role::Collection { members } = record.role {
            let pages = Pages::on_request(self.options.partial);
            if let Err(why) = record.fields.and_then(|fields| layer::check_collection(&fields, members, pages)) {
                self.bar.suspend(|| self.faults.refuse_file(position, why));
            }
            return Ok(());
        }
        let (name, event) = match record.fields {
            Ok(fields) if Feature::is_one(&fields) => {
                if self.options.event_type.is_none() {
                    return Err(Failure::usage("GeoJSON features name no event type; give --type"));
                }
                let feature = Feature::new(fields);
                (feature.name(), self.mapper.event_of(&feature))
            }
            fields => (None, fields.and_then(|fields| layer::check_not_esri_json(&fields).map(|()| fields))),
        };
        let place = position.named(name);
        match event.and_then(|event| self.admit(event, position)) {
            Ok((json, Occurrence::First)) => self.events.push(place, &json)?,
            Ok((_, Occurrence::Repeat)) => self.repeats += 1,
            Err(invalid) => self.bar.suspend(|| self.faults.add(place, without_position(&invalid.to_string()))),
        }
        Ok(())
    }

    /// Returns the event for the spool.
    fn admit(&mut self, fields: Fields, position: Position) -> Result<(String, Occurrence), Invalid> {
        let json = serde_json::value::to_raw_value(&self.options.complete(fields)?).expect("JSON can be written");
        let event = check(json.get())?;
        let content = fingerprint(&json);
        let occurrence = self.keys.admit(&event, &content, position)?;
        self.content = digest(&[&self.content, &content]);
        Ok((dedupe::spooled(&event, &content, json.get()), occurrence))
    }
}

impl Options {
    fn complete(&self, mut event: Fields) -> Result<Fields, Invalid> {
        event.retain(|name, value| name == "data" || value.get() != "null");
        for (field, value) in [("type", &self.event_type), ("workspace_id", &self.workspace)] {
            if let Some(value) = value {
                event.entry(field.to_owned()).or_insert_with(|| raw(&json!(value)));
            }
        }
        // These two keep events from customers, so no line overrides them.
        event.extend(self.test.then(|| ("mode".to_owned(), raw(&json!("test")))));
        event.extend(self.no_notify.then(|| ("notify".to_owned(), raw(&json!(false)))));
        if let Some(time) = event.get_mut("occurred_at") {
            let read = dates::read(&time.get().parse().unwrap_or_default(), self.timezone.as_ref());
            *time = raw(&json!(read.map_err(|why| Invalid::request(why).at("occurred_at"))?));
        }
        Ok(event)
    }
}

fn check(json: &str) -> Result<NewEvent, Invalid> {
    if json.len() > MAX_ROW_BYTES {
        return Err(Invalid::request("the event is larger than a request of 4 MiB; simplify its geometry"));
    }
    // A batch wraps it in two more levels.
    check_nesting(format!("[[{json}").as_bytes())?;
    let event: NewEvent = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| Invalid::request(error.to_string()))?;
    if event.data.get().len() > MAX_DATA_BYTES {
        return Err(Invalid::field("data", "give at most 1 MiB; send a link to anything larger"));
    }
    watchpost_domain::text::tags(event.tags.as_deref().unwrap_or_default())?;
    if let Some(subject) = &event.subject {
        Subject::parse(subject.get(), &Bounds::WORLD)?;
    }
    Ok(event)
}
