//! Prices, of us-east-1 in late 2026, on arm64 and on demand, with no free allowance.

use tokio::time::sleep;
use watchpost_domain::time::HOUR;

use super::Report;
use crate::model::assumed::{LONG_POLL, POLLERS};
use crate::model::{Stack, Template, Usage};

const HOURS_IN_A_MONTH: f64 = 730.0;
/// With point-in-time recovery.
pub const DOLLARS_PER_GIGABYTE_MONTH: f64 = 0.25 + 0.20;
/// The floor of this template is 2.09, before it does any work.
const IDLE_LIMIT: f64 = 2.35;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    RequestsComputeAndSecrets,
    Gateway,
    LogsAndTransfer,
}

#[derive(Clone)]
struct Line {
    what: &'static str,
    part: Part,
    amount: f64,
    dollars_a_million: f64,
}

#[derive(Clone)]
pub struct Bill([Line; 9]);

impl Bill {
    pub fn of(usage: &Usage) -> Self {
        let line = |what, part, amount, dollars_a_million| Line { what, part, amount, dollars_a_million };
        let core = Part::RequestsComputeAndSecrets;
        Self([
            line("DynamoDB write units", core, usage.table.write_units as f64, 0.625),
            line("DynamoDB read units", core, usage.table.read_units, 0.125),
            // All at the price of a fair queue's, although some are not.
            line("SQS requests", core, usage.queue_requests as f64, 0.50),
            line("Lambda invocations", core, usage.invocations as f64, 0.20),
            line("Lambda GB-seconds", core, usage.gigabyte_seconds, 13.3334),
            line("Secrets Manager calls", core, usage.secret_reads as f64, 5.00),
            line("API Gateway requests", Part::Gateway, usage.api_requests as f64, 1.00),
            line("Kilobytes of logs", Part::LogsAndTransfer, usage.log_bytes as f64 / 1e3, 0.50),
            line("Kilobytes out of AWS", Part::LogsAndTransfer, usage.bytes_out as f64 / 1e3, 0.09),
        ])
    }

    /// What a stack uses in an hour with nothing to do.
    pub async fn of_an_idle_hour(template: &Template) -> Self {
        let stack = Stack::deploy(template).await;
        sleep(HOUR).await;
        stack.take_usage();
        sleep(2 * HOUR).await;
        Self::of(&stack.take_usage()).times(0.5)
    }

    pub fn times(self, factor: f64) -> Self {
        Self(self.0.map(|line| Line { amount: line.amount * factor, ..line }))
    }

    pub fn less(mut self, other: &Self) -> Self {
        self.0.iter_mut().zip(&other.0).for_each(|(line, other)| line.amount -= other.amount);
        self
    }

    /// For a million times these amounts.
    pub fn dollars(&self, part: Part) -> f64 {
        self.0.iter().filter(|line| line.part == part).map(|line| line.amount * line.dollars_a_million).sum()
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|line| line.amount * line.dollars_a_million).sum()
    }

    /// For the bill of one delivery: each amount, and the dollars for a million.
    pub fn itemise(&self, report: &mut Report) {
        for Line { what, amount, dollars_a_million, .. } in &self.0 {
            report.line(what, format!("{amount:>12.4}{:>8.2}", amount * dollars_a_million));
        }
    }
}

pub fn idle_month(template: &Template) -> Report {
    let repair = crate::model::run(Bill::of_an_idle_hour(template)).total() / 1e6 * HOURS_IN_A_MONTH;
    let polls = (template.polled_queues() * POLLERS) as f64 * HOUR.div_duration_f64(LONG_POLL) * HOURS_IN_A_MONTH;
    let lines = [
        ("Secrets", 0.40 * template.count("AWS::SecretsManager::Secret") as f64),
        ("Empty polls of the queues", 0.40 * polls / 1e6),
        ("Alarms", 0.10 * template.count("AWS::CloudWatch::Alarm") as f64),
        ("CloudWatch dashboard", 3.00 * template.count("AWS::CloudWatch::Dashboard") as f64),
        ("The repair job", repair),
    ];
    let mut report = Report::default();
    lines.iter().for_each(|(what, dollars)| report.line(what, format!("{dollars:.2}")));
    report.at_most("Dollars", lines.iter().map(|(_, dollars)| dollars).sum(), 2, IDLE_LIMIT);
    report
}
