//! Event types.

use watchpost_service::svix::{Edit, EventTypeFields, EventTypeFilter, EventTypeOut};

use crate::call::{Answer, Call, created, no_content, ok, saved};
use crate::openapi_import;
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    let saves = |it: Operation, status| it.takes::<EventTypeFields>().answers::<EventTypeOut>(status);
    let list = operation("GET /event-type", "List event types", list).lists::<EventTypeOut>();
    let import =
        operation("POST /event-type/import/openapi", "Save an OpenAPI document's webhooks", openapi_import::import);
    vec![
        list.with(&["order", "include_archived", "with_content"]),
        saves(operation("POST /event-type", "Create an event type", create), 201),
        operation("GET /event-type/{name}", "Show an event type", show).answers::<EventTypeOut>(200),
        saves(operation("PUT /event-type/{name}", "Replace or create a type", |call| edit(call, Edit::Replace)), 200),
        saves(operation("PATCH /event-type/{name}", "Change an event type", |call| edit(call, Edit::Merge)), 200),
        operation("DELETE /event-type/{name}", "Archive or remove an event type", delete).with(&["expunge"]),
        import.takes::<openapi_import::ImportIn>().answers_an_object(200),
    ]
}

async fn list(call: Call) -> Answer {
    let filter = EventTypeFilter {
        include_archived: call.query.flag("include_archived", false)?,
        with_content: call.query.flag("with_content", false)?,
    };
    ok(call.service.list_svix_event_types(&call.caller, &filter, &call.query.ordered_page()?).await?)
}

async fn create(call: Call) -> Answer {
    created(call.service.create_svix_event_type(&call.caller, &call.json().await?).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_svix_event_type(&call.caller, call.param("name")).await?)
}

async fn edit(call: Call, edit: Edit) -> Answer {
    saved(call.service.edit_svix_event_type(&call.caller, call.param("name"), &call.json().await?, edit).await?)
}

async fn delete(call: Call) -> Answer {
    call.service.delete_svix_event_type(&call.caller, call.param("name"), call.query.flag("expunge", false)?).await?;
    no_content()
}
