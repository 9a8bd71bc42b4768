//! Applications.

use watchpost_service::svix::{ApplicationFields, ApplicationOut, Edit};

use crate::call::{Answer, Call, no_content, ok, saved};
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    let saves = |it: Operation, status| it.takes::<ApplicationFields>().answers::<ApplicationOut>(status);
    vec![
        operation("GET /app", "List applications", list).lists::<ApplicationOut>().with(&["order"]),
        saves(operation("POST /app", "Create an application", create).with(&["get_if_exists"]), 201),
        operation("GET /app/{app}", "Show an application", show).answers::<ApplicationOut>(200),
        saves(operation("PUT /app/{app}", "Replace or create an application", |call| edit(call, Edit::Replace)), 200),
        saves(operation("PATCH /app/{app}", "Change an application", |call| edit(call, Edit::Merge)), 200),
        operation("DELETE /app/{app}", "Delete an application", delete),
    ]
}

async fn list(call: Call) -> Answer {
    ok(call.service.list_applications(&call.caller, &call.query.ordered_page()?).await?)
}

async fn create(call: Call) -> Answer {
    let get_if_exists = call.query.flag("get_if_exists", false)?;
    saved(call.service.create_application(&call.caller, &call.json().await?, get_if_exists).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.app().await?.view()?)
}

async fn edit(call: Call, edit: Edit) -> Answer {
    saved(call.service.edit_application(&call.caller, call.param("app"), &call.json().await?, edit).await?)
}

async fn delete(call: Call) -> Answer {
    call.service.delete_application(&call.caller, call.param("app")).await?;
    no_content()
}
