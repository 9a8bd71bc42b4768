//! Background tasks.

use axum::routing::{get, post};
use watchpost_service::svix::{TaskFilter, TaskKind};

use crate::Routes;
use crate::call::{Answer, Call, accepted, ok};

pub fn routes() -> Routes {
    crate::routes([
        ("/app/{app}/endpoint/{endpoint}/recover", post(|call| start(call, TaskKind::Recover))),
        ("/app/{app}/endpoint/{endpoint}/replay-missing", post(|call| start(call, TaskKind::ReplayMissing))),
        ("/app/{app}/endpoint/{endpoint}/bulk-replay", post(|call| start(call, TaskKind::BulkReplay))),
        ("/background-task", get(list)),
        ("/background-task/{task}", get(show)),
    ])
}

async fn start(call: Call, kind: TaskKind) -> Answer {
    accepted(call.service.start_task(&call.app().await?, call.param("endpoint"), kind, &call.json().await?).await?)
}

async fn list(call: Call) -> Answer {
    let filter = TaskFilter { status: call.query.text("status"), task: call.query.text("task") };
    ok(call.service.list_tasks(&call.caller, &filter, &call.query.page()?).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_task(&call.caller, call.param("task")).await?)
}
