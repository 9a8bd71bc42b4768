//! Runs a pattern and counts the work. A lazy DFA follows a transition that it knows in a nanosecond or two, and works
//! out a new one at a cost that follows the size of its states. It starts with none for each event, so the count does
//! not depend on what ran before, and no cache outlives the event.

use regex_automata::Input;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, Config, DFA};
use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::look::Look;

use super::Pattern;
use crate::filter::budget::{Budget, Stop};

const BYTES_MATCHED_PER_STEP: usize = 8;
const MAX_CACHE_BYTES: usize = 2 * 1024 * 1024;
/// The least that a new transition costs.
const TRANSITION_STEPS: usize = 12;
/// What the cache takes for a small state beside its row, with the scratch space that the first ones add.
const STATE_OVERHEAD_BYTES: usize = 80;

/// A search that fills its cache gives up, which counts as running out of budget.
pub fn config() -> Config {
    Config::new().cache_capacity(MAX_CACHE_BYTES).minimum_cache_clear_count(Some(0))
}

/// A pattern, with what it has learnt from the strings of one event.
pub struct Matcher<'a> {
    pattern: &'a Pattern,
    search: Option<Box<Search<'a>>>,
}

impl<'a> Matcher<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        Self { pattern, search: None }
    }

    pub fn is_match(&mut self, text: &str, budget: &mut Budget) -> Result<bool, Stop> {
        let search = match &mut self.search {
            Some(search) => search,
            None => self.search.insert(Box::new(Search::new(&self.pattern.automaton, budget)?)),
        };
        let mut state = search.start;
        for (position, character) in text.char_indices() {
            if character.is_ascii() {
                budget.spend(usize::from(position % BYTES_MATCHED_PER_STEP == 0))?;
                state = search.follow(state, character as u8, budget)?;
            } else {
                budget.spend(1)?;
                for byte in self.pattern.alphabet.stand_in(character).encode_utf8(&mut [0; 4]).bytes() {
                    state = search.follow(state, byte, budget)?;
                }
            }
            if state.is_tagged() {
                break;
            }
        }
        Ok(search.finish(state, budget)?.is_match())
    }
}

/// A tagged state is a verdict: a match, or no hope of one. It is never left.
struct Search<'a> {
    automaton: &'a DFA,
    cache: Cache,
    start: LazyStateID,
    /// What a new transition costs, going by the largest state so far.
    transition_steps: usize,
    /// What an assertion like `\b` or `$` may add to a transition without showing in any state.
    assertion_steps: usize,
}

impl<'a> Search<'a> {
    fn new(automaton: &'a DFA, budget: &mut Budget) -> Result<Self, Stop> {
        let nfa = automaton.get_nfa();
        budget.spend(64 + nfa.states().len() / 2)?;
        let mut cache = automaton.create_cache();
        let empty = cache.memory_usage();
        let start = automaton.start_state_forward(&mut cache, &Input::new("")).map_err(|_| Stop::OverBudget)?;
        let assertion_steps = if goes_on_after_an_assertion(nfa) { nfa.states().len() / 2 } else { 0 };
        let mut search = Self { automaton, cache, start, transition_steps: TRANSITION_STEPS, assertion_steps };
        search.pay_for_growth(empty, budget)?;
        Ok(search)
    }

    fn follow(&mut self, state: LazyStateID, byte: u8, budget: &mut Budget) -> Result<LazyStateID, Stop> {
        if state.is_tagged() {
            return Ok(state);
        }
        let known = self.automaton.next_state_untagged(&self.cache, state, byte);
        if !known.is_unknown() {
            return Ok(known);
        }
        budget.spend(self.transition_steps + self.assertion_steps)?;
        let before = self.cache.memory_usage();
        let next = self.automaton.next_state(&mut self.cache, state, byte).map_err(|_| Stop::OverBudget)?;
        self.pay_for_growth(before, budget).map(|()| next)
    }

    /// The transition at the end of the text.
    fn finish(&mut self, state: LazyStateID, budget: &mut Budget) -> Result<LazyStateID, Stop> {
        if state.is_tagged() {
            return Ok(state);
        }
        budget.spend(1 + self.assertion_steps)?;
        self.automaton.next_eoi_state(&mut self.cache, state).map_err(|_| Stop::OverBudget)
    }

    /// A new state takes a row of transitions, and about a byte for each place in the pattern that it stands for.
    fn pay_for_growth(&mut self, before: usize, budget: &mut Budget) -> Result<(), Stop> {
        let growth = self.cache.memory_usage() - before;
        let row = self.automaton.byte_classes().alphabet_len().next_power_of_two() * size_of::<LazyStateID>();
        self.transition_steps = self.transition_steps.max(growth.saturating_sub(row + STATE_OVERHEAD_BYTES));
        budget.spend(growth / 32)
    }
}

/// False if its only assertions are `^` and one at its very end, as in most patterns.
fn goes_on_after_an_assertion(nfa: &NFA) -> bool {
    nfa.states().iter().any(|state| match state {
        State::Look { look, next } => *look != Look::Start && !matches!(nfa.state(*next), State::Match { .. }),
        _ => false,
    })
}
