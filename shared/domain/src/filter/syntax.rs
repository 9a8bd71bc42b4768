//! From a filter's text to CEL's tree.

use std::collections::HashMap;
use std::sync::LazyLock;

use cel::IdedExpr;
use cel::parser::PrattParser;
use regex::{Captures, Regex};

use super::number::Number;

const MAX_LENGTH: usize = 1024;
const MAX_BRACKET_DEPTH: usize = 10;
const MAX_OPERATORS: usize = 100;
/// A number of up to this many characters comes through the parser's `i64` or `f64` unharmed.
const LONGEST_SAFE_NUMBER: usize = 15;

/// CEL's comments, its kinds of string, words, numbers, and then any operator.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let strings = ["\"", "'"].map(|q| {
        format!(r"[bB]?(?:[rR](?:{q}{{3}}.*?{q}{{3}}|{q}[^{q}\n\r]*{q})|{q}{{3}}(?:\\.|[^\\])*?{q}{{3}}|{q}(?:\\.|[^\\{q}\n\r])*{q})")
    });
    let number = r"0x[[:xdigit:]]+[uU]?|[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?[uU]?";
    Regex::new(&format!(r"(?s)//[^\n]*|{}|[[:alpha:]_][[:word:]]*|{number}|[=!<>]=|.", strings.join("|")))
        .expect("the pattern is valid")
});

pub struct Parsed {
    pub tree: IdedExpr,
    /// The numbers that are too long for the parser, by the names that stand for them in the tree.
    pub long_numbers: HashMap<String, Number>,
}

pub fn parse(source: &str) -> Result<Parsed, String> {
    check_size(source)?;
    let mut long_numbers = HashMap::new();
    let text = TOKEN.replace_all(source, |token: &Captures| {
        let token = &token[0];
        match Number::parse(token) {
            Some(number) if token.len() > LONGEST_SAFE_NUMBER => {
                // As long as the number, so that an error's column stays right.
                let name = format!("{:_>1$}", long_numbers.len(), token.len());
                long_numbers.insert(name.clone(), number);
                name
            }
            _ => token.to_owned(),
        }
    });
    // The crate's other parser takes milliseconds for one filter, and keeps tables that only grow.
    let parser = PrattParser::new().max_recursion_depth(2 * MAX_OPERATORS as u16);
    let tree = parser.parse(&text).map_err(|errors| match errors.errors.first() {
        Some(error) => format!("it is not valid CEL, at column {}: {}{}", error.pos.1, error.msg, escape_hint(source)),
        None => "it is not valid CEL".to_owned(),
    })?;
    Ok(Parsed { tree, long_numbers })
}

/// Bounds the depth of the tree, since parsing and evaluating it recurse.
fn check_size(source: &str) -> Result<(), String> {
    if source.len() > MAX_LENGTH {
        return Err(format!("give at most {MAX_LENGTH} characters"));
    }
    let mut depth = 0_usize;
    let mut operators = 0;
    for token in TOKEN.find_iter(source) {
        match token.as_str() {
            "(" | "[" | "{" => {
                depth += 1;
                operators += 1;
            }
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

/// `'^\w+$'` is a natural way to write a pattern, but CEL has no escape `\w`.
fn escape_hint(source: &str) -> &'static str {
    let has_bad_escape = |token: &str| {
        token.starts_with(['\'', '"']) && token.contains('\\') && PrattParser::new().parse(token).is_err()
    };
    if TOKEN.find_iter(source).any(|token| has_bad_escape(token.as_str())) {
        r"; to keep a pattern's backslashes, put r before its quotes, like r'^\w+$'"
    } else {
        ""
    }
}
