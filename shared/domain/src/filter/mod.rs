//! Content filters: CEL expressions over `event.type` and `event.data`.
//!
//! The `cel` crate parses a filter, and we evaluate it ourselves, for two reasons. Numbers must be of one kind and
//! exact, as in JSON. And all work must be counted against a [`Budget`], so that no filter can stall a fan-out.

mod budget;
mod evaluate;
mod expression;
mod facts;
mod kinds;
mod number;
mod pattern;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use self::budget::Budget;
use self::budget::Stop;
use self::evaluate::Evaluation;
use self::expression::Program;
pub use self::facts::Facts;
use crate::Invalid;

pub struct Filter {
    program: Program,
    source_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Match,
    /// Also for a missing field, or a value of the wrong type.
    NoMatch,
    /// The budget ran out, or the data is unreadable. Such an event is delivered rather than lost.
    Undecided,
}

impl Filter {
    /// Refuses a new expression that is malformed, has a part that can never work, or is too costly to compile.
    pub fn compile(source: &str) -> Result<Self, Invalid> {
        let filter = Self::compile_stored(source)?;
        kinds::check(&filter.program.root).map_err(|why| Invalid::request(why).at("filter"))?;
        Ok(filter)
    }

    /// Compiles one that was accepted before, perhaps by a release that refused less.
    pub fn compile_stored(source: &str) -> Result<Self, Invalid> {
        let program = syntax::parse(source).and_then(|parsed| Program::new(&parsed));
        let program = program.map_err(|why| Invalid::request(why).at("filter"))?;
        Ok(Self { program, source_bytes: source.len() })
    }

    /// An upper estimate of the bytes that it holds. Judging an event adds nothing to them.
    pub fn memory_usage(&self) -> usize {
        const PER_SOURCE_BYTE: usize = 64;
        let patterns: usize = self.program.patterns.iter().map(pattern::Pattern::memory_usage).sum();
        size_of::<Self>() + self.source_bytes * PER_SOURCE_BYTE + patterns
    }

    /// A larger budget can only turn `Undecided` into one of the other two.
    pub fn judge(&self, facts: &Facts, budget: &mut Budget) -> Verdict {
        let Some(event) = facts.event() else { return Verdict::Undecided };
        match Evaluation::new(&self.program.patterns, event, budget).test(&self.program.root) {
            Ok(true) => Verdict::Match,
            Ok(false) | Err(Stop::NoValue) => Verdict::NoMatch,
            Err(Stop::OverBudget) => Verdict::Undecided,
        }
    }
}
