//! Background tasks.

use watchpost_service::svix::{TaskFilter, TaskIn, TaskKind, TaskOut};

use crate::call::{Answer, Call, accepted, ok};
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    let starting = |name, summary, kind| {
        let request = format!("POST /app/{{app}}/endpoint/{{endpoint}}/{name}");
        operation(&request, summary, move |call| start(call, kind)).takes::<TaskIn>().answers::<TaskOut>(202)
    };
    vec![
        starting("recover", "Resend the messages that failed", TaskKind::Recover),
        starting("replay-missing", "Send the messages that it never got", TaskKind::ReplayMissing),
        starting("bulk-replay", "Resend messages, successes too", TaskKind::BulkReplay),
        operation("GET /background-task", "List tasks", list).lists::<TaskOut>().with(&["order", "status", "task"]),
        operation("GET /background-task/{task}", "Show a task", show).answers::<TaskOut>(200),
    ]
}

async fn start(call: Call, kind: TaskKind) -> Answer {
    accepted(call.service.start_task(&call.app().await?, call.param("endpoint"), kind, &call.json().await?).await?)
}

async fn list(call: Call) -> Answer {
    let filter = TaskFilter { status: call.query.text("status"), task: call.query.text("task") };
    ok(call.service.list_tasks(&call.caller, &filter, &call.query.ordered_page()?).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_task(&call.caller, call.param("task")).await?)
}
