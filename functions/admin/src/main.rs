//! The operator's API. It is a function of its own so that customers' requests cannot starve publishing.

use watchpost_lambda::{Error, http, serve, start};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    serve(http::operator_router(start().await?)).await
}
