//! For the operator: who is failing, and how the deployment as a whole is doing.

mod failures;
mod incidents;
mod view;

use watchpost_domain::access::Scope;
use watchpost_store::keys;
use watchpost_store::records::survey::Survey;
use watchpost_store::records::watermark::Watermark;

pub use self::failures::{EndpointFailures, Failures};
pub use self::incidents::OpenIncident;
pub use self::view::{Accuracy, BacklogView, CountView, HealthView, LateSource, TrafficView};
use crate::{Caller, Result, Service};

impl Service {
    /// Two rows, which repair keeps up to date.
    pub async fn health(&self, caller: &Caller) -> Result<HealthView> {
        caller.operator(Scope::Read)?;
        self.health_for_metrics().await
    }

    /// For a host's own metrics, which check their caller themselves.
    pub async fn health_for_metrics(&self) -> Result<HealthView> {
        let store = &self.store;
        let items = store.items(&[keys::survey(), keys::watermark()]).await?;
        let survey = store.open::<Survey>(items[0].as_ref())?.map(|survey| survey.row);
        let watermark = store.open::<Watermark>(items[1].as_ref())?.map(|watermark| watermark.row);
        Ok(HealthView::of(survey.unwrap_or_default(), watermark.as_ref(), self.now()))
    }
}
