//! The stages that read the delivery's attempts: the first, the retry, and what the sink made of their signatures.

use std::time::Duration;

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::DeliveryId;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::Timestamp;
use watchpost_service::deliveries::{AttemptView, DeliveryView};

use super::fault::{Fault, Part};
use super::poll::poll;
use super::sink::{ACKNOWLEDGED, PLANNED_FAILURE, SIGNATURE_MISMATCH, Sink};
use super::stage::{Outcome, passed, show_duration};
use crate::client::api::Api;
use crate::client::commands::deliveries;

pub struct Delivery<'a> {
    /// With the workspace's key.
    pub api: &'a Api,
    pub id: DeliveryId,
    pub created_at: Timestamp,
    pub timeout: Duration,
}

/// An attempt that is to come.
struct Expected {
    position: usize,
    /// By the deployment's clock, which this machine's is never compared with.
    due_at: Timestamp,
    due_in: Duration,
    /// What has to start it.
    part: Part,
    status: u16,
}

impl Delivery<'_> {
    pub async fn first_attempt(&self, sink: &Sink, fail_first: bool) -> Outcome<AttemptView> {
        let status = if fail_first { PLANNED_FAILURE } else { ACKNOWLEDGED };
        let expected =
            Expected { position: 0, due_at: self.created_at, due_in: Duration::ZERO, part: Part::Sender, status };
        let attempt = self.await_attempt(sink, &expected).await?;
        let detail = match (attempt.http_status, attempt.next_attempt_at) {
            (Some(PLANNED_FAILURE), Some(due_at)) => {
                let wait = show_duration(due_at.since(attempt.finished_at));
                format!("the sink answered 503 as planned; the retry is due in {wait}")
            }
            _ => answer_of(&attempt),
        };
        passed(attempt, detail)
    }

    pub async fn retry(&self, sink: &Sink, first: &AttemptView, due_at: Timestamp) -> Outcome<AttemptView> {
        let due_in = due_at.since(first.finished_at);
        let expected = Expected { position: 1, due_at, due_in, part: Part::Timer, status: ACKNOWLEDGED };
        let attempt = self.await_attempt(sink, &expected).await?;
        let lateness = show_duration(attempt.started_at.since(due_at));
        let detail = format!("began {lateness} after it was due, and {}", answer_of(&attempt));
        passed(attempt, detail)
    }

    async fn await_attempt(&self, sink: &Sink, expected: &Expected) -> Result<AttemptView, Fault> {
        let Self { id, timeout, .. } = self;
        let Some(attempt) = poll(expected.due_in + *timeout, async || self.read_attempt(expected).await).await? else {
            return Err(expected.part.fault(format!("{id} has no attempt {} s after one was due", timeout.as_secs())));
        };
        // Our own timeout misses this if this machine was asleep meanwhile.
        let lateness = attempt.started_at.since(expected.due_at);
        if lateness >= REPAIR_GRACE {
            let lateness = show_duration(lateness);
            return Err(expected.part.fault(format!("{id} was sent {lateness} late, perhaps only by the repair job")));
        }
        match (attempt.http_status, attempt.error_code) {
            // A mismatch has reached the sink all the same. It is the next stages' to report.
            (Some(status), _) if status == expected.status || status == SIGNATURE_MISMATCH => Ok(attempt),
            (Some(status), _) => {
                Err(Part::WayToSink.fault(format!("{sink} answered {id} with {status}, not {}", expected.status)))
            }
            (None, Some(ErrorCode::EncryptionError)) => {
                Err(Part::Keyring.fault(format!("the sender could not open the secret for {id} (encryption_error)")))
            }
            (None, Some(ErrorCode::Interrupted) | None) => {
                Err(expected.part.fault(format!("the sender died while it sent {id} (interrupted)")))
            }
            (None, Some(code)) => {
                let detail = attempt.error_detail.map(|detail| format!(": {detail}")).unwrap_or_default();
                Err(Part::WayToSink.fault(format!("{id} did not reach {sink} ({code}{detail})")))
            }
        }
    }

    /// `None` while it may still come.
    async fn read_attempt(&self, expected: &Expected) -> Result<Option<AttemptView>, Fault> {
        let read = async { Ok(serde_json::from_value(self.api.get(&[deliveries::PATH, self.id.as_str()]).await?)?) };
        let DeliveryView { id, status, last_error_code, attempt_history, .. } = Part::CustomerApi.ask(read).await?;
        let attempt = attempt_history.into_iter().nth(expected.position);
        if attempt.is_none() && !matches!(status, Status::Pending | Status::Sending) {
            let code = last_error_code.map(|code| format!(" ({code})")).unwrap_or_default();
            return Err(expected.part.fault(format!("{id} ended as {status} without the attempt{code}")));
        }
        Ok(attempt)
    }
}

fn answer_of(attempt: &AttemptView) -> String {
    format!("the sink answered {}", attempt.http_status.unwrap_or_default())
}

/// `None` if the attempts prove nothing, since a 503 may also have come from a gateway.
pub fn check_signatures(attempts: &[AttemptView]) -> Option<Outcome<()>> {
    let any_got = |status| attempts.iter().any(|attempt| attempt.http_status == Some(status));
    if any_got(SIGNATURE_MISMATCH) {
        return Some(Err(Part::Signing.fault("the sink got a request that its signatures do not match")));
    }
    any_got(ACKNOWLEDGED).then(|| passed((), "the sink verified X-Webhook-Signature and webhook-signature"))
}
