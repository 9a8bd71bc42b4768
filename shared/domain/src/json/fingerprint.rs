//! A hash that is equal for bodies that are equal as JSON. Numbers compare exactly, which `f64` could not do.

use std::borrow::Cow;

use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::Tokens;

/// It reads the text once, however deep, and recurses as far as [`check_nesting`](super::check_nesting) allows.
pub fn fingerprint(value: &RawValue) -> [u8; 32] {
    Tokens(value.get()).hash_of_value()
}

impl<'a> Tokens<'a> {
    fn hash_of_value(&mut self) -> [u8; 32] {
        let first = self.next();
        let mut hash = Sha256::new();
        self.add_value(first, &mut hash);
        hash.finalize().into()
    }

    fn add_value(&mut self, first: &'a str, hash: &mut Sha256) {
        add_text(&canonical(first), hash);
        if first == "[" {
            while let Some(element) = Some(self.next()).filter(|token| *token != "]") {
                self.add_value(element, hash);
            }
            add_text("]", hash);
        } else if first == "{" {
            let mut members = Vec::new();
            while let Some(name) = Some(self.next()).filter(|token| *token != "}") {
                members.push((canonical(name), self.hash_of_value()));
            }
            members.sort_by(|a, b| a.0.cmp(&b.0));
            for (name, value) in members {
                add_text(&name, hash);
                hash.update(value);
            }
            add_text("}", hash);
        }
    }
}

/// It ends in a byte that UTF-8 never has, so that texts cannot run into each other.
fn add_text(text: &str, hash: &mut Sha256) {
    hash.update(text);
    hash.update([0xff]);
}

fn canonical(token: &str) -> Cow<'_, str> {
    match token.as_bytes() {
        [b'"', ..] if token.contains('\\') => match serde_json::from_str::<String>(token) {
            Ok(text) => format!("\"{text}\"").into(),
            // A lone surrogate has no other form.
            Err(_) => format!("raw{token}").into(),
        },
        [b'0'] => token.into(),
        digits @ [.., b'1'..=b'9'] if digits.iter().all(u8::is_ascii_digit) => token.into(),
        [b'-' | b'0'..=b'9', ..] => canonical_number(token).into(),
        _ => token.into(),
    }
}

/// Its significant digits, and an exponent unless that is zero.
fn canonical_number(text: &str) -> String {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let Ok(exponent) = exponent.parse::<i32>() else { return text.to_owned() };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole.trim_start_matches('-'), fraction].concat();
    let significant = digits.trim_end_matches('0');
    let exponent = i64::from(exponent) + (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    let sign = if whole.starts_with('-') { "-" } else { "" };
    match (significant.trim_start_matches('0'), exponent) {
        ("", _) => "0".to_owned(),
        (digits, 0) => [sign, digits].concat(),
        (digits, _) => format!("{sign}{digits}e{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        fingerprint(serde_json::from_str(a).unwrap()) == fingerprint(serde_json::from_str(b).unwrap())
    }

    #[test]
    fn spelling_does_not_change_a_fingerprint() {
        assert!(same(r#"{"a": [1.50, "\u0041"], "b": 100}"#, r#"{"b":1e2,"a":[1.5,"A"]}"#));
        assert!(same("[7, 12, -3]", "[7.0, 120e-1, -0.3E+1]"));
        assert!(same(r#"{ "\u0061\\" : { } , "\"" : [ -0.0 , [ ] ] }"#, r#"{"\"":[0,[]],"a\\":{}}"#));
    }

    #[test]
    fn any_difference_in_value_does() {
        for (a, b) in [("12345678901234567890123", "12345678901234567890124"), ("[1,2]", "[2,1]"), ("1", "\"1\"")] {
            assert!(!same(a, b), "{a} {b}");
        }
        for (a, b) in [("[[1],2]", "[[1,2]]"), (r#"["a","b"]"#, r#"["ab"]"#), (r#"{"a":1,"b":2}"#, r#"{"a":2,"b":1}"#)]
        {
            assert!(!same(a, b), "{a} {b}");
        }
        assert!(!same(r#""\ud800""#, r#""\\ud800""#) && !same("true", "null"));
        assert!(!same("-1", "1") && !same("{}", "[]") && !same("10", "1"));
    }
}
