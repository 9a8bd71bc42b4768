//! What Svix's query refuses with, without the HTTP server behind the real one.

use watchpost_domain::Detail;
use watchpost_service::Error;

#[derive(Debug)]
pub struct Failure;

impl Failure {
    pub fn validation(_: &str, _: &Detail, _: &str) -> Self {
        Self
    }
}

impl From<Error> for Failure {
    fn from(_: Error) -> Self {
        Self
    }
}
