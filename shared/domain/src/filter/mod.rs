//! Content filters: CEL expressions over `event.type` and `event.data`.

mod bounds;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::extractors::This;
use cel::{Context, Env, ExecutionError, Program, RuntimeOptions};
use regex::Regex;
use serde_json::Value;

use crate::Invalid;

const MAX_LENGTH: usize = 1024;
/// Turns of all the loops of one evaluation.
const MAX_ITERATIONS: u64 = 5000;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    environment.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    Arc::new(environment)
});

pub struct Filter {
    program: Program,
    patterns: Arc<HashMap<String, Regex>>,
}

/// An event, parsed once for all the filters that look at it.
pub struct Facts(cel::Value);

impl Facts {
    /// Data that no JSON parser can hold, such as `1e999`, has no fields.
    pub fn new(event_type: &str, data: &[u8]) -> Self {
        let data = serde_json::from_slice(data).map_or(cel::Value::Null, to_cel);
        Self(HashMap::from([("type", event_type.into()), ("data", data)]).into())
    }
}

/// Whole numbers become CEL's `int`, so that `event.data.count + 1` works as it reads.
fn to_cel(value: Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(value) => cel::Value::Bool(value),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(number), _) => cel::Value::Int(number),
            (_, Some(number)) => cel::Value::UInt(number),
            _ => cel::Value::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::String(text) => text.into(),
        Value::Array(values) => values.into_iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(fields) => fields.into_iter().map(|(k, v)| (k, to_cel(v))).collect::<HashMap<_, _>>().into(),
    }
}

impl Filter {
    /// Refuses an expression that is malformed, can never be true, or whose cost is not linear in the data.
    pub fn compile(source: &str) -> Result<Self, Invalid> {
        let compile = || {
            if source.len() > MAX_LENGTH {
                return Err(format!("give at most {MAX_LENGTH} characters"));
            }
            bounds::check_text(source)?;
            let program = ENVIRONMENT.compile(source).map_err(|errors| match errors.errors.first() {
                Some(error) => format!("it is not valid CEL, at column {}: {}", error.pos.1, error.msg),
                None => "it is not valid CEL".to_owned(),
            })?;
            let patterns = Arc::new(bounds::check(program.expression())?);
            Ok(Self { program, patterns })
        };
        compile().map_err(|why| Invalid::request(format!("filter: {why}")))
    }

    /// A missing field or a wrong type is no match. An event too large to judge is sent rather than lost.
    pub fn passes(&self, facts: &Facts) -> bool {
        let mut context = Context::with_env(ENVIRONMENT.clone());
        context.add_variable_from_value("event", facts.0.clone());
        if !self.patterns.is_empty() {
            let patterns = self.patterns.clone();
            let matches = move |This(text): This<Arc<String>>, pattern: Arc<String>| {
                patterns.get(pattern.as_str()).is_some_and(|regex| regex.is_match(&text))
            };
            context.add_function("matches", matches).expect("the standard library is built without `matches`");
        }
        matches!(
            self.program.execute(&context),
            Ok(cel::Value::Bool(true)) | Err(ExecutionError::IterationBudgetExceeded { .. })
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATA: &str = r#"{"amount": 100, "rate": 0.5, "name": "Łódź", "tags": ["a", "b"], "min": 2,
        "lines": [{"n": 1, "tags": ["x"]}, {"n": 3, "tags": []}]}"#;

    fn passes(source: &str, data: &str) -> bool {
        Filter::compile(source).unwrap().passes(&Facts::new("invoice.paid", data.as_bytes()))
    }

    #[test]
    fn everyday_filters() {
        for source in [
            "event.data.amount >= 100 && event.type == 'invoice.paid'",
            "event.data.amount + 1 > 100.5 && event.data.rate < 1",
            "event.data['name'].startsWith('Łó') && size(event.data.tags) == 2",
            "'a' in event.data.tags && !has(event.data.void)",
            "['b', 'z'].exists(tag, tag in event.data.tags)",
            "event.data.lines.exists(line, line.n > event.data.min)",
            "event.data.lines.exists(line, line.tags.all(tag, tag == 'x'))",
            "event.type.matches('^invoice[.](paid|void)$')",
            "event.data.nothing == 1 || event.data.amount == 100",
        ] {
            assert!(passes(source, DATA), "{source}");
        }
    }

    #[test]
    fn a_missing_field_or_a_wrong_type_is_no_match() {
        for source in ["event.data.nothing > 1", "event.data.nothing != 1", "event.data.name > 1", "event.data.amount"]
        {
            assert!(!passes(source, DATA) && !passes(source, "null") && !passes(source, "1e999"), "{source}");
        }
        assert!(!passes("event.data.amount / 0 == 1 || 9223372036854775807 + event.data.amount > 0", DATA));
    }

    #[test]
    fn an_event_too_large_to_judge_is_sent() {
        assert!(passes("event.data.exists(n, n == 1)", &format!("[{}0]", "0,".repeat(6000))));
    }

    #[test]
    fn mistakes_and_costly_expressions_are_refused() {
        let nested = |open: &str, close: &str| format!("{}true{}", open.repeat(200), close.repeat(200));
        for source in [
            "event.data.amount >=",
            "data.amount > 1",
            "event.payload.amount > 1",
            "event.data.name.shout()",
            "1 + 1",
            "'text'",
            "",
            "event.data.a.all(x, event.data.a.all(y, x == y))",
            "event.data.a.all(x, x in event.data.b)",
            "[event.data].map(x, x + x).map(x, x + x).size() > 0",
            "[1,2,3,4,5,6].all(a, [1,2,3,4,5,6].all(b, [1,2,3,4,5,6].all(c, a + b > c)))",
            "event.data.name.matches(event.data.pattern)",
            "event.data.name.matches('(a{999}){999}')",
            &nested("(", ")"),
            &nested("!", ""),
            &nested("", "?1:1"),
            &format!("event{} == 1", ".data".repeat(200)),
            &format!("{}1 == 1", "1+".repeat(500)),
        ] {
            assert!(Filter::compile(source).is_err(), "{source}");
        }
    }
}
