//! The patterns of `matches`. The `regex` crate cannot count its work, and keeps megabytes of cache for each pattern,
//! so this uses the parts that it is made of.

mod alphabet;
mod classes;
mod matcher;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::ast::parse::ParserBuilder;
use regex_syntax::hir::translate::Translator;

use self::alphabet::Alphabet;
pub use self::matcher::Matcher;

/// What all the patterns of one filter may weigh, in bytes of automaton. Other work of compiling is given a weight too.
const MAX_WEIGHT: usize = 256 * 1024;
const MAX_NESTING: u32 = 50;
const TOO_LARGE: &str =
    "its patterns are too large; use smaller counts in {…}, fewer \\p{…} classes, and narrower ranges with (?i)";

pub struct Pattern {
    automaton: DFA,
    alphabet: Alphabet,
}

impl Pattern {
    pub fn memory_usage(&self) -> usize {
        size_of::<Self>() + self.automaton.get_nfa().memory_usage() + self.alphabet.memory_usage()
    }
}

/// What is left of `MAX_WEIGHT`.
struct Allowance(usize);

impl Allowance {
    fn take(&mut self, weight: usize) -> Result<(), String> {
        self.0 = self.0.checked_sub(weight).ok_or(TOO_LARGE)?;
        Ok(())
    }
}

/// Compiles the patterns of one filter.
pub struct PatternCompiler {
    compiler: thompson::Compiler,
    allowance: Allowance,
    patterns: Vec<Pattern>,
}

impl PatternCompiler {
    pub fn new() -> Self {
        Self { compiler: thompson::Compiler::new(), allowance: Allowance(MAX_WEIGHT), patterns: Vec::new() }
    }

    /// Returns its position among the filter's patterns.
    pub fn add(&mut self, text: &str) -> Result<usize, String> {
        // In a string that is not raw, CEL has read `\b` as a backspace, which nobody means.
        let text = text.replace('\u{8}', r"\b");
        let mut parser = ParserBuilder::new().nest_limit(MAX_NESTING).build();
        let mut tree = parser.parse(&text).map_err(|error| bad_pattern(error.kind()))?;
        classes::prepare(&text, &mut tree, &mut self.allowance)?;
        let meaning = Translator::new().translate(&text, &tree).map_err(|error| bad_pattern(error.kind()))?;
        let alphabet = Alphabet::of(&meaning, &mut self.allowance)?;

        let limits = thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(self.allowance.0));
        let nfa = self.compiler.configure(limits).build_from_hir(&alphabet.simplify(meaning)).map_err(|_| TOO_LARGE)?;
        self.allowance.take(nfa.memory_usage())?;
        let automaton = DFA::builder().configure(matcher::config()).build_from_nfa(nfa).map_err(|_| TOO_LARGE)?;
        self.patterns.push(Pattern { automaton, alphabet });
        Ok(self.patterns.len() - 1)
    }

    pub fn finish(self) -> Vec<Pattern> {
        self.patterns
    }
}

fn bad_pattern(cause: impl std::fmt::Display) -> String {
    format!("bad pattern: {cause}")
}
