//! A watch's items as a list that can be searched.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_service::watches::{ItemView, WatchView};

use super::{describe, item_title, path, subpath, warnings};
use crate::fields::link;
use crate::ui::forms::post;
use crate::ui::map::Map;
use crate::ui::parts::{Tone, badge, chips};
use crate::visit::Visit;
use watchpost_domain::text::folded;

const PAGE_SIZE: usize = 50;

/// The address of the list with only the items that cannot fire.
pub fn with_problems(watch: &WatchView) -> String {
    format!("{}?only=problems#items", path(&watch.id))
}

/// Those whose id or label has every word that was typed.
fn find<'a>(visit: &Visit, watch: &'a WatchView) -> Vec<&'a ItemView> {
    let wanted = folded(visit.query.text("find"));
    let only_problems = visit.query.has("only", "problems");
    let is_wanted = |item: &&ItemView| {
        let (kind, what) = describe(item);
        let text = folded(&format!("{kind} {what} {} {}", item.label.as_deref().unwrap_or_default(), item.id));
        // A municipality's code is shown without the underscore that is often written in it.
        let has =
            |word: &str| text.contains(word) || item.gmina_teryt.is_some() && text.contains(&word.replace('_', ""));
        wanted.split_whitespace().all(has) && (!only_problems || item.problem.is_some())
    };
    watch.items.iter().filter(is_wanted).collect()
}

pub fn list(visit: &Visit, watch: &WatchView, map: &Map) -> Markup {
    let found = find(visit, watch);
    let pages = found.len().div_ceil(PAGE_SIZE).max(1);
    let page = visit.query.text("page").parse().unwrap_or(1).clamp(1, pages);
    let shown = found.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default();
    let may_change = visit.can(Scope::WatchesWrite);
    let removable = may_change && watch.items.len() > 1;
    let page_link = |page: usize| {
        let kept = ["find", "only"].map(|name| (name, visit.query.get(name)));
        link(&path(&watch.id), &[kept[0], kept[1], ("page", Some(&page.to_string()))]) + "#items"
    };
    let table = table(shown, map, removable);
    html! {
        section.card #items {
            header {
                h2 { (t!("watch-item-count", count = watch.items.len())) }
                @if may_change { a href=(subpath(watch, "add")) { (t!("watch-items-add")) } }
            }
            @if watch.items.len() > 1 { (search(visit, watch)) }
            @if shown.is_empty() { ul.rows { li.muted { (t!("watch-items-none-found")) } } }
            @else if removable { (post(visit, &subpath(watch, "change"), table)) }
            @else { (table) }
            @if pages > 1 {
                nav.pager aria-label=(t!("watch-items-pages")) {
                    @let before = (page - 1) * PAGE_SIZE;
                    @let last = before + shown.len();
                    span.muted { (t!("watch-items-range", first = before + 1, last = last, total = found.len())) }
                    @if page > 1 { a.button rel="prev" href=(page_link(page - 1)) { (t!("watch-items-previous")) } }
                    @if page < pages { a.button rel="next" href=(page_link(page + 1)) { (t!("page-next")) } }
                }
            }
        }
    }
}

fn search(visit: &Visit, watch: &WatchView) -> Markup {
    let query = &visit.query;
    let here = format!("{}#items", path(&watch.id));
    html! {
        form.filters role="search" action=(here) {
            input type="search" name="find" value=(query.text("find")) placeholder=(t!("watch-items-find-example"))
                aria-label=(t!("watch-items-find-label")) spellcheck="false" autocapitalize="off";
            button.button { (t!("watch-items-find")) }
            @if query.get("find").or(query.get("only")).is_some() { a href=(here) { (t!("watch-items-show-all")) } }
        }
    }
}

fn table(items: &[&ItemView], map: &Map, removable: bool) -> Markup {
    html! {
        table {
            thead {
                tr {
                    @if removable { th { span.unseen { (t!("watch-items-remove")) } } }
                    th { (t!("watch-items-item")) } th.optional { (t!("watch-items-events")) }
                    @if !map.is_empty() { th { span.unseen { (t!("watch-items-map")) } } }
                }
            }
            tbody {
                @for item in items {
                    @let title = item_title(item);
                    tr {
                        @if removable {
                            @let label = t!("watch-items-remove-one", item = &title);
                            td { input type="checkbox" name="remove" value=(item.id) aria-label=(label); }
                        }
                        td.main.wrapped { (about(item, &title)) }
                        td.optional {
                            @match &item.types {
                                Some(types) => (chips(types, 2)),
                                None => span.muted { (t!("watch-items-all-types")) },
                            }
                        }
                        @if !map.is_empty() { td { (map.locator(item.id.as_str(), &title)) } }
                    }
                }
            }
        }
        @if removable { footer { button.button.risky { (t!("watch-items-remove-ticked")) } } }
    }
}

fn about(item: &ItemView, title: &str) -> Markup {
    let (kind, what) = describe(item);
    html! {
        strong { (title) }
        @if item.problem.is_some() { " " (badge(Tone::Bad, t!("watch-items-silent"))) }
        small { (kind) @if item.label.is_some() { " " (what) } }
        @if let Some(types) = &item.types { small.phone-only { (types.join(", ")) } }
        @match (&item.problem, item.unreached_types.as_deref()) {
            (Some(problem), _) => small.fault { (warnings::reason_and_remedy(problem)) },
            (None, Some(types @ [_, ..])) => small { (t!("watch-items-unreached", types = types.join(", "))) },
            (None, _) => {},
        }
    }
}
