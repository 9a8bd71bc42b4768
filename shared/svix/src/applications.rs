//! Applications.

use axum::routing::get;
use watchpost_service::svix::Edit;

use crate::Routes;
use crate::call::{Answer, Call, no_content, ok, saved};

pub fn routes() -> Routes {
    let one = get(show).put(|call| edit(call, Edit::Replace)).patch(|call| edit(call, Edit::Merge)).delete(delete);
    crate::routes([("/app", get(list).post(create)), ("/app/{app}", one)])
}

async fn list(call: Call) -> Answer {
    ok(call.service.list_applications(&call.caller, &call.query.page()?).await?)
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
