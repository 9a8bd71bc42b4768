//! What `cargo cost` asks of the model: the bill of each load, and how each customer fares beside another.

pub mod bill;
pub mod loads;
pub mod neighbours;
pub mod troubles;

use std::fmt::Write as _;
use std::time::Duration;

use watchpost_domain::time::MINUTE;

use crate::model::assumed::ACCOUNT_CONCURRENCY;
use crate::model::{Arrivals, Usage};

/// After this, repair has checked every event and the metrics have been counted.
const AFTERMATH: Duration = MINUTE.saturating_mul(6);

/// One scenario's figures, and the bounds that it broke.
#[derive(Default)]
pub struct Report {
    pub text: String,
    pub broken: Vec<String>,
}

impl Report {
    fn line(&mut self, what: &str, figure: impl std::fmt::Display) {
        writeln!(self.text, "  {what:<46}{figure:>12}").expect("a string takes it");
    }

    fn bounded(&mut self, what: &str, figure: f64, decimals: usize, bound: String, holds: bool) {
        let verdict = if holds { "" } else { "  BROKEN" };
        self.line(what, format!("{figure:>12.decimals$}   {bound}{verdict}"));
        if !holds {
            self.broken.push(format!("{what} is {figure:.decimals$}, and must be {bound}"));
        }
    }

    fn at_most(&mut self, what: &str, figure: f64, decimals: usize, most: f64) {
        self.bounded(what, figure, decimals, format!("at most {most:.decimals$}"), figure <= most);
    }

    fn at_least(&mut self, what: &str, figure: f64, decimals: usize, least: f64) {
        self.bounded(what, figure, decimals, format!("at least {least:.decimals$}"), figure >= least);
    }

    /// For a receiver that answers 200.
    fn each_arrived_once(&mut self, arrivals: &Arrivals, deliveries: usize) {
        self.at_most("Deliveries missing", deliveries.abs_diff(arrivals.first_attempts.len()) as f64, 0, 0.0);
        self.at_most("Second POSTs", arrivals.further_attempts as f64, 0, 0.0);
    }

    fn ran_smoothly(&mut self, usage: &Usage) {
        self.at_most("Invocations at once", usage.most_invocations_at_once as f64, 0, ACCOUNT_CONCURRENCY as f64);
        self.at_most("Errors and dead letters", (usage.errors_logged + usage.dead_letters) as f64, 0, 0.0);
    }
}
