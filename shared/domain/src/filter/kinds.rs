//! Finds an operand that can never work, whatever the event. At run time it would only be no match, and lose events.

use std::fmt;

use super::expression::{Binary, Expression, Unary};
use super::number::Arithmetic;
use super::value::Value;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Null,
    Bool,
    Number,
    Text,
    List,
    Map,
}

use Kind::{Bool, List, Map, Null, Number, Text};

/// `None` where only the event can tell.
type Known = Option<Kind>;

const TEST: &str = "write each test in full, like event.data.c == 'EUR' || event.data.c == 'PLN'";
const RANGE: &str = "comparisons cannot be chained; write 100 <= event.data.p && event.data.p <= 200";
const NEGATION: &str = "to negate a test, put all of it in brackets, like !(event.data.c in ['EUR'])";
const LIST: &str = "put a list in square brackets, like event.data.c in ['PLN'], or use contains for part of a string";
const CONVERT: &str = "write a number without quotes, or convert with double() or string()";
const AFFIX: &str = "write it like event.data.c.startsWith('P'), and join several with ||";

impl Kind {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Null,
            Value::Bool(_) => Bool,
            Value::Number(_) => Number,
            Value::Text(_) => Text,
            Value::List(_) => List,
            Value::Map(_) => Map,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Null => "null",
            Bool => "true or false",
            Number => "a number",
            Text => "a string",
            List => "a list",
            Map => "a map",
        })
    }
}

pub fn check(root: &Expression) -> Result<(), String> {
    require(kind(root)?, &[Bool], "a filter", TEST)
}

fn require(found: Known, allowed: &[Kind], user: &str, advice: &str) -> Result<(), String> {
    match found {
        Some(kind) if !allowed.contains(&kind) => Err(format!("{user} cannot take {kind}; {advice}")),
        _ => Ok(()),
    }
}

fn require_alike(left: Known, right: Known, verb: &str) -> Result<(), String> {
    match (left, right) {
        (Some(Bool), Some(other)) | (Some(other), Some(Bool)) if other != Bool => {
            Err(format!("it {verb} the result of a test and {other}; join tests with && or ||, and {NEGATION}"))
        }
        (Some(left), Some(right)) if left != right => Err(format!("it {verb} {left} and {right}; {CONVERT}")),
        _ => Ok(()),
    }
}

fn kind(expression: &Expression) -> Result<Known, String> {
    Ok(Some(match expression {
        Expression::Constant(value) => Kind::of(value),
        Expression::Variable(position) => return Ok((*position == 0).then_some(Map)),
        Expression::List(elements) => check_each(elements).map(|()| List)?,
        Expression::Map(entries) => check_each(entries.as_flattened()).map(|()| Map)?,
        Expression::Unary(operator, operand) => unary(*operator, kind(operand)?)?,
        Expression::Binary(..) if is_event_type(expression) => Text,
        Expression::Binary(operator, operands) => return binary(*operator, operands),
        Expression::Logic(_, operands) => {
            for operand in operands.iter() {
                require(kind(operand)?, &[Bool], "`&&` and `||`", TEST)?;
            }
            Bool
        }
        Expression::Conditional(parts) => {
            require(kind(&parts[0])?, &[Bool], "`?`", TEST)?;
            let if_true = kind(&parts[1])?;
            let if_false = kind(&parts[2])?;
            return Ok(if if_true == if_false { if_true } else { None });
        }
        Expression::Matches { text, .. } => require(kind(text)?, &[Text], "`matches`", CONVERT).map(|()| Bool)?,
        Expression::Loop { range, test, .. } => {
            let advice = "write it like ['a', 'b'].exists(tag, tag in event.data.tags)";
            require(kind(range)?, &[List, Map], "a loop", advice)?;
            require(kind(test)?, &[Bool], "a loop's test", advice)?;
            Bool
        }
    }))
}

fn check_each(expressions: &[Expression]) -> Result<(), String> {
    expressions.iter().try_for_each(|expression| kind(expression).map(drop))
}

fn unary(operator: Unary, operand: Known) -> Result<Kind, String> {
    let (allowed, user, advice, result): (&[Kind], _, _, _) = match operator {
        Unary::Not => (&[Bool], "`!`", NEGATION, Bool),
        Unary::Negate => (&[Number], "`-`", CONVERT, Number),
        Unary::Size => (&[Text, List, Map], "`size`", "write it like size(event.data.tags) > 0", Number),
        Unary::Int | Unary::Uint | Unary::Double => {
            (&[Number, Text], "a conversion", "write it like double(event.data.price) < 250", Number)
        }
        Unary::String => (&[Text, Number, Bool], "`string`", "write it like string(event.data.id) == '7'", Text),
    };
    require(operand, allowed, user, advice).map(|()| result)
}

fn binary(operator: Binary, [first, second]: &[Expression; 2]) -> Result<Known, String> {
    let left = kind(first)?;
    let right = kind(second)?;
    let both = |allowed: &[Kind], user: &str, advice: &str| {
        [left, right].into_iter().try_for_each(|side| require(side, allowed, user, advice))
    };
    match operator {
        Binary::Arithmetic(Arithmetic::Add) => {
            both(&[Number, Text, List], "`+`", "it adds numbers, and joins strings or lists")?;
            return require_alike(left, right, "adds").map(|()| left.or(right));
        }
        Binary::Arithmetic(_) => return both(&[Number], "arithmetic", CONVERT).map(|()| Some(Number)),
        Binary::Index | Binary::Has => {
            require(left, &[List, Map], "a field or an index", "an event's fields are under event.data")?;
            return Ok(matches!(operator, Binary::Has).then_some(Bool));
        }
        Binary::Equals | Binary::NotEquals => {
            if is_event_type(first) && right == Some(List) {
                return Err("event.type is never a list; write event.type in ['a.b', 'a.c']".to_owned());
            }
            require_alike(left, right, "compares")?;
            for (subject, other) in [(first, second), (second, first)] {
                if let Expression::Constant(value) = other {
                    check_no_wildcard(subject, value)?;
                }
            }
        }
        // Booleans do have an order, but whoever writes `1 < x < max` does not mean it.
        Binary::Order(_) if left == Some(Bool) || right == Some(Bool) => {
            return Err(format!("{RANGE}; {NEGATION}"));
        }
        Binary::Order(_) => {
            both(&[Number, Text], "`<` and `>`", "compare two numbers or two strings")?;
            require_alike(left, right, "compares")?;
        }
        Binary::In => {
            require(right, &[List, Map], "`in`", LIST)?;
            if let Expression::Constant(Value::List(elements)) = second {
                for element in elements.iter() {
                    require_alike(left, Some(Kind::of(element)), "compares")?;
                    check_no_wildcard(first, element)?;
                }
            }
        }
        Binary::Contains => {
            let advice = "write it like event.data.name.contains('7')";
            require(left, &[Text, List, Map], "`contains`", advice)?;
            if left == Some(Text) {
                require(right, &[Text], "`contains` on a string", advice)?;
            }
        }
        Binary::StartsWith | Binary::EndsWith => both(&[Text], "`startsWith` and `endsWith`", AFFIX)?,
    }
    Ok(Some(Bool))
}

fn is_event_type(expression: &Expression) -> bool {
    let Expression::Binary(Binary::Index, operands) = expression else { return false };
    matches!(&**operands, [Expression::Variable(0), Expression::Constant(Value::Text(name))] if &**name == "type")
}

/// A subscription's `events` takes `invoice.*`, so people expect a filter to.
fn check_no_wildcard(subject: &Expression, value: &Value) -> Result<(), String> {
    match value {
        Value::Text(text) if is_event_type(subject) && text.ends_with('*') => {
            Err("`*` is no wildcard here; write it like event.type.startsWith('invoice.')".to_owned())
        }
        _ => Ok(()),
    }
}
