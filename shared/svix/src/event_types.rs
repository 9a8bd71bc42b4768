//! Event types.

use axum::routing::{get, post};
use watchpost_service::svix::{Edit, EventTypeFilter};

use crate::call::{Answer, Call, created, no_content, ok, saved};
use crate::{Routes, openapi_import};

pub fn routes() -> Routes {
    let one = get(show).put(|call| edit(call, Edit::Replace)).patch(|call| edit(call, Edit::Merge)).delete(delete);
    crate::routes([
        ("/event-type", get(list).post(create)),
        ("/event-type/{name}", one),
        ("/event-type/import/openapi", post(openapi_import::import)),
    ])
}

async fn list(call: Call) -> Answer {
    let filter = EventTypeFilter {
        include_archived: call.query.flag("include_archived", false)?,
        with_content: call.query.flag("with_content", false)?,
    };
    ok(call.service.list_svix_event_types(&call.caller, &filter, &call.query.page()?).await?)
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
