use proptest::prelude::*;
use serde_json::json;

use super::*;

/// The size that the manual gives the budgets for.
const LARGE_DATA_BYTES: usize = 256 * 1024;

/// The default plan's limit on endpoints.
const FILTERS: usize = 50;
const DATA: &str = r#"{"amount": 100, "rate": 0.5, "name": "Łódź", "tags": ["a", "b"], "min": 2, "void": null,
    "lines": [{"n": 1, "tags": ["x"]}, {"n": 3, "tags": []}, {}]}"#;

fn judge(source: &str, data: &str) -> Verdict {
    let filter = Filter::compile(source).unwrap_or_else(|invalid| panic!("{source}: {invalid}"));
    filter.judge(&Facts::new("invoice.paid", data.as_bytes()), &mut Budget::share(data.len(), FILTERS))
}

/// Each is true, and its negation is false.
#[track_caller]
fn assert_true(data: &str, sources: &[&str]) {
    for source in sources {
        assert_eq!(judge(source, data), Verdict::Match, "{source}");
        assert_eq!(judge(&format!("!({source})"), data), Verdict::NoMatch, "{source}");
    }
}

fn matches(pattern: &str, text: &str) -> Verdict {
    judge(&format!("event.data.matches(r\"{pattern}\")"), &json!(text).to_string())
}

fn refusal(source: &str) -> String {
    Filter::compile(source).err().unwrap_or_else(|| panic!("{source} was accepted")).to_string()
}

/// A JSON list of as many elements as an event can hold.
fn full_list(element: impl Fn(usize) -> String) -> String {
    let mut list = format!("[{}", element(0));
    for n in 1.. {
        let element = element(n);
        if list.len() + element.len() + 2 > LARGE_DATA_BYTES {
            break;
        }
        list.extend([",", &element]);
    }
    list + "]"
}

/// A JSON string of letters and spaces in no pattern, as long as an event can hold.
fn full_text() -> String {
    let letter = |n: usize| b"abcdefghijklmnopqrstuvwxyz "[xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes()) as usize % 27];
    json!((2..LARGE_DATA_BYTES).map(|n| char::from(letter(n))).collect::<String>()).to_string()
}

#[test]
fn everyday_filters() {
    assert_true(
        DATA,
        &[
            "event.data.amount >= 100 && event.type == 'invoice.paid'",
            "event.data.amount + 1 > 100.5 && event.data.rate < 1",
            "event.data['name'].startsWith('Łó') && event.data.name.endsWith('dź') && event.data.name.contains('ód')",
            "size(event.data.tags) == 2 && event.data.name.size() == 4 && size(event.data) == 7",
            "'a' in event.data.tags && 'min' in event.data && event.data.tags.contains('b')",
            "has(event.data.void) && event.data.void == null && event.data.name != null && !has(event.data.nothing)",
            "!(event.data.void in {'a': 1}) && !(1 in event.data)",
            "!has(event.data.void.field) && !has(event.data.name.field)",
            "['b', 'z'].exists(tag, tag in event.data.tags)",
            "event.data.lines.exists(line, line.n > event.data.min)",
            "event.data.lines.exists(line, line.tags.all(tag, tag == 'x'))",
            "event.data.tags.exists_one(a, event.data.tags.exists(b, a < b))",
            "event.data.exists(name, name == 'rate')",
            "event.data.tags + ['c'] == ['a', 'b', 'c'] && event.data.name + '!' == 'Łódź!'",
            "(event.data.rate < 1 ? 'low' : 'high') == 'low'",
            "{'a': 1, 'b': 2}[event.data.tags[1]] == 2",
            "event.type.matches('^invoice[.](paid|void)$')",
            "event.data.nothing == 1 || event.data.amount == 100",
            "!(event.data.nothing == 1 && event.data.amount == 99)",
        ],
    );
}

#[test]
fn a_missing_field_or_a_wrong_type_is_no_match() {
    for source in [
        "event.data.nothing > 1",
        "event.data.nothing != 1",
        "!(event.data.nothing == 1)",
        "event.data.name > 1",
        "event.data.amount",
        "event.data.tags[2] != 'a'",
        "event.data.tags[-1] != 'a'",
        "event.data.tags[0.5] != 'c'",
        "event.data.lines.all(line, line.n > 0)",
        "event.data.amount / 0 != 1 || event.data.amount % 0 != 1",
        "double(event.data.name) != 1 || uint(-1) != 1",
    ] {
        for data in [DATA, "null", "1e999"] {
            assert_eq!(judge(source, data), Verdict::NoMatch, "{source} on {data}");
        }
    }
}

#[test]
fn a_field_is_missing_if_its_parent_is() {
    for data in ["{}", "null", r#"{"customer": null}"#, r#"{"customer": {}}"#] {
        assert_true(data, &["!has(event.data.customer.vip)", "!has(event.data.customer.cards[0].number)"]);
    }
    assert_true(r#"{"customer": {"vip": false}}"#, &["has(event.data.customer.vip)"]);
}

#[test]
fn text_compares_as_it_was_sent() {
    assert_true(r#""Ło\u0301dz\u0301""#, &["event.data != 'Łódź'"]);
}

#[test]
fn an_operand_that_can_never_work_is_refused_with_the_right_form() {
    for (source, advice) in [
        ("100 <= event.data.p <= 200", "100 <= event.data.p && event.data.p <= 200"),
        ("event.data.min < event.data.p < event.data.max", "chained"),
        ("event.data.c in ('PLN')", "in ['PLN']"),
        ("event.data.c == 'EUR' || 'PLN'", "|| event.data.c == 'PLN'"),
        ("event.data.c == ('EUR' || 'PLN')", "in full"),
        ("event.data.a && size(event.data.b)", "in full"),
        ("event.data.a ? 'yes' : 'no'", "in full"),
        ("event.data.a == event.data.b == 5", "join tests"),
        ("!event.data.c == 'EUR'", "!("),
        ("!event.data.c in ['EUR']", "!("),
        ("!event.type", "!("),
        ("size(event.data.tags) > '0'", "without quotes"),
        ("int(event.data.n) in ['1', '2']", "without quotes"),
        ("event.data.p * '2' > 1", "without quotes"),
        ("event.data.p > null", "two numbers"),
        ("size(event.data.tags > 0) == 1", "size(event.data.tags) > 0"),
        ("event.data.c.startsWith(48)", "startsWith('P')"),
        ("event.type.contains(['a', 'b'])", "contains('7')"),
        ("event.data.tags.exists(tag, 'a')", "exists(tag, tag in"),
        ("event.data.tags.exists(tag, tag == 'a' || 'b')", "in full"),
        ("event.type.name == 'a'", "under event.data"),
        ("event.type == ['a.b']", "event.type in ["),
        ("event.type == 'invoice.*'", "startsWith('invoice.')"),
        ("event.type in ['a.b', 'invoice.*']", "startsWith('invoice.')"),
    ] {
        assert!(refusal(source).contains(advice), "{source}: {}", refusal(source));
        assert!(Filter::compile_stored(source).is_ok(), "{source}");
    }
}

#[test]
fn a_stored_filter_with_such_an_operand_runs_as_before() {
    let filter = Filter::compile_stored("event.data == 'EUR' || 'PLN'").unwrap();
    for (data, verdict) in [(r#""EUR""#, Verdict::Match), (r#""USD""#, Verdict::NoMatch)] {
        assert_eq!(filter.judge(&Facts::new("a.b", data.as_bytes()), &mut Budget::share(0, FILTERS)), verdict);
    }
}

#[test]
fn numbers_are_of_one_kind_and_exact() {
    assert_true(
        r#"{"old": 100, "price": 19.99, "cents": 1999.0, "hundred": 1e2, "zero": -0.0, "list": [1.0, {"a": 2}]}"#,
        &[
            "event.data.old * 0.9 == 90 && 99 / 100 == 0.99 && 7 / 2 == 3.5 && 1 / 3 * 3 == 1 && 1 / -4 < 0",
            "0.1 + 0.2 == 0.3 && 1.1 * 3 == 3.3 && 0.3 - 0.1 == .2 && event.data.price * 100 == event.data.cents",
            "event.data.hundred == 100u && event.data.hundred == 0x64 && event.data.zero == 0 && 1u - 2 == -1",
            "event.data.cents % 2 == 1 && event.data.price % 1 == 0.99 && -7 % 2 == -1 && 0.3 % 0.1 == 0",
            "event.data.cents in [1999] && event.data.old in [100.0] && event.data.list == [1, {'a': 2.0}]",
            "event.data.list[1.0].a == 2 && event.data.list[4 / 4] == {'a': 2} && {100: 'x'}[event.data.hundred] == 'x'",
            "int(event.data.price) == 19 && int(-1.5) == -1 && int('42') == 42 && uint(2.9) == 2",
            "double('19.990') == event.data.price && double(' 1e2 ') == 100 && -event.data.price == -19.99",
            "string(event.data.cents) == '1999' && string(event.data.price) == '19.99' && string(-1 / 8) == '-0.125'",
            "string(event.data.hundred) == '100' && string(event.data.zero) == '0' && string(true) == 'true'",
        ],
    );
}

#[test]
fn long_numbers_lose_no_digit() {
    assert_true(
        r#"{"id": 9007199254740993, "wei": 123456789012345678901234567890123456789012, "tiny": 1.5e-30}"#,
        &[
            "event.data.id == 9007199254740993 && event.data.id != 9007199254740992",
            "event.data.id == 9007199254740993.0 && event.data.id > 9007199254740992.5",
            "!(event.data.id in [9007199254740992.0]) && [event.data.id] != [9007199254740992]",
            "event.data.id % 2 == 1 && double(event.data.id) == event.data.id",
            "event.data.wei == 123456789012345678901234567890123456789012",
            "event.data.wei + 1 > event.data.wei && event.data.wei % 1000 == 12 && -event.data.wei < -1e41",
            "string(event.data.wei) == '123456789012345678901234567890123456789012'",
            "int('123456789012345678901234567890123456789012') == event.data.wei",
            "9223372036854775807 + 1 == 9223372036854775808 && -9223372036854775808 / -1 == 9223372036854775808",
            "event.data.tiny > 0 && event.data.tiny * 2e30 == 3 && ['a', 'b'][event.data.wei / event.data.wei] == 'b'",
        ],
    );
}

#[test]
fn odd_data_in_one_field_hides_no_other() {
    let deep = format!("{}{}", "[".repeat(119), "]".repeat(119));
    for odd in ["1e999", "-1e99999999999999999999", r#""cut \ud83d""#, r#"{"\udc00": 1}"#, &"9".repeat(9999), &deep] {
        assert_true(&format!(r#"{{"odd": {odd}, "amount": 100}}"#), &["event.data.amount == 100"]);
    }
    assert_true(&deep, &["event.data == event.data"]);
    assert_true("1e999", &["event.data > 1e300"]);
    assert_true(r#""cut \ud83d""#, &["event.data.startsWith('cut')"]);
    assert_true(r#"{"a": 1, "\u0061": "\ud83d\ude00\n"}"#, &[r"event.data == {'a': '😀\n'}"]);
}

#[test]
fn what_cannot_be_read_is_undecided() {
    for data in ["1e999999999", "{", &format!("{}{}", "[".repeat(9999), "]".repeat(9999))] {
        assert_eq!(judge("event.data < 1", data), Verdict::Undecided, "{data:.20}");
    }
}

#[test]
fn ordinary_patterns() {
    for (pattern, matching, other) in [
        (r"^\w{3,10}$", "abc_1", "łódź"),
        (r"^\d+$", "42", "٤٢"),
        (r"^\S+\s\S+$", "a\u{a0}b c", "a\u{a0}b"),
        (r"^[^\W\d]\W$", "ał", "1ł"),
        (r"\bkot\b", "łkot", "kotek"),
        (r"^[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+$", "jan.kowalski+x@example.com.pl", "jan@example"),
        (r"^[^@\s]{1,64}@[^@\s]{1,255}$", "żaneta@łódź.pl", "a@b@c"),
        (r"(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", "123E4567-e89b-12d3-a456-426614174000", "123e4567"),
        (r"(?i)zażółć|gęślą|łódź", "Miasto ŁÓDŹ", "Miasto Lodz"),
        (r"^[\p{L} '-]{2,100}$", "Grzegorz Brzęczyszczykiewicz-O'Hara", "R2D2"),
        (r"(?i)^\p{L}+ \P{L}+$", "Żółw №5", "Żółw ż"),
        (r"^\p{Lu}\p{Ll}+$", "Łódź", "łódź"),
        (r"(?i)^a[\s\S]*[\W_]$", "A\nż", "A\nz"),
        (r"^.{1,500}$", &"ż".repeat(500), ""),
        (r"(?m)^$", "a\n\nb", "a\nb"),
    ] {
        assert_eq!(matches(pattern, matching), Verdict::Match, "{pattern}");
        assert_eq!(matches(pattern, other), Verdict::NoMatch, "{pattern}");
    }
    assert_true(r#""a kot""#, &[r"event.data.matches('\bkot\b')", r"matches(event.data, '^\\w ')"]);
}

fn any_pattern() -> impl Strategy<Value = String> {
    let atoms = [
        "a",
        "ł",
        "Ł",
        "ó",
        "😀",
        ".",
        "[a-ł]",
        "[^ó]",
        r"\pL",
        r"\p{Lu}",
        r"\PL",
        r"[\pL--ł]",
        "[^[^ł]a]",
        "^",
        "$",
        "",
    ];
    prop::sample::select(atoms.to_vec()).prop_map(str::to_owned).prop_recursive(3, 5, 2, |inner| {
        let forms = prop::sample::select(vec!["<>", "(<|>)", "(<)*>", "(<){2}>", "(<)?>", "(?i:<)>"]);
        (forms, inner.clone(), inner).prop_map(|(form, left, right)| form.replace('<', &left).replace('>', &right))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn patterns_agree_with_the_regex_crate(pattern in any_pattern(), text in "[aAłŁóÓż😀中€ \n]{0,5}") {
        let expected = regex::Regex::new(&pattern).unwrap().is_match(&text);
        prop_assert_eq!(matches(&pattern, &text), if expected { Verdict::Match } else { Verdict::NoMatch });
    }

    #[test]
    fn arithmetic_undoes_itself(a in r"-?[1-9][0-9]{0,22}(\.[0-9]{0,22}[1-9])?", b in r"-?[1-9]{1,20}(e-?[0-9]{1,2})?") {
        let source = format!("a + b - b == a && a * b / b == a && int(a / b) * b + a % b == a && string(a) == '{a}'");
        let source = format!("[event.data].all(a, [{b}].all(b, {source}))");
        prop_assert_eq!(judge(&source, &a), Verdict::Match);
    }
}

#[test]
fn ordinary_filters_on_the_largest_events_are_judged() {
    let lines = full_list(|n| json!({"sku": format!("tea-{n}"), "price": 19.99, "quantity": n % 7}).to_string());
    assert_true(
        &lines,
        &[
            "!event.data.exists(line, line.sku.startsWith('coffee-'))",
            "event.data.all(line, line.price * line.quantity < 150)",
            r"event.data.all(line, line.sku.matches(r'^tea-\d+$'))",
            "event.data == event.data",
        ],
    );
    let ids = full_list(|n| (100_000 + n).to_string());
    assert_true(&ids, &["!(7 in event.data)", "event.data.all(id, id > 7)"]);
    assert_true(
        &full_text(),
        &[
            "!['urgent!', 'failed!', 'refund!', 'fraud!'].exists(word, event.data.contains(word))",
            r"!event.data.matches(r'(?i)\b(pilne|błąd|awaria)\b') && !event.data.matches(r'\w+@\w+\.\w+')",
        ],
    );
}

#[test]
fn costly_work_of_every_kind_runs_out_of_budget() {
    let text = full_text();
    let zeros = full_list(|_| "0".to_owned());
    let thousand_times = |test: &str| format!("{}{test})))", "[0,1,2,3,4,5,6,7,8,9].all(n, ".repeat(3));
    for (data, test) in [
        (&text, "event.data + event.data != ''"),
        (&text, "!event.data.contains('!')"),
        (&text, "event.data == event.data"),
        (&text, "event.data.endsWith(event.data)"),
        (&text, "size(event.data) > 0"),
        (&text, "double(event.data) > 0 || true"),
        (&text, "{event.data: 1}[event.data] == 1"),
        (&text, "!event.data.matches('!')"),
        (&zeros, "!(1 in event.data)"),
        (&zeros, "event.data == event.data"),
        (&zeros, "size(event.data + event.data) > 0"),
        (&zeros, "event.data.all(n, true)"),
        (&"1e999".to_owned(), "event.data * event.data > 0"),
        (&"1e-300".to_owned(), "string(event.data) != ''"),
    ] {
        assert_eq!(judge(&thousand_times(test), data), Verdict::Undecided, "{test}");
    }
    assert_eq!(matches("[a-m ][ -~]{2000}[^ -~]", &text), Verdict::Undecided);
    assert_eq!(matches("[a-m ][ -~]{20}[^ -~]", &text), Verdict::Undecided);
}

#[test]
fn a_workspaces_filters_share_one_budget_and_spend_the_same_each_time() {
    let filter = Filter::compile("event.data.matches('[a-m ][ -~]{500}[^ -~]')").unwrap();
    let text = full_text();
    let facts = Facts::new("invoice.paid", text.as_bytes());
    let spent_among = |filters| {
        let mut budget = Budget::share(text.len(), filters);
        assert_eq!(filter.judge(&facts, &mut budget), Verdict::Undecided);
        budget.spent()
    };
    for filters in [10, 50, 200] {
        assert!((12_000_000..12_500_000).contains(&(spent_among(filters) * filters)), "{filters}");
    }
    assert_eq!(spent_among(1), spent_among(10));
}

#[test]
fn the_longest_chains_that_are_accepted_can_be_run() {
    let chains = [
        format!("{}1 == 100", "1+".repeat(99)),
        format!("{}true", "!".repeat(100)),
        format!("{}true", "false?1:".repeat(100)),
        format!("[true].all(t,{}t)", "t||".repeat(336)),
    ];
    for source in chains {
        assert_eq!(judge(&source, "null"), Verdict::Match, "{source}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let nested = |open: &str, close: &str| format!("{}true{}", open.repeat(200), close.repeat(200));
    let many_patterns = ["event.data.matches('[ -~]{2000}')"; 9].join(" || ");
    for (source, cause) in [
        ("event.data.amount >=", "not valid CEL"),
        ("", "not valid CEL"),
        ("12345678901234567890 == = 1", "column 25"),
        (r"event.data.matches('^\w{3,10}$')", "put r before"),
        ("data.amount > 1", "`data` is unknown"),
        ("event.payload.amount > 1", "`event.payload` is unknown"),
        ("event.data.name.shout()", "`shout` is not available"),
        ("event.data.startsWith('a', 'b')", "number of arguments"),
        ("event.data == b'a'", "no bytes"),
        ("1 + 1", "true or false"),
        ("'text'", "true or false"),
        ("[event.data].map(x, x + x).size() > 0", "`map` and `filter`"),
        ("event.data.name.matches(event.data.pattern)", "written out"),
        ("event.data.matches('a(?=b)')", "look-around"),
        ("event.data.matches('(a{999}){999}')", "too large"),
        (r"event.data.matches(r'(?i)\p{Any}')", "too large"),
        (r"event.data.matches(r'(?i)[a-\x{10FFFF}]')", "too large"),
        (&format!("event.data.matches(r'{}')", r"\pL".repeat(300)), "too large"),
        (&many_patterns, "too large"),
        (&nested("(", ")"), "too complex"),
        (&nested("!", ""), "too complex"),
        (&nested("", "?1:1"), "too complex"),
        (&format!("event{} == 1", ".data".repeat(200)), "too complex"),
        (&format!("{}1 == 1", "1+".repeat(500)), "too complex"),
    ] {
        assert!(refusal(source).contains(cause), "{source}: {}", refusal(source));
    }
}
