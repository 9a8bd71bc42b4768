//! The application portal's tokens.

use axum::routing::post;
use watchpost_http::origin_of;

use crate::Routes;
use crate::call::{Answer, Call, no_content, ok};

pub fn routes() -> Routes {
    crate::routes([
        ("/auth/app-portal-access/{app}", post(portal_access)),
        // Its older name.
        ("/auth/dashboard-access/{app}", post(portal_access)),
        ("/auth/app/{app}/expire-all", post(expire_all)),
        ("/auth/logout", post(log_out)),
    ])
}

async fn portal_access(call: Call) -> Answer {
    let origin = origin_of(&call.headers);
    ok(call.service.create_portal_access(&call.caller, call.param("app"), &call.json().await?, &origin).await?)
}

async fn expire_all(call: Call) -> Answer {
    call.service.expire_portal_tokens(&call.caller, call.param("app"), &call.json().await?).await?;
    no_content()
}

async fn log_out(call: Call) -> Answer {
    call.service.log_out(&call.caller).await?;
    no_content()
}
