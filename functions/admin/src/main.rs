//! The operator's API. It is a function of its own so that customers' requests cannot starve publishing.

use watchpost_lambda::{Error, http, serve, start_service};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let service = start_service().await?;
    serve(http::operator_router(service.clone()), service).await
}
