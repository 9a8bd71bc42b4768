//! Lays JSON out for reading. It works on the text, so key order, escapes and digits stay as they were sent.

use maud::{Markup, html};

/// Larger documents are shown as they are, since markup would multiply their size.
const MAX_BYTES: usize = 32 * 1024;
const MAX_INDENT: usize = 16;

pub fn pretty(json: &str) -> Markup {
    if json.len() > MAX_BYTES {
        return html! { (json) };
    }
    let tokens = tokens(json);
    let mut text = String::new();
    let mut depth = 0_usize;
    for (position, token) in tokens.iter().enumerate() {
        let previous = position.checked_sub(1).map(|before| tokens[before]);
        let next = tokens.get(position + 1);
        let opened = matches!(previous, Some("{" | "["));
        let closes = matches!(*token, "}" | "]");
        depth = (depth + usize::from(opened)).saturating_sub(usize::from(closes));
        if opened != closes || previous == Some(",") {
            text.push('\n');
            text.push_str(&"  ".repeat(depth.min(MAX_INDENT)));
        }
        let shown = match token.as_bytes()[0] {
            b':' => html! { ": " },
            b'{' | b'}' | b'[' | b']' | b',' => html! { (token) },
            b'"' if next == Some(&":") => html! { span.key { (token) } },
            b'"' => html! { span.string { (token) } },
            _ => html! { span.literal { (token) } },
        };
        text.push_str(&shown.into_string());
    }
    // Every token went through `html!` above.
    maud::PreEscaped(text)
}

fn tokens(json: &str) -> Vec<&str> {
    let is_mark = |c: char| "{}[],:".contains(c);
    let mut tokens = Vec::new();
    let mut rest = json.trim_start();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '"' => {
                let mut escaped = true;
                let closing = rest.bytes().position(|byte| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                closing.map(|closing| closing + 1)
            }
            mark if is_mark(mark) => Some(1),
            _ => rest.find(|c: char| is_mark(c) || c.is_whitespace()),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spacing_changes() {
        let shown = pretty(r#"{"z" :1.10,"a":[ ],"s":["ż\\","<b>\",{"]}"#).into_string();
        let text: String = shown.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
        let expected = "{\n  'z': 1.10,\n  'a': [],\n  's': [\n    'ż\\\\',\n    '&lt;b&gt;\\',{'\n  ]\n}";
        assert_eq!(text.replace("&quot;", "'"), expected);
    }
}
