//! Waiting for what the deployment does in the background.

use std::time::{Duration, Instant};

use super::fault::Fault;

/// Short at first, so that a quick stage is timed closely.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// `None` if `look` has found nothing by the time that `limit` is up.
pub async fn poll<T>(limit: Duration, look: impl AsyncFn() -> Result<Option<T>, Fault>) -> Result<Option<T>, Fault> {
    let started = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        let found = look().await?;
        if found.is_some() || started.elapsed() >= limit {
            return Ok(found);
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
