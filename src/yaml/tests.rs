use super::*;

fn tree(text: &str) -> Node {
    parse_one(&source("a.yaml", text)).unwrap().unwrap()
}

fn problem(text: &str) -> String {
    let Err(error) = parse_one(&source("a.yaml", text)) else {
        panic!("{text} was accepted")
    };
    format!("{}: {}", error.place.as_ref().unwrap(), error.message)
}

#[test]
fn scalars_are_the_text_that_was_typed() {
    let long = "1234567890".repeat(5);
    for typed in [
        "0x8000",
        "010",
        "1.10",
        "1e3",
        "no",
        "True",
        "22:22",
        &long,
        "!LAN",
        "!10.0.0.0/8",
        "!a%41",
        "!::1",
    ] {
        assert_eq!(
            tree(&format!("a: {typed}\nb: 1"))
                .get("a")
                .unwrap()
                .as_str(),
            Some(typed)
        );
    }
    assert_eq!(
        tree("{a: !LAN, b: 1}").get("a").unwrap().as_str(),
        Some("!LAN")
    );
}

#[test]
fn bare_null_and_empty_stay_apart() {
    let node = tree("a:\nb: null\nc: ''\nd: []\ne: 'null'");
    let kinds: Vec<_> = node
        .as_map()
        .unwrap()
        .iter()
        .map(|entry| entry.node.kind())
        .collect();
    assert_eq!(
        kinds,
        [
            "nothing",
            "`null`",
            "a single value",
            "a list",
            "a single value"
        ]
    );
}

#[test]
fn every_style_of_scalar_has_its_place() {
    let text = "é: plain\r\nb: \"x\\\"y\" # c\nc: |\n  one\n  two\nd: 'it''s'\ne: long\n  line\nf: !LAN\ng: 'q'\n";
    let node = tree(&format!("\u{feff}{text}"));
    let spans: Vec<_> = node
        .as_map()
        .unwrap()
        .iter()
        .map(|entry| &text[entry.node.place.bytes()])
        .collect();
    assert_eq!(
        spans,
        [
            "plain",
            "\"x\\\"y\"",
            "|\n  one\n  two",
            "'it''s'",
            "long\n  line",
            "!LAN",
            "q"
        ]
    );
    assert_eq!(node.get("f").unwrap().place.to_string(), "a.yaml:9:4");
}

#[test]
fn merge_keys_yield_to_the_mapping_itself() {
    let node = tree("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}");
    let value = |key| node.get("c").unwrap().get(key).unwrap().as_str().unwrap();
    assert_eq!([value("x"), value("y"), value("z")], ["3", "1", "2"]);
}

#[test]
fn empty_documents_are_dropped() {
    for (text, count) in [
        ("", 0),
        ("# note\n", 0),
        ("---\n", 0),
        ("---\na: 1\n---\n---\nb: 2\n", 2),
    ] {
        let parsed = parse(&source("a.yaml", text));
        assert_eq!(
            (parsed.documents.len(), parsed.problems.len()),
            (count, 0),
            "{text}"
        );
    }
}

#[test]
fn json_is_read_even_when_indented_with_tabs() {
    let node = tree("{\n\t\"a\\/b\":[1.10,\"\\u00e9\"]\n}");
    let items: Vec<_> = node
        .get("a/b")
        .unwrap()
        .one_or_many()
        .iter()
        .filter_map(Node::as_str)
        .collect();
    assert_eq!(items, ["1.10", "é"]);
}

#[test]
fn json_may_escape_an_emoji_in_two_halves() {
    let node = tree(r#"["\u00e9\ud83d\ude00\uD83D\uDE00", "\\ud83d\\ude00"]"#);
    let items: Vec<_> = node.one_or_many().iter().filter_map(Node::as_str).collect();
    assert_eq!(items, ["é😀😀", r"\ud83d\ude00"]);
    assert_eq!(tree(r"'\ud83d\ude00'").as_str(), Some(r"\ud83d\ude00"));
}

#[test]
fn mistakes_are_named() {
    let mistakes = [
        "a:\n\tb: 1",
        "a: 1\n\tb: 1",
        "```yaml\na: 1\n```",
        "a:\u{a0}1\nb: 1",
        "é: !80,443",
        "a: [!LAN]",
        "a: !my list",
        "a: ! LAN",
        "a: !!LAN",
        "a: !!binary xO7s",
        "a: !!int hunter2",
        "a: *1",
        "a: 2001:db8::",
        "a: {b: ${{ c }}}",
        "a: {{ c }}",
        "a: \"C:\\dir\"",
        "a: 1\nb: \u{1b}",
        "a: 1\nb: 2\na: 3",
        "a: 1\n---\nb: 2",
        "a: {<<: 1}",
        "a: [1\nb: 2",
        "// note\n{\n  \"a\": 1\n}",
    ];
    insta::assert_snapshot!(mistakes.map(problem).join("\n"));
}

#[test]
fn expansion_and_nesting_are_limited() {
    let wide = format!("a: &a [{}]\nb: [{}]", "x,".repeat(2000), "*a,".repeat(2000));
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a,".repeat(2000));
    for text in [
        wide,
        long,
        "[".repeat(100) + &"]".repeat(100),
        "[".repeat(200_000),
        "a: &a [*a]".into(),
    ] {
        assert_eq!(
            parse(&source("a.yaml", text)).problems[0].code,
            Code::LimitExceeded
        );
    }
}

#[test]
fn deep_nesting_is_refused_before_the_loader_reads_on() {
    // The loader would take hours over these, or more memory than there is.
    for (head, opening) in [
        ("", "["),
        ("a: !LAN\nb: ", "{c: "),
        ("a: ", "[\"]\", "),
        ("", "- "),
        ("", "? "),
    ] {
        let parsed = parse(&source(
            "a.yaml",
            format!("{head}{}", opening.repeat(2_000_000)),
        ));
        assert_eq!(
            parsed.problems[0].message, "the file is nested more than 64 levels deep",
            "{opening}"
        );
    }
}
