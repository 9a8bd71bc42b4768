//! Makes `\w`, `\d` and `\s` ASCII, and weighs the classes that are costly to expand before they are expanded.

use regex_syntax::ast::{
    Ast, ClassAscii, ClassAsciiKind, ClassBracketed, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, ClassUnicode,
    ClassUnicodeKind, Flag, Flags,
};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, HirKind};

use super::{Allowance, bad_pattern};

/// A `\p{…}` class is a table of hundreds of ranges.
const UNICODE_CLASS_WEIGHT: usize = 12 * 1024;
/// One like `\p{Age=15}` is put together from many such tables.
const NAMED_VALUE_WEIGHT: usize = 3 * UNICODE_CLASS_WEIGHT;
/// Adding an item to such a table sorts it again.
const MERGE_WEIGHT: usize = 1024;
/// Under `(?i)`, each character of a range is looked up.
const FOLDED_CHARACTER_WEIGHT: usize = 4;
/// The long ranges from here on are of scripts without case, and are passed over.
const CASELESS_FROM: char = '\u{3000}';

pub fn prepare(pattern: &str, tree: &mut Ast, allowance: &mut Allowance) -> Result<(), String> {
    Walk { pattern, allowance, may_ignore_case: false, has_unicode_class: false }.visit(tree)
}

struct Walk<'a> {
    pattern: &'a str,
    allowance: &'a mut Allowance,
    may_ignore_case: bool,
    has_unicode_class: bool,
}

impl Walk<'_> {
    fn visit(&mut self, node: &mut Ast) -> Result<(), String> {
        match node {
            Ast::ClassPerl(class) => *node = Ast::class_bracketed(bracketed(ascii(class))),
            Ast::ClassUnicode(class) => self.weigh_unicode(class)?,
            Ast::ClassBracketed(class) => self.visit_set(&mut class.kind)?,
            Ast::Flags(set) => self.note(&set.flags),
            Ast::Group(group) => {
                if let Some(flags) = group.flags() {
                    self.note(flags);
                }
                self.visit(&mut group.ast)?;
            }
            Ast::Repetition(repetition) => self.visit(&mut repetition.ast)?,
            Ast::Alternation(alternation) => alternation.asts.iter_mut().try_for_each(|node| self.visit(node))?,
            Ast::Concat(concat) => concat.asts.iter_mut().try_for_each(|node| self.visit(node))?,
            Ast::Empty(_) | Ast::Literal(_) | Ast::Dot(_) | Ast::Assertion(_) => {}
        }
        Ok(())
    }

    fn note(&mut self, flags: &Flags) {
        self.may_ignore_case |= flags.flag_state(Flag::CaseInsensitive) == Some(true);
    }

    fn visit_set(&mut self, set: &mut ClassSet) -> Result<(), String> {
        match set {
            ClassSet::Item(item) => self.visit_item(item),
            ClassSet::BinaryOp(operation) => {
                self.visit_set(&mut operation.lhs)?;
                self.visit_set(&mut operation.rhs)
            }
        }
    }

    fn visit_item(&mut self, item: &mut ClassSetItem) -> Result<(), String> {
        match item {
            ClassSetItem::Perl(class) => *item = ascii(class),
            ClassSetItem::Unicode(class) => self.weigh_unicode(class)?,
            ClassSetItem::Bracketed(class) => self.visit_set(&mut class.kind)?,
            ClassSetItem::Union(union) => union.items.iter_mut().try_for_each(|item| self.visit_item(item))?,
            ClassSetItem::Literal(_) => self.fold_alone(item, 1)?,
            ClassSetItem::Range(range) => {
                let characters = (range.start.c..=range.end.c).size_hint().0;
                self.fold_alone(item, characters)?;
            }
            ClassSetItem::Empty(_) | ClassSetItem::Ascii(_) => {}
        }
        Ok(())
    }

    /// In brackets of its own, an item has its case folded alone. Otherwise the whole class is folded for its sake,
    /// which is a million characters for `[\W_]`.
    fn fold_alone(&mut self, item: &mut ClassSetItem, characters: usize) -> Result<(), String> {
        if self.may_ignore_case {
            let merging = if self.has_unicode_class { MERGE_WEIGHT } else { 0 };
            self.allowance.take(characters * FOLDED_CHARACTER_WEIGHT + merging)?;
            *item = ClassSetItem::Bracketed(Box::new(bracketed(item.clone())));
        }
        Ok(())
    }

    fn weigh_unicode(&mut self, class: &ClassUnicode) -> Result<(), String> {
        self.has_unicode_class = true;
        self.allowance.take(match class.kind {
            ClassUnicodeKind::NamedValue { .. } => NAMED_VALUE_WEIGHT,
            _ => UNICODE_CLASS_WEIGHT,
        })?;
        if !self.may_ignore_case {
            return Ok(());
        }
        // Case is folded before a class is negated.
        let positive = ClassUnicode { negated: class.negated != class.is_negated(), ..class.clone() };
        let expanded = Translator::new().translate(self.pattern, &Ast::class_unicode(positive));
        if let HirKind::Class(Class::Unicode(set)) = expanded.map_err(|error| bad_pattern(error.kind()))?.kind() {
            let folded = set.iter().filter(|range| range.start() < CASELESS_FROM);
            self.allowance.take(folded.map(|range| range.len()).sum::<usize>() * FOLDED_CHARACTER_WEIGHT)?;
        }
        Ok(())
    }
}

fn ascii(class: &ClassPerl) -> ClassSetItem {
    let kind = match class.kind {
        ClassPerlKind::Digit => ClassAsciiKind::Digit,
        ClassPerlKind::Space => ClassAsciiKind::Space,
        ClassPerlKind::Word => ClassAsciiKind::Word,
    };
    ClassSetItem::Ascii(ClassAscii { span: class.span, kind, negated: class.negated })
}

fn bracketed(item: ClassSetItem) -> ClassBracketed {
    ClassBracketed { span: *item.span(), negated: false, kind: ClassSet::Item(item) }
}
