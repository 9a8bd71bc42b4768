//! Keeps patterns with large classes small. An automaton for `\p{L}` has hundreds of states, so `\p{L}{2,50}` would
//! take a megabyte. But that pattern treats all letters alike, so one letter can stand in for all beyond ASCII, both
//! in the pattern and in the text.

use std::collections::HashMap;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use super::Allowance;

const FIRST_BEYOND_ASCII: char = '\u{80}';

/// Every character beyond ASCII, in order.
pub struct Alphabet(Vec<Run>);

/// Characters that the pattern cannot tell from `stand_in`, up to the start of the next run.
struct Run {
    start: char,
    stand_in: char,
}

impl Alphabet {
    pub fn of(pattern: &Hir, allowance: &mut Allowance) -> Result<Self, String> {
        let mut sets = Vec::new();
        collect_sets(pattern, &mut sets);
        let ranges = sets.iter().flat_map(ClassUnicode::iter);
        let edges = ranges.flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]).flatten();
        let mut starts: Vec<_> = edges.filter(|edge| !edge.is_ascii()).chain([FIRST_BEYOND_ASCII]).collect();
        starts.sort_unstable();
        starts.dedup();

        // All runs begin in one group. Each set then splits every group into what it holds and what it does not.
        let mut groups = vec![0; starts.len()];
        let mut last_group = 0;
        for set in &sets {
            let mut split_off = HashMap::new();
            for range in set.iter() {
                let first = starts.partition_point(|start| *start < range.start());
                let end = starts.partition_point(|start| *start <= range.end());
                allowance.take(2 * (end - first))?;
                for group in &mut groups[first..end] {
                    *group = *split_off.entry(*group).or_insert_with(|| {
                        last_group += 1;
                        last_group
                    });
                }
            }
        }
        let mut stand_ins = HashMap::new();
        let run = |(start, group)| Run { start, stand_in: *stand_ins.entry(group).or_insert(start) };
        Ok(Self(starts.into_iter().zip(groups).map(run).collect()))
    }

    /// For a character beyond ASCII.
    pub fn stand_in(&self, character: char) -> char {
        self.0[self.0.partition_point(|run| run.start <= character) - 1].stand_in
    }

    pub fn memory_usage(&self) -> usize {
        self.0.capacity() * size_of::<Run>()
    }

    /// The same pattern for a text of ASCII and stand-ins, with no captures and with ASCII word boundaries.
    pub fn simplify(&self, pattern: Hir) -> Hir {
        let stand_ins = self.0.iter().map(|run| ClassUnicodeRange::new(run.stand_in, run.stand_in));
        restrict(pattern, &ClassUnicode::new(stand_ins.chain([ClassUnicodeRange::new('\0', '\x7f')])))
    }
}

/// The sets of characters that the pattern tells from others. A literal character is one too.
fn collect_sets(pattern: &Hir, sets: &mut Vec<ClassUnicode>) {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(set)) => sets.push(set.clone()),
        HirKind::Literal(literal) => {
            for character in String::from_utf8_lossy(&literal.0).chars().filter(|character| !character.is_ascii()) {
                sets.push(ClassUnicode::new([ClassUnicodeRange::new(character, character)]));
            }
        }
        other => other.subs().iter().for_each(|part| collect_sets(part, sets)),
    }
}

fn restrict(pattern: Hir, alphabet: &ClassUnicode) -> Hir {
    let restrict_all = |parts: Vec<Hir>| parts.into_iter().map(|part| restrict(part, alphabet)).collect::<Vec<_>>();
    match pattern.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut set)) => {
            set.intersect(alphabet);
            Hir::class(Class::Unicode(set))
        }
        HirKind::Class(ascii) => Hir::class(ascii),
        HirKind::Look(look) => Hir::look(ascii_look(look)),
        HirKind::Capture(capture) => restrict(*capture.sub, alphabet),
        HirKind::Repetition(repetition) => {
            Hir::repetition(Repetition { sub: Box::new(restrict(*repetition.sub, alphabet)), ..repetition })
        }
        HirKind::Concat(parts) => Hir::concat(restrict_all(parts)),
        HirKind::Alternation(choices) => {
            // One empty choice is enough. More would be work that the matcher does not see, and so does not count.
            let mut choices = restrict_all(choices);
            choices.sort_by_key(|choice| *choice.kind() == HirKind::Empty);
            choices.dedup();
            Hir::alternation(choices)
        }
    }
}

fn ascii_look(look: Look) -> Look {
    match look {
        Look::WordUnicode => Look::WordAscii,
        Look::WordUnicodeNegate => Look::WordAsciiNegate,
        Look::WordStartUnicode => Look::WordStartAscii,
        Look::WordEndUnicode => Look::WordEndAscii,
        Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
        Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
        other => other,
    }
}
