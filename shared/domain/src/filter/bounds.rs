//! The checks that keep a filter's cost linear in the event's data, with a small factor.

use std::collections::HashMap;
use std::sync::LazyLock;

use cel::IdedExpr;
use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue};
use regex::{Regex, RegexBuilder};

/// Operations, each counted once for every turn of a loop over a literal list around it.
const MAX_WEIGHT: usize = 300;
/// What builds or searches a value as large as the data weighs more.
const HEAVY_WEIGHT: usize = 25;
const MAX_BRACKET_DEPTH: usize = 10;
const MAX_OPERATORS: usize = 100;
const MAX_PATTERN_BYTES: usize = 200_000;

const COMPARISONS: [&str; 6] = [op::EQUALS, op::NOT_EQUALS, op::LESS, op::LESS_EQUALS, op::GREATER, op::GREATER_EQUALS];
const ARITHMETIC: [&str; 6] = [op::ADD, op::SUBSTRACT, op::MULTIPLY, op::DIVIDE, op::MODULO, op::NEGATE];
const LOGIC: [&str; 7] =
    [op::LOGICAL_AND, op::LOGICAL_OR, op::LOGICAL_NOT, op::CONDITIONAL, op::NOT_STRICTLY_FALSE, op::IN, op::INDEX];
const TESTS: [&str; 4] = ["contains", "startsWith", "endsWith", "matches"];
const CONVERSIONS: [&str; 5] = ["size", "int", "uint", "double", "string"];

/// CEL's comments, its kinds of string, words, and then any operator.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let strings = ["\"", "'"].map(|q| {
        format!(r"[bB]?(?:[rR](?:{q}{{3}}.*?{q}{{3}}|{q}[^{q}\n\r]*{q})|{q}{{3}}(?:\\.|[^\\])*?{q}{{3}}|{q}(?:\\.|[^\\{q}\n\r])*{q})")
    });
    Regex::new(&format!(r"(?s)//[^\n]*|{}|[[:alpha:]_][[:word:]]*|[=!<>]=|.", strings.join("|")))
        .expect("the pattern is valid")
});

/// Bounds the depth of the tree before the parser, which recurses, sees it.
pub fn check_text(source: &str) -> Result<(), String> {
    let (mut depth, mut operators) = (0_usize, 0);
    for token in TOKEN.find_iter(source) {
        match token.as_str() {
            "(" | "[" | "{" => (depth, operators) = (depth + 1, operators + 1),
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            "." | "+" | "-" | "*" | "/" | "%" | "!" | "?" | "<" | ">" | "<=" | ">=" | "==" | "!=" | "in" => {
                operators += 1
            }
            _ => {}
        }
        if depth > MAX_BRACKET_DEPTH || operators > MAX_OPERATORS {
            return Err(format!(
                "it is too complex; use at most {MAX_OPERATORS} operators, {MAX_BRACKET_DEPTH} brackets deep"
            ));
        }
    }
    Ok(())
}

/// Returns the compiled patterns of its `matches` calls.
pub fn check(root: &IdedExpr) -> Result<HashMap<String, Regex>, String> {
    let never_true = match &root.expr {
        Expr::Literal(literal) => !matches!(literal, LiteralValue::Boolean(_)),
        Expr::Call(call) => ARITHMETIC.iter().chain(&CONVERSIONS).any(|name| *name == call.func_name),
        Expr::List(_) | Expr::Map(_) | Expr::Ident(_) => true,
        _ => false,
    };
    if never_true {
        return Err("it must be true or false, like event.data.amount >= 100".to_owned());
    }
    let mut walk = Walk { repeats: 1, variables: vec![("event", Size::Data)], ..Walk::default() };
    walk.visit(root)?;
    Ok(walk.patterns)
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Small,
    Data,
}

#[derive(Default)]
struct Walk<'a> {
    weight: usize,
    repeats: usize,
    variables: Vec<(&'a str, Size)>,
    /// Where the variables of the innermost loop over data begin. Data from before is "outer" there.
    loop_start: usize,
    patterns: HashMap<String, Regex>,
}

impl<'a> Walk<'a> {
    fn weigh(&mut self, weight: usize) -> Result<(), String> {
        self.weight += weight * self.repeats;
        if self.weight > MAX_WEIGHT { Err("it costs too much to run; simplify it".to_owned()) } else { Ok(()) }
    }

    fn visit(&mut self, node: &'a IdedExpr) -> Result<(), String> {
        if self.is_outer_path(node) && !matches!(&node.expr, Expr::Select(select) if select.test) {
            return Err("inside a loop over the data, other data can only be compared with the loop's own".to_owned());
        }
        match &node.expr {
            Expr::Literal(_) => Ok(()),
            Expr::Ident(_) | Expr::Select(_) => self.visit_path(node),
            Expr::Call(call) => self.visit_call(call),
            Expr::Comprehension(comprehension) => self.visit_loop(comprehension),
            Expr::List(list) => list.elements.iter().try_for_each(|element| self.visit_copied(element)),
            Expr::Map(map) => map.entries.iter().try_for_each(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => self.visit_copied(&entry.key).and(self.visit_copied(&entry.value)),
                EntryExpr::StructField(_) => Err("messages are not supported".to_owned()),
            }),
            Expr::Struct(_) | Expr::Unspecified => Err("messages are not supported".to_owned()),
        }
    }

    fn visit_copied(&mut self, node: &'a IdedExpr) -> Result<(), String> {
        self.weigh(if matches!(node.expr, Expr::Literal(_)) { 0 } else { HEAVY_WEIGHT })?;
        self.visit(node)
    }

    fn visit_path(&mut self, node: &'a IdedExpr) -> Result<(), String> {
        self.weigh(1)?;
        match &node.expr {
            Expr::Ident(name) if self.variables.iter().any(|(known, _)| known == name) => Ok(()),
            Expr::Ident(name) => Err(format!("`{name}` is unknown; use event.type and event.data")),
            Expr::Select(select) => match &select.operand.expr {
                Expr::Ident(root) if root == "event" && !matches!(select.field.as_str(), "type" | "data") => {
                    Err(format!("`event.{}` is unknown; use event.type and event.data", select.field))
                }
                _ => self.visit_path(&select.operand),
            },
            _ => self.visit(node),
        }
    }

    fn is_outer_path(&self, node: &IdedExpr) -> bool {
        match &node.expr {
            Expr::Select(select) => self.is_outer_path(&select.operand),
            Expr::Ident(name) => (self.variables.iter().rposition(|(known, _)| known == name))
                .is_some_and(|position| position < self.loop_start && self.variables[position].1 == Size::Data),
            _ => false,
        }
    }

    fn visit_call(&mut self, call: &'a CallExpr) -> Result<(), String> {
        let name = call.func_name.as_str();
        if ![&COMPARISONS[..], &ARITHMETIC, &LOGIC, &TESTS, &CONVERSIONS].iter().any(|known| known.contains(&name)) {
            return Err(format!(
                "`{name}` is not available; use {}, has, all or exists",
                [&TESTS[..], &CONVERSIONS].concat().join(", ")
            ));
        }
        self.weigh(if name == op::ADD || name == "matches" { HEAVY_WEIGHT } else { 1 })?;
        let operands: Vec<_> = call.target.as_deref().into_iter().chain(&call.args).collect();
        if name == "matches" {
            self.compile_pattern(operands.last().map(|pattern| &pattern.expr))?;
        }
        // A comparison stops at the end of its smaller side, so one side may be large.
        let mut may_be_outer = COMPARISONS.contains(&name);
        operands.into_iter().try_for_each(|operand| {
            if self.is_outer_path(operand) && std::mem::take(&mut may_be_outer) {
                self.visit_path(operand)
            } else {
                self.visit(operand)
            }
        })
    }

    fn compile_pattern(&mut self, pattern: Option<&Expr>) -> Result<(), String> {
        let Some(Expr::Literal(LiteralValue::String(pattern))) = pattern else {
            return Err("`matches` needs its pattern written out as a string".to_owned());
        };
        let regex = RegexBuilder::new(pattern).size_limit(MAX_PATTERN_BYTES).build();
        self.patterns.insert(pattern.to_string(), regex.map_err(|error| format!("bad pattern: {error}"))?);
        Ok(())
    }

    fn visit_loop(&mut self, comprehension: &'a ComprehensionExpr) -> Result<(), String> {
        if !matches!(comprehension.accu_init.expr, Expr::Literal(_)) {
            return Err("`map` and `filter` are not available; use all, exists or exists_one".to_owned());
        }
        self.visit(&comprehension.iter_range)?;
        let outside = (self.repeats, self.loop_start, self.variables.len());
        let size = match &comprehension.iter_range.expr {
            Expr::List(list) if list.elements.iter().all(|element| matches!(element.expr, Expr::Literal(_))) => {
                self.repeats *= list.elements.len().max(1);
                Size::Small
            }
            _ => {
                self.loop_start = self.variables.len();
                Size::Data
            }
        };
        self.variables.extend([(comprehension.iter_var.as_str(), size), (&comprehension.accu_var, Size::Small)]);
        self.visit(&comprehension.loop_step)?;
        (self.repeats, self.loop_start) = (outside.0, outside.1);
        self.variables.truncate(outside.2);
        Ok(())
    }
}
