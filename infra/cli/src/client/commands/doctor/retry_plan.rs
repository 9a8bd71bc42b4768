//! Whether the deployment's policy lets the sink fail once, with no incident and no long wait.

use std::time::Duration;

use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::policy::Policy;
use watchpost_domain::time::Timestamp;
use watchpost_service::deliveries::AttemptView;

pub struct RetryPlan {
    /// Why the sink must not fail, if it must not.
    pub obstacle: Option<String>,
    max_wait: Duration,
}

impl RetryPlan {
    pub fn new(policy: &Policy, max_wait: Duration) -> Self {
        Self { obstacle: obstacle(policy, max_wait), max_wait }
    }

    /// When the retry is due, or why it is skipped.
    pub fn retry_after(&self, first: &AttemptView) -> Result<Timestamp, String> {
        if let Some(obstacle) = &self.obstacle {
            return Err(obstacle.clone());
        }
        // A sender may follow settings that are 30 seconds old.
        let due_at = first.next_attempt_at.filter(|due_at| due_at.since(first.finished_at) <= self.max_wait);
        due_at.ok_or_else(|| "the sender followed another subscription_policy than the settings show; run again".into())
    }
}

fn obstacle(policy: &Policy, max_wait: Duration) -> Option<String> {
    let longest_wait = policy.wait(1, 1.0);
    let would_open_incident = if policy.max_attempts == Some(1) {
        "max_attempts is 1"
    } else if policy.cooldown_after == 1 {
        "cooldown_after is 1"
    } else if policy.disable_after == Some(1) {
        "disable_after is 1"
    } else if policy.round() <= longest_wait + REPAIR_GRACE {
        // The round also has to hold the fan-out and the first attempt, which may be nearly this late.
        "round_seconds leaves little time for a retry"
    } else if longest_wait > max_wait {
        let seconds = longest_wait.as_secs_f64().ceil();
        return Some(format!(
            "subscription_policy waits up to {seconds} s; to wait too, give --max-retry-wait {seconds}"
        ));
    } else {
        return None;
    };
    Some(format!("subscription_policy.{would_open_incident}, so one failure could open an incident"))
}
