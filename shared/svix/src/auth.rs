//! The application portal's tokens.

use watchpost_http::origin_of;

use watchpost_service::access::{PortalAccess, PortalAccessIn, TokenExpiryIn};

use crate::call::{Answer, Call, no_content, ok};
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    let access = |request, summary| {
        operation(request, summary, portal_access).takes::<PortalAccessIn>().answers::<PortalAccess>(200)
    };
    vec![
        access("POST /auth/app-portal-access/{app}", "Make an application's token, and a link to its dashboard"),
        access("POST /auth/dashboard-access/{app}", "The same, as older libraries ask for it"),
        operation("POST /auth/app/{app}/expire-all", "End an application's tokens", expire_all)
            .takes::<TokenExpiryIn>(),
        operation("POST /auth/logout", "End the caller's own token", log_out),
    ]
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
