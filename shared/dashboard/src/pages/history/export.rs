//! A search as a file. A download cannot carry a warning, so one that is not the whole search is announced by a page
//! first, and says so in its name.

use std::io;
use std::time::Duration;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use watchpost_service::history::FeedEvent;
use watchpost_service::history::export::{Exporter, Format};
use watchpost_service::{Error, Refusal, RefusalKind, Result, StoreError};

use super::search::Search;
use crate::ui::format::iso_date;
use crate::ui::icons::Icon;
use crate::ui::notice::banner;
use crate::ui::parts::Tone;

const PAGE_SIZE: u64 = 100;
const MAX_PAGES: usize = 50;
/// Lambda sends 6 MiB, which this is well within as base64.
const MAX_BYTES: usize = 4 * 1024 * 1024;
/// Lambda sends text as a JSON string, whose escapes could double it.
const MAX_TEXT_BYTES: usize = 2 * 1024 * 1024;
/// Leaves time for one more page within the 28 seconds of a request on AWS.
const MAX_DURATION: Duration = Duration::from_secs(15);

/// Why a file ends before the search does.
#[derive(Clone, Copy)]
enum Cut {
    Size,
    Plan,
}

pub struct Export {
    format: Format,
    bytes: Vec<u8>,
    events: u64,
    /// From 1.
    part: u32,
    pages: usize,
    /// With the offset at which the next part begins.
    cut: Option<(Cut, String)>,
    day: String,
}

fn unwritable(error: io::Error) -> Error {
    StoreError::Unreadable(error.to_string()).into()
}

fn size_of(events: &[FeedEvent], format: Format) -> io::Result<usize> {
    let mut exporter = Exporter::new(format, Vec::new())?;
    events.iter().try_for_each(|event| exporter.add(event))?;
    Ok(exporter.finish()?.len())
}

impl Export {
    /// Reads whole pages. One that has been paid for and does not fit begins the next part, where it is free.
    pub async fn gather(search: &Search<'_>, format: Format) -> Result<Self> {
        let visit = search.visit;
        // A part that has been announced has the same pages when it is downloaded, however long they take.
        let announced = visit.form.text("pages").parse::<usize>().ok().map(|pages| pages.clamp(1, MAX_PAGES));
        let part = visit.form.text("part").parse::<u16>().map_or(1, u32::from);
        let day = iso_date(visit.now);
        let mut export = Self { format, bytes: Vec::new(), events: 0, part, pages: 0, cut: None, day };
        let mut exporter = Exporter::new(format, Vec::new()).map_err(unwritable)?;
        let mut offset = visit.form.owned("offset");
        let mut size = 0;
        let cut = loop {
            let page = match search.page(PAGE_SIZE, offset.as_deref()).await {
                Err(Error::Refused(Refusal { kind: RefusalKind::OverReadLimit, .. })) if export.pages > 0 => {
                    break Some(Cut::Plan);
                }
                // The pages so far have been paid for. The refusal is met again by whoever goes on.
                Err(Error::Refused(_)) if export.pages > 0 => break Some(Cut::Size),
                page => page?,
            };
            size += size_of(&page.result, format).map_err(unwritable)?;
            if size > MAX_BYTES && export.pages > 0 {
                break Some(Cut::Size);
            }
            page.result.iter().try_for_each(|event| exporter.add(event)).map_err(unwritable)?;
            export.events += page.result.len() as u64;
            export.pages += 1;
            offset = page.next_offset;
            let is_late = announced.is_none() && visit.service.now().since(visit.now) > MAX_DURATION;
            if offset.is_none() {
                break None;
            } else if is_late || export.pages == announced.unwrap_or(MAX_PAGES) {
                break Some(Cut::Size);
            }
        };
        Ok(Self { bytes: exporter.finish().map_err(unwritable)?, cut: cut.zip(offset), ..export })
    }

    /// Whether it is all that is left of the search, or the visitor has been told that it is not.
    pub fn may_be_sent(&self, search: &Search) -> bool {
        self.cut.is_none() || search.visit.form.get("pages").is_some()
    }

    /// Its file name's extension, which is also its form's action, and its media type.
    fn kind(&self) -> (&'static str, &'static str) {
        match self.format {
            Format::Csv => ("csv", "text/csv; charset=utf-8"),
            Format::GeoJson => ("geojson", "application/geo+json"),
        }
    }

    pub fn into_file(self) -> Response {
        let (extension, media_type) = self.kind();
        let media_type = if self.bytes.len() > MAX_TEXT_BYTES { "application/octet-stream" } else { media_type };
        let part = match (&self.cut, self.part) {
            (None, 1) => String::new(),
            (None, part) => format!("-part-{part}-last"),
            (Some(_), part) => format!("-part-{part}-incomplete"),
        };
        let disposition = format!("attachment; filename=\"events-{}{part}.{extension}\"", self.day);
        ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], self.bytes).into_response()
    }

    /// Says where it was cut and why, and offers this part and the next.
    pub fn notice(&self, search: &Search) -> Markup {
        let Some((cut, next_offset)) = &self.cut else { return html! {} };
        let (action, _) = self.kind();
        let [part, next_part] = [self.part, self.part + 1].map(|part| part.to_string());
        let pages = self.pages.to_string();
        let this = [("offset", search.visit.form.get("offset")), ("part", Some(&*part)), ("pages", Some(&*pages))];
        let next = [("offset", Some(next_offset.as_str())), ("part", Some(&*next_part))];
        let (title, remedy) = match cut {
            Cut::Size => (t!("history-export-too-large"), t!("history-export-too-large-advice")),
            Cut::Plan => (t!("history-export-ran-out"), t!("history-export-ran-out-advice")),
        };
        let detail = html! { (t!("history-export-part", part = self.part, count = self.events)) " " (remedy) };
        let download = html! {
            button.button.primary name="action" value=(action) {
                (Icon::DOWNLOAD) (t!("history-export-download", part = self.part))
            }
        };
        let go_on = html! {
            button.button name="action" value=(action) { (t!("history-export-go-on", part = self.part + 1)) }
        };
        let buttons = html! { (search.form(&this, download)) (search.form(&next, go_on)) };
        banner(Tone::Warn, title, detail, buttons)
    }
}
