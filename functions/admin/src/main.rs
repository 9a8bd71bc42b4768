//! The operator's API and console, and the routes of Svix's API that send. It is a function of its own so that
//! customers' requests cannot starve publishing.

use watchpost_lambda::{Error, dashboard, http, serve, start_service, svix};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let service = start_service().await?;
    let router = http::operator_router(service.clone()).merge(dashboard::console_router(service.clone()));
    serve(router.merge(svix::router(service.clone())), service).await
}
