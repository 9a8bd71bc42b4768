//! Times each stage, prints its line as it ends, and sums up.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::json;

use super::fault::Fault;
use super::signals::Signals;
use super::stage::{Outcome, Passed, Stage, show_duration};
use crate::client::output;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Skipped,
    Failed,
    Interrupted,
    /// An earlier stage has failed or was interrupted.
    NotRun,
}

#[derive(Serialize)]
struct Line {
    name: &'static str,
    status: Status,
    duration_ms: Option<u64>,
    detail: Option<String>,
    /// For a failure.
    look: Option<Look>,
    /// For a skip: how to get the stage run.
    remedy: Option<String>,
}

#[derive(Serialize)]
struct Look {
    aws: &'static str,
    serve: &'static str,
}

impl Line {
    fn new(stage: Stage, status: Status) -> Self {
        Self { name: stage.name(), status, duration_ms: None, detail: None, look: None, remedy: None }
    }
}

pub struct Report {
    json: bool,
    signals: Signals,
    lines: Vec<Line>,
    /// The first, which decides the exit code.
    error: Option<anyhow::Error>,
}

impl Report {
    pub fn new(json: bool, signals: Signals) -> Self {
        Self { json, signals, lines: Vec::new(), error: None }
    }

    /// `None` unless the stage passes.
    pub async fn run<T>(&mut self, stage: Stage, check: impl Future<Output = Outcome<T>>) -> Option<T> {
        self.pass_over_until(stage);
        let started = Instant::now();
        let spinner = output::progress("{spinner} {msg} {elapsed}", None).with_message(stage.name());
        let signals = &mut self.signals;
        let stop = async { if stage.must_finish() { signals.stop_at_once().await } else { signals.stop().await } };
        let outcome = tokio::select! {
            biased;
            () = stop => None,
            outcome = check => Some(outcome),
        };
        drop(spinner);
        let timed =
            |status| Line { duration_ms: Some(started.elapsed().as_millis() as u64), ..Line::new(stage, status) };
        match outcome {
            Some(Ok(Passed { value, detail })) => {
                self.add(Line { detail: Some(detail), ..timed(Status::Ok) });
                return Some(value);
            }
            Some(Err(Fault { error, part })) => {
                let look = Look { aws: part.on_aws(), serve: part.with_serve() };
                self.add(Line { detail: Some(format!("{error:#}")), look: Some(look), ..timed(Status::Failed) });
                self.error.get_or_insert(error.context(format!("the stage {} failed", stage.name())));
            }
            None => {
                self.add(timed(Status::Interrupted));
                self.error.get_or_insert(anyhow!("interrupted at the stage {}", stage.name()));
            }
        }
        None
    }

    pub fn skip(&mut self, stage: Stage, reason: impl Into<String>) {
        self.add(Line { detail: Some(reason.into()), ..Line::new(stage, Status::Skipped) });
    }

    pub fn skip_with_remedy(&mut self, stage: Stage, reason: String, remedy: String) {
        self.add(Line { detail: Some(reason), remedy: Some(remedy), ..Line::new(stage, Status::Skipped) });
    }

    /// `clean_up_command` is for a workspace that may be left behind.
    pub fn finish(mut self, clean_up_command: Option<String>) -> Result<()> {
        for stage in &Stage::ALL[self.lines.len()..] {
            self.add(Line::new(*stage, Status::NotRun));
        }
        if let Some(command) = &clean_up_command {
            output::note(format!("warning: the workspace may be left behind. With the same key, run: {command}"));
        }
        let printed = if self.json {
            let report = json!({"status": self.verdict(), "stages": self.lines, "clean_up_command": clean_up_command});
            output::json(&report)
        } else if self.error.is_none() {
            output::line(&self.summary())
        } else {
            Ok(())
        };
        self.error.map_or(printed, Err)
    }

    fn with_status(&self, status: Status) -> Vec<&'static str> {
        self.lines.iter().filter(|line| line.status == status).map(|line| line.name).collect()
    }

    /// The worst of the stages'.
    fn verdict(&self) -> Status {
        let mut worst_first = [Status::Failed, Status::Interrupted, Status::Skipped].into_iter();
        worst_first.find(|status| !self.with_status(*status).is_empty()).unwrap_or(Status::Ok)
    }

    fn summary(&self) -> String {
        let passed = self.with_status(Status::Ok).len();
        match self.with_status(Status::Skipped).join(", ").as_str() {
            "" => format!("All {passed} stages passed."),
            skipped => {
                format!("{passed} of {} stages passed. Skipped, and so not checked: {skipped}.", self.lines.len())
            }
        }
    }

    fn pass_over_until(&mut self, next: Stage) {
        for stage in Stage::ALL[self.lines.len()..].iter().take_while(|stage| **stage != next) {
            self.add(Line::new(*stage, Status::NotRun));
        }
    }

    fn add(&mut self, line: Line) {
        let status = match line.status {
            Status::Ok => "ok",
            Status::Skipped => "skipped",
            Status::Failed => "FAILED",
            Status::Interrupted => "stopped",
            Status::NotRun => "not run",
        };
        let time = line.duration_ms.map(Duration::from_millis).map(show_duration).unwrap_or_default();
        let detail = line.detail.as_deref().unwrap_or_default();
        self.print(format!("{:13}  {status:7}  {time:>7}  {detail}", line.name).trim_end());
        if let Some(Look { aws, serve }) = line.look {
            self.print(&format!("  On AWS: {aws}."));
            self.print(&format!("  With serve: {serve}."));
        }
        if let Some(remedy) = &line.remedy {
            self.print(&format!("  For the full check, {remedy}."));
        }
        self.lines.push(line);
    }

    fn print(&self, text: &str) {
        if self.json {
            output::note(text);
        } else {
            // A closed pipe must not stand in the way of the clean-up.
            let _ = output::line(text);
        }
    }
}
