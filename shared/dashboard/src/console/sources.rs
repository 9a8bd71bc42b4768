//! The sources, each with its current version.

use maud::html;
use watchpost_service::sources::{Holds, SourceStatus};

use super::SOURCES;
use crate::failure::Page;
use crate::ui::format::{count, relative};
use crate::ui::parts::{Tone, badge, empty, pager_by_name};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_sources(&visit.caller, &visit.paging()).await?;
    let body = html! {
        section.card {
            @if page.result.is_empty() {
                (empty(SOURCES.icon, "No sources yet", "A source appears here once its first version is activated.", html! {}))
            } @else {
                table {
                    thead { tr { th { "Source" } th { "Status" } th.end.optional { "Holds" } th.end.optional { "Activated" } th.end { "Expires" } } }
                    tbody {
                        @for source in &page.result {
                            tr {
                                td.main { strong { (source.id) } small.clipped { "Version " (source.current_version) } }
                                td {
                                    @match source.status {
                                        SourceStatus::Current => (badge(Tone::Good, "Current")),
                                        SourceStatus::Expired => (badge(Tone::Bad, "Expired")),
                                    }
                                }
                                td.end.optional {
                                    @match source.holds {
                                        Holds::Observations => (count(source.count, "offer", "offers")),
                                        Holds::Records => (count(source.count, "record", "records")),
                                    }
                                }
                                td.end.optional { (relative(source.activated_at, visit.now)) }
                                td.end { (relative(source.expires_at, visit.now)) }
                            }
                        }
                    }
                }
            }
        }
        (pager_by_name(&visit, SOURCES.path, &[], page.next_offset.as_deref()))
    };
    visit.show(
        SOURCES
            .screen()
            .about("Where prices and records come from. One that has expired is late with its next version."),
        body,
    )
}
