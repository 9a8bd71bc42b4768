//! What a filter may spend on one event. It is counted in steps and never by a clock, so that a fan-out that runs
//! again comes to the same verdicts. A step is about the work of one operator, and allocates at most 32 bytes.

/// What all the filters of a workspace share for one event: this many steps, and more for each byte of its data.
const WORKSPACE_STEPS: usize = 2_000_000;
const WORKSPACE_STEPS_PER_BYTE: usize = 40;
/// No filter gets more than one of this many shares, so that none holds a thread for long.
const FEWEST_SHARES: usize = 10;

/// Bytes that one step compares or counts.
pub const BYTES_COMPARED_PER_STEP: usize = 64;
/// Bytes that one step copies, or searches for a substring.
pub const BYTES_SCANNED_PER_STEP: usize = 16;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// CEL's errors: a missing field, a wrong type, a division by zero. `&&`, `||` and loops can get past them.
    NoValue,
    OverBudget,
}

#[derive(Clone, Debug)]
pub struct Budget {
    limit: usize,
    spent: usize,
}

impl Budget {
    /// No filter gets less than one of this many shares, which costs about as much as delivering the event would.
    pub const MOST_SHARES: usize = 200;

    /// The share of one filter, in a workspace that has this many.
    pub fn share(data_bytes: usize, filters: usize) -> Self {
        let workspace = WORKSPACE_STEPS + WORKSPACE_STEPS_PER_BYTE * data_bytes;
        Self { limit: workspace / filters.clamp(FEWEST_SHARES, Self::MOST_SHARES), spent: 0 }
    }

    pub fn spent(&self) -> usize {
        self.spent
    }

    /// Call it before the work, so that what cannot be paid for is not done.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        if steps > self.limit - self.spent {
            return Err(Stop::OverBudget);
        }
        self.spent += steps;
        Ok(())
    }
}
