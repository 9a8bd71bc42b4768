//! The part of CEL that filters may use, with names resolved and patterns compiled.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, SelectExpr};

use super::number::{Arithmetic, Number};
use super::pattern::{Pattern, PatternCompiler};
use super::syntax::Parsed;
use super::value::Value;

const NO_MESSAGES: &str = "messages are not supported";

pub struct Program {
    pub root: Expression,
    pub patterns: Vec<Pattern>,
}

pub enum Expression {
    Constant(Value),
    /// 0 is `event`, and each loop around the expression adds one.
    Variable(usize),
    List(Vec<Expression>),
    /// Keys and values.
    Map(Vec<[Expression; 2]>),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    Logic(Logic, Box<[Expression; 2]>),
    /// The condition, and the two results.
    Conditional(Box<[Expression; 3]>),
    Matches {
        text: Box<Expression>,
        pattern: usize,
    },
    Loop {
        quantifier: Quantifier,
        range: Box<Expression>,
        test: Box<Expression>,
    },
}

#[derive(Clone, Copy)]
pub enum Unary {
    Not,
    Negate,
    Size,
    Int,
    Uint,
    Double,
    String,
}

#[derive(Clone, Copy)]
pub enum Binary {
    Arithmetic(Arithmetic),
    Equals,
    NotEquals,
    Order(fn(Ordering) -> bool),
    In,
    Index,
    Has,
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Logic {
    And,
    Or,
}

#[derive(Clone, Copy)]
pub enum Quantifier {
    All,
    Exists,
    ExistsOne,
}

enum Function {
    Unary(Unary),
    Binary(Binary),
    Logic(Logic),
    Conditional,
    Matches,
}

impl Function {
    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            op::LOGICAL_NOT => Self::Unary(Unary::Not),
            op::NEGATE => Self::Unary(Unary::Negate),
            "size" => Self::Unary(Unary::Size),
            "int" => Self::Unary(Unary::Int),
            "uint" => Self::Unary(Unary::Uint),
            "double" => Self::Unary(Unary::Double),
            "string" => Self::Unary(Unary::String),
            op::ADD => Self::Binary(Binary::Arithmetic(Arithmetic::Add)),
            op::SUBSTRACT => Self::Binary(Binary::Arithmetic(Arithmetic::Subtract)),
            op::MULTIPLY => Self::Binary(Binary::Arithmetic(Arithmetic::Multiply)),
            op::DIVIDE => Self::Binary(Binary::Arithmetic(Arithmetic::Divide)),
            op::MODULO => Self::Binary(Binary::Arithmetic(Arithmetic::Remainder)),
            op::EQUALS => Self::Binary(Binary::Equals),
            op::NOT_EQUALS => Self::Binary(Binary::NotEquals),
            op::LESS => Self::Binary(Binary::Order(Ordering::is_lt)),
            op::LESS_EQUALS => Self::Binary(Binary::Order(Ordering::is_le)),
            op::GREATER => Self::Binary(Binary::Order(Ordering::is_gt)),
            op::GREATER_EQUALS => Self::Binary(Binary::Order(Ordering::is_ge)),
            op::IN => Self::Binary(Binary::In),
            op::INDEX => Self::Binary(Binary::Index),
            "contains" => Self::Binary(Binary::Contains),
            "startsWith" => Self::Binary(Binary::StartsWith),
            "endsWith" => Self::Binary(Binary::EndsWith),
            op::LOGICAL_AND => Self::Logic(Logic::And),
            op::LOGICAL_OR => Self::Logic(Logic::Or),
            op::CONDITIONAL => Self::Conditional,
            "matches" => Self::Matches,
            _ => {
                return Err(format!(
                    "`{name}` is not available; use contains, startsWith, endsWith, matches, size, int, uint, double, \
                     string, has, all or exists"
                ));
            }
        })
    }
}

impl Program {
    pub fn new(parsed: &Parsed) -> Result<Self, String> {
        let mut builder = Builder { parsed, variables: vec!["event"], patterns: PatternCompiler::new() };
        let root = builder.build(&parsed.tree)?;
        if !root.can_be_true() {
            return Err("it must be true or false, like event.data.amount >= 100".to_owned());
        }
        Ok(Self { root, patterns: builder.patterns.finish() })
    }
}

impl Expression {
    fn can_be_true(&self) -> bool {
        match self {
            Self::Constant(value) => matches!(value, Value::Bool(_)),
            Self::Unary(operator, _) => matches!(operator, Unary::Not),
            Self::Variable(_) | Self::List(_) | Self::Map(_) | Self::Binary(Binary::Arithmetic(_), _) => false,
            _ => true,
        }
    }

    fn constant(&self) -> Option<Value> {
        if let Self::Constant(value) = self { Some(value.clone()) } else { None }
    }
}

struct Builder<'a> {
    parsed: &'a Parsed,
    variables: Vec<&'a str>,
    patterns: PatternCompiler,
}

impl<'a> Builder<'a> {
    fn build(&mut self, node: &'a IdedExpr) -> Result<Expression, String> {
        match &node.expr {
            Expr::Literal(value) => literal(value).map(Expression::Constant),
            Expr::Ident(name) => self.name(name),
            Expr::Select(select) => self.field(select),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::List(list) => self.list(&list.elements),
            Expr::Map(map) => {
                let entries = map.entries.iter().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Ok([self.build(&entry.key)?, self.build(&entry.value)?]),
                    EntryExpr::StructField(_) => Err(NO_MESSAGES.to_owned()),
                });
                entries.collect::<Result<_, _>>().map(Expression::Map)
            }
            Expr::Struct(_) | Expr::Unspecified => Err(NO_MESSAGES.to_owned()),
        }
    }

    fn boxed(&mut self, node: &'a IdedExpr) -> Result<Box<Expression>, String> {
        self.build(node).map(Box::new)
    }

    fn build_all(&mut self, nodes: impl IntoIterator<Item = &'a IdedExpr>) -> Result<Vec<Expression>, String> {
        nodes.into_iter().map(|node| self.build(node)).collect()
    }

    fn name(&self, name: &str) -> Result<Expression, String> {
        if let Some(number) = self.parsed.long_numbers.get(name) {
            return Ok(Expression::Constant(Value::Number(number.clone())));
        }
        let position = self.variables.iter().rposition(|known| *known == name);
        position.map(Expression::Variable).ok_or_else(|| format!("`{name}` is unknown; use event.type and event.data"))
    }

    fn field(&mut self, select: &'a SelectExpr) -> Result<Expression, String> {
        let name = select.field.as_str();
        let owner = self.build(&select.operand)?;
        if matches!(owner, Expression::Variable(0)) && !matches!(name, "type" | "data") {
            return Err(format!("`event.{name}` is unknown; use event.type and event.data"));
        }
        let operator = if select.test { Binary::Has } else { Binary::Index };
        Ok(Expression::Binary(operator, Box::new([owner, Expression::Constant(name.into())])))
    }

    /// A list of constants is made once, and not in each turn of a loop.
    fn list(&mut self, elements: &'a [IdedExpr]) -> Result<Expression, String> {
        let elements = self.build_all(elements)?;
        Ok(match elements.iter().map(Expression::constant).collect() {
            Some(constants) => Expression::Constant(Value::List(constants)),
            None => Expression::List(elements),
        })
    }

    /// `a.f(b)` is the same as `f(a, b)`.
    fn call(&mut self, call: &'a CallExpr) -> Result<Expression, String> {
        let name = &call.func_name;
        let function = Function::named(name)?;
        let operands = self.build_all(call.target.as_deref().into_iter().chain(&call.args))?;
        Ok(match function {
            Function::Unary(operator) => {
                let [operand] = *exactly(name, operands)?;
                Expression::Unary(operator, Box::new(operand))
            }
            Function::Binary(operator) => Expression::Binary(operator, exactly(name, operands)?),
            Function::Logic(operator) => Expression::Logic(operator, exactly(name, operands)?),
            Function::Conditional => Expression::Conditional(exactly(name, operands)?),
            Function::Matches => {
                let [text, Expression::Constant(Value::Text(pattern))] = *exactly(name, operands)? else {
                    return Err("`matches` needs its pattern written out as a string".to_owned());
                };
                Expression::Matches { text: Box::new(text), pattern: self.patterns.add(&pattern)? }
            }
        })
    }

    /// The parser has turned a loop into a fold. Its first value tells which loop, and its step holds the test.
    fn comprehension(&mut self, fold: &'a ComprehensionExpr) -> Result<Expression, String> {
        let (quantifier, test) = match (&fold.accu_init.expr, &fold.loop_step.expr) {
            (Expr::Literal(LiteralValue::Boolean(first)), Expr::Call(step)) => {
                (if **first { Quantifier::All } else { Quantifier::Exists }, &step.args[1])
            }
            (Expr::Literal(LiteralValue::Int(_)), Expr::Call(step)) => (Quantifier::ExistsOne, &step.args[0]),
            _ => return Err("`map` and `filter` are not available; use all, exists or exists_one".to_owned()),
        };
        let range = self.boxed(&fold.iter_range)?;
        self.variables.push(&fold.iter_var);
        let test = self.boxed(test)?;
        self.variables.pop();
        Ok(Expression::Loop { quantifier, range, test })
    }
}

fn exactly<const N: usize>(name: &str, operands: Vec<Expression>) -> Result<Box<[Expression; N]>, String> {
    let argument = if N == 1 { "" } else { "'text'" };
    operands
        .try_into()
        .map_err(|_| format!("`{name}` has the wrong number of arguments; write value.{name}({argument})"))
}

fn literal(literal: &LiteralValue) -> Result<Value, String> {
    let number = |text: String| Number::parse(&text).map(Value::Number).ok_or(format!("{text} is not a number"));
    match literal {
        LiteralValue::Null => Ok(Value::Null),
        LiteralValue::Boolean(value) => Ok(Value::Bool(**value)),
        LiteralValue::String(text) => Ok(Value::from(&**text)),
        LiteralValue::Int(value) => number(value.to_string()),
        LiteralValue::UInt(value) => number(value.to_string()),
        // Its shortest spelling is what was typed: 0.1, and not the binary fraction nearest to it.
        LiteralValue::Double(value) => number(format!("{:e}", **value)),
        LiteralValue::Bytes(_) => Err("JSON has no bytes; use a string, without the b".to_owned()),
    }
}
