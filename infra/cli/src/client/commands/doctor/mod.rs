//! `doctor`: follows one event through a deployment, to a sink that is a route of the deployment itself.
//!
//! Each stage needs one more part than those before it, so the first that fails points at that part.

mod attempts;
mod checks;
mod fault;
mod poll;
mod report;
mod retry_plan;
mod signals;
mod sink;
mod stage;

use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};

use self::checks::{Checks, Target};
use self::report::Report;
use self::retry_plan::RetryPlan;
use self::signals::Signals;
use self::sink::Sink;
use self::stage::Stage;
use crate::client::session::{Session, web_url};

/// Well short of `REPAIR_GRACE`, after which the repair job would do the work of a dead stream or queue.
const MAX_TIMEOUT_SECONDS: u64 = 60;

#[derive(Args)]
pub struct Doctor {
    /// Where the deployment reaches itself, if not at --server
    #[arg(long, value_name = "URL")]
    sink_url: Option<String>,
    /// How late the fan-out, the first attempt and the retry may each be; at most 60
    #[arg(long, default_value_t = 45, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_TIMEOUT_SECONDS))]
    timeout: u64,
    /// Skip the retry if the deployment's policy may wait longer than this for it
    #[arg(long, default_value_t = 120, value_name = "SECONDS")]
    max_retry_wait: u64,
}

impl Doctor {
    pub async fn run(self, session: &Session) -> Result<()> {
        let sink = Sink::at(match &self.sink_url {
            Some(url) => web_url("--sink-url", url)?,
            None => session.api.base().clone(),
        });
        // Chosen here, so that it can be deleted even if the answer to its creation is lost.
        let workspace = format!("doctor-{}", hex::encode(rand::random::<[u8; 6]>()));
        let checks =
            Checks { operator: &session.api, workspace: &workspace, timeout: Duration::from_secs(self.timeout) };
        let mut report = Report::new(session.json, Signals::listen()?);
        let Some(policy) = report.run(Stage::Reach, checks.reach()).await else { return report.finish(None) };
        let plan = RetryPlan::new(&policy, Duration::from_secs(self.max_retry_wait));
        follow_an_event(&mut report, &checks, &sink, &plan).await;
        match report.run(Stage::CleanUp, checks.clean_up()).await {
            Some(()) => report.finish(None),
            None => report.finish(Some(checks.clean_up_command())),
        }
    }
}

/// Stops at the first stage that does not pass. The report has the outcome.
async fn follow_an_event(report: &mut Report, checks: &Checks<'_>, sink: &Sink, plan: &RetryPlan) -> Option<()> {
    let fail_first = plan.obstacle.is_none();
    report.run(Stage::Table, checks.create_workspace()).await?;
    let endpoint = report.run(Stage::Sealing, checks.subscribe(sink, fail_first)).await?;
    let event = report.run(Stage::Publish, checks.publish(&endpoint)).await?;
    let delivery = report.run(Stage::FanOut, checks.await_delivery(&endpoint, &event)).await?;
    if let Target::Nowhere { refusal } = &endpoint.target {
        let reason = format!("the URL rules refuse {sink} ({refusal})");
        report.skip_with_remedy(Stage::FirstAttempt, reason, sink.how_to_allow());
        report.skip(Stage::Retry, "needs the first attempt");
        report.skip(Stage::Signature, "needs the first attempt");
        return Some(());
    }

    let mut attempts = vec![report.run(Stage::FirstAttempt, delivery.first_attempt(sink, fail_first)).await?];
    match plan.retry_after(&attempts[0]) {
        Ok(due_at) => attempts.push(report.run(Stage::Retry, delivery.retry(sink, &attempts[0], due_at)).await?),
        Err(obstacle) => report.skip(Stage::Retry, obstacle),
    }
    match attempts::check_signatures(&attempts) {
        Some(verdict) => report.run(Stage::Signature, async { verdict }).await?,
        None => report.skip(Stage::Signature, "needs the retry"),
    }
    Some(())
}
