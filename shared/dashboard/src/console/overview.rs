//! The console's front page.

use maud::html;

use super::{OVERVIEW, WORKSPACES};
use crate::failure::Page;
use crate::ui::parts::empty;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let advice = "Search above for an id, or start from a customer.";
    let start = html! { a.button href=(WORKSPACES.path) { "See the workspaces" } };
    visit.show(
        OVERVIEW.screen(),
        html! { section.card { (empty(OVERVIEW.icon, "What are you looking for?", advice, start)) } },
    )
}
