//! The customers' API and dashboard, and most of Svix's API.

use watchpost_lambda::{Error, dashboard, http, serve, start_service, svix};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let service = start_service().await?;
    let router = http::customer_router(service.clone()).merge(dashboard::router(service.clone()));
    serve(router.merge(svix::router(service.clone())), service).await
}
