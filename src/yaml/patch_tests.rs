//! Edits in place, in each style that a file can have.

use super::{Item, Outline, Part, Patch};

fn row(name: &str) -> Item {
    Item::Map(vec![("name".into(), name.into())])
}

/// `edit` gets the first document. The same edit must work with CRLF.
fn patched(text: &str, edit: impl for<'o> Fn(&mut Patch<'o>, &'o Part)) -> String {
    let run = |text: &str| {
        let outline = Outline::parse(text).unwrap();
        let mut patch = Patch::new(&outline, text.starts_with("{\""));
        edit(&mut patch, &outline.documents[0]);
        patch.finish().unwrap()
    };
    let new = run(text);
    if text.contains('\n') {
        assert_eq!(run(&text.replace('\n', "\r\n")), new.replace('\n', "\r\n"));
    }
    new
}

#[test]
fn a_value_is_replaced_and_its_comments_stay() {
    let ports = Item::List(vec!["22".into(), "443".into()]);
    let cases: [(&str, Item, &str); 13] = [
        ("a: 1   # é\nb: 2\n", "x".into(), "a: x   # é\nb: 2\n"),
        ("a: 'old'\n", "new".into(), "a: 'new'\n"),
        (
            "a: !LAN # not\nb: 2\n",
            "!WAN".into(),
            "a: \"!WAN\" # not\nb: 2\n",
        ),
        ("{b: &b 1, a: *b}\n", Item::Null, "{b: &b 1, a: null}\n"),
        (
            "a: 1 # why\nb: 2\n",
            "x\ny".into(),
            "# why\na: |-\n  x\n  y\nb: 2\n",
        ),
        (
            "a: | # why\n    x\n    y\n\nb: 2\n",
            "x\nz\n".into(),
            "# why\na: |\n    x\n    z\n\nb: 2\n",
        ),
        ("a: |+\n  x\n\nb: 2\n", "y".into(), "a: y\nb: 2\n"),
        ("a: x\n\nb: 2\n", "y\n\n".into(), "a: \"y\\n\\n\"\n\nb: 2\n"),
        (
            "a:\n  - 22 # ssh\n  - 80 # web\n",
            ports.clone(),
            "a:\n  - 22 # ssh\n  - 443\n  # web\n",
        ),
        ("a: [22, 80]\n", ports, "a: [22, 443]\n"),
        ("a:\n  - 22 # ssh\n  - 80\n", "23".into(), "# ssh\na: 23\n"),
        ("b: 1", "x".into(), "b: 1\n\na: x\n"),
        ("{\"b\": 1}", "x".into(), "{\"b\": 1, \"a\": \"x\"}"),
    ];
    for (old, item, new) in cases {
        assert_eq!(
            patched(old, |patch, map| patch.set(map, "a", item.clone())),
            new
        );
    }
}

#[test]
fn an_item_is_removed_and_its_comments_stay() {
    let cases: [(&str, &[usize], &str); 9] = [
        (
            "a:\n  # one\n  - x: 1 # two\n    y: 2\n  - z\n",
            &[0],
            "a:\n  # one\n  # two\n\n  - z\n",
        ),
        ("a: # none\n- x\nb: 1\n", &[0], "a: [] # none\nb: 1\n"),
        ("a: [x, y, z]\n", &[0], "a: [y, z]\n"),
        ("a: [x, y, z]\n", &[1, 2], "a: [x]\n"),
        ("a: [x, y]\n", &[0, 1], "a: []\n"),
        ("a: [\n  x,\n  y\n]\n", &[1], "a: [\n  x\n]\n"),
        (
            "a: [\n  x, # one\n  y,\n]\n",
            &[0],
            "a: [\n  # one\n  y,\n]\n",
        ),
        ("a: [x, # one\n  y]\n", &[0], "a: [ # one\n  y]\n"),
        ("a: [{x: 1, # one\n  y: 2}, z]\n", &[0], "a: [ # one\n z]\n"),
    ];
    for (old, positions, new) in cases {
        let text = patched(old, |patch, map| {
            for position in positions {
                patch.remove(map.get("a").unwrap(), *position);
            }
        });
        assert_eq!(text, new);
    }
}

#[test]
fn an_item_is_added_in_the_style_of_its_list() {
    let cases = [
        (
            "a:\n- x\n# two\n- y\n",
            1,
            "a:\n- x\n- {name: n}\n# two\n- y\n",
        ),
        (
            "a:\n    # one\n    - x\n",
            0,
            "a:\n    - {name: n}\n    # one\n    - x\n",
        ),
        (
            "a: [] # none\n---\nb: 1\n",
            0,
            "a: # none\n  - {name: n}\n---\nb: 1\n",
        ),
        ("a: [x]\n", 0, "a: [{name: n}, x]\n"),
        (
            "a: [\n  x # one\n]\n",
            1,
            "a: [\n  x, # one\n  {name: n}\n]\n",
        ),
        ("{a: []}\n", 0, "{a: [{name: n}]}\n"),
        ("{\"a\": [1]}", 1, "{\"a\": [1, {\"name\": \"n\"}]}"),
    ];
    for (old, position, new) in cases {
        let text = patched(old, |patch, map| {
            patch.insert(map.get("a").unwrap(), position, row("n"));
        });
        assert_eq!(text, new);
    }
}

#[test]
fn an_item_moves_with_its_comments() {
    let text = patched(
        "a:\n  - x\n  # why\n  - y: 1 # how\n    # z: 2",
        |patch, map| {
            patch.move_item(map.get("a").unwrap(), 1, 0);
        },
    );
    assert_eq!(text, "a:\n  # why\n  - y: 1 # how\n    # z: 2\n  - x\n");
}

#[test]
fn what_goes_behind_one_line_goes_from_the_inside_out() {
    let text = patched("a:\n  - x: 1", |patch, map| {
        let list = map.get("a").unwrap();
        patch.append_document("c: 3\n");
        patch.set(map, "b", "2".into());
        patch.insert(list, 1, row("n"));
        patch.set(&list.members[0].value, "y", "2".into());
    });
    assert_eq!(
        text,
        "a:\n  - x: 1\n    y: 2\n  - {name: n}\n\nb: 2\n---\nc: 3\n"
    );
}
