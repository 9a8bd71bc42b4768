//! Runs one filter on one event.

use super::budget::{BYTES_COMPARED_PER_STEP, Budget, Stop};
use super::expression::{Binary, Expression, Logic, Quantifier, Unary};
use super::number::{Arithmetic, Number};
use super::pattern::{Matcher, Pattern};
use super::value::{self, Entry, Value};

pub struct Evaluation<'a> {
    budget: &'a mut Budget,
    variables: Vec<Value>,
    matchers: Vec<Matcher<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(patterns: &'a [Pattern], event: &Value, budget: &'a mut Budget) -> Self {
        Self { budget, variables: vec![event.clone()], matchers: patterns.iter().map(Matcher::new).collect() }
    }

    pub fn test(&mut self, expression: &Expression) -> Result<bool, Stop> {
        if let Value::Bool(value) = self.value(expression)? { Ok(value) } else { Err(Stop::NoValue) }
    }

    fn value(&mut self, expression: &Expression) -> Result<Value, Stop> {
        self.budget.spend(1)?;
        match expression {
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Variable(position) => Ok(self.variables[*position].clone()),
            Expression::List(elements) => {
                elements.iter().map(|element| self.value(element)).collect::<Result<_, _>>().map(Value::List)
            }
            Expression::Map(entries) => self.map(entries),
            Expression::Unary(operator, operand) => unary(*operator, &self.value(operand)?, self.budget),
            Expression::Binary(operator, operands) => {
                let left = match (operator, self.value(&operands[0])) {
                    // A field is missing if its parent is.
                    (Binary::Has, Err(Stop::NoValue)) => return Ok(Value::Bool(false)),
                    (_, left) => left?,
                };
                binary(*operator, &left, &self.value(&operands[1])?, self.budget)
            }
            Expression::Logic(logic, operands) => {
                combine(*logic, operands.iter().map(|operand| self.test(operand))).map(Value::Bool)
            }
            Expression::Conditional(parts) => {
                let [condition, if_true, if_false] = &**parts;
                if self.test(condition)? { self.value(if_true) } else { self.value(if_false) }
            }
            Expression::Matches { text, pattern } => {
                let text = self.value(text)?;
                self.matchers[*pattern].is_match(text.as_text()?, self.budget).map(Value::Bool)
            }
            Expression::Loop { quantifier, range, test } => match self.value(range)? {
                Value::List(elements) => self.quantify(*quantifier, elements.iter(), test),
                Value::Map(entries) => self.quantify(*quantifier, entries.iter().map(|entry| &entry.key), test),
                _ => Err(Stop::NoValue),
            },
        }
    }

    fn map(&mut self, written: &[[Expression; 2]]) -> Result<Value, Stop> {
        let mut entries = Vec::new();
        for [key, value] in written {
            let entry = Entry { key: self.value(key)?, value: self.value(value)? };
            value::insert(&mut entries, entry, self.budget)?;
        }
        Ok(Value::Map(entries.into()))
    }

    fn quantify<'v>(
        &mut self,
        quantifier: Quantifier,
        elements: impl Iterator<Item = &'v Value>,
        test: &Expression,
    ) -> Result<Value, Stop> {
        let results = elements.map(|element| {
            self.variables.push(element.clone());
            let result = self.test(test);
            self.variables.pop();
            result
        });
        Ok(Value::Bool(match quantifier {
            Quantifier::All => combine(Logic::And, results)?,
            Quantifier::Exists => combine(Logic::Or, results)?,
            Quantifier::ExistsOne => results.map(|result| result.map(usize::from)).sum::<Result<usize, _>>()? == 1,
        }))
    }
}

/// As in CEL, an operand that settles the result does so even after one that had no value.
fn combine(logic: Logic, operands: impl Iterator<Item = Result<bool, Stop>>) -> Result<bool, Stop> {
    let settling = logic == Logic::Or;
    let mut otherwise = Ok(!settling);
    for operand in operands {
        match operand {
            Ok(value) if value == settling => return operand,
            Ok(_) => {}
            Err(Stop::NoValue) => otherwise = operand,
            Err(Stop::OverBudget) => return operand,
        }
    }
    otherwise
}

fn unary(operator: Unary, operand: &Value, budget: &mut Budget) -> Result<Value, Stop> {
    let zero = Number::from(0);
    match (operator, operand) {
        (Unary::Not, Value::Bool(value)) => Ok(Value::Bool(!value)),
        (Unary::Not, _) => Err(Stop::NoValue),
        (Unary::Negate, _) => Value::Number(zero).apply(Arithmetic::Subtract, operand, budget),
        (Unary::Size, _) => Ok(Value::Number(Number::from(operand.size(budget)? as i64))),
        (Unary::Double, _) => operand.to_number(budget).map(Value::Number),
        (Unary::Int, _) => operand.to_number(budget)?.truncated(budget).map(Value::Number),
        (Unary::Uint, _) => match operand.to_number(budget)? {
            number if number.compare(&zero, budget)?.is_lt() => Err(Stop::NoValue),
            number => number.truncated(budget).map(Value::Number),
        },
        (Unary::String, _) => operand.to_text(budget),
    }
}

fn binary(operator: Binary, left: &Value, right: &Value, budget: &mut Budget) -> Result<Value, Stop> {
    let holds = match operator {
        Binary::Arithmetic(operation) => return left.apply(operation, right, budget),
        Binary::Index => return left.get(right, budget),
        Binary::Equals => left.equals(right, budget)?,
        Binary::NotEquals => !left.equals(right, budget)?,
        Binary::Order(accepts) => accepts(left.compare(right, budget)?),
        Binary::In => right.holds(left, budget)?,
        // What is not a map has no fields.
        Binary::Has => matches!(left, Value::Map(_)) && left.holds(right, budget)?,
        Binary::Contains => left.contains(right, budget)?,
        Binary::StartsWith => left.as_text()?.starts_with(affix(right, budget)?),
        Binary::EndsWith => left.as_text()?.ends_with(affix(right, budget)?),
    };
    Ok(Value::Bool(holds))
}

fn affix<'a>(value: &'a Value, budget: &mut Budget) -> Result<&'a str, Stop> {
    let text = value.as_text()?;
    budget.spend(text.len() / BYTES_COMPARED_PER_STEP).map(|()| text)
}
