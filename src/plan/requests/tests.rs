//! Requests against a router with a few DNS records.

use super::{Intent, Request};
use crate::error::Code;
use crate::model::Fields;
use crate::plan::testing::{line, model, snapshot};
use crate::plan::{Goal, Options, plan_offline};

const SEED: &str = "
/ip/dns/static:
  - {name: nas.lan, address: 10.0.0.5}
  - {name: web.lan, address: 10.0.0.6}
  - {name: web.lan, address: 10.0.0.7}
";

/// `add NAME ADDRESS`, `set NAME FIELD VALUE` or `remove NAME`.
fn request(text: &str) -> Request {
    let words: Vec<&str> = text.split(' ').collect();
    let intent = match words[..] {
        ["add", name, address] => Intent::Add {
            fields: Fields::from([("name", name), ("address", address)]),
            compared: vec![("address".into(), Some(address.into()))],
            before: None,
            incomplete: None,
        },
        ["set", _, field, value] => Intent::Update(Fields::from([(field, value)])),
        ["remove", _] => Intent::Remove,
        _ => panic!("{text}"),
    };
    Request {
        menu: "/ip/dns/static".into(),
        identity: vec![("name".into(), Some(words[1].into()))],
        intent,
        includes_dynamic: false,
        conflict: Code::DuplicateRow,
        not_found: Code::RowNotFound,
        alternatives: Vec::new(),
        fallback: None,
    }
}

/// For each request its step, its error's code, or `=` if there is nothing to do.
fn outcomes(requests: &str) -> String {
    let goal = Goal::Requests(requests.split("; ").map(request).collect());
    let plan = plan_offline(&goal, snapshot(model(SEED)), &Options::default());
    let outcomes = plan.steps.iter().map(|step| match &step.error {
        Some(error) => error.code.to_string(),
        None if step.writes() => line(step),
        None => "=".to_owned(),
    });
    outcomes.collect::<Vec<_>>().join("; ")
}

#[test]
fn a_request_writes_only_what_is_not_so_already() {
    let cases = [
        ("add new.lan 10.0.0.9", "+ new.lan 10.0.0.9"),
        ("add nas.lan 10.0.0.5", "="),
        ("add nas.lan 10.0.0.9", "DUPLICATE_ROW"),
        ("set nas.lan ttl 5m", "~ nas.lan 10.0.0.5 ttl=5m"),
        ("set nas.lan address 10.0.0.5", "="),
        ("set new.lan ttl 5m", "ROW_NOT_FOUND"),
        ("remove nas.lan", "- nas.lan 10.0.0.5"),
        ("remove new.lan", "="),
    ];
    for (requests, expected) in cases {
        assert_eq!(outcomes(requests), expected, "{requests}");
    }
}

#[test]
fn namesakes_are_ambiguous_unless_an_add_describes_one() {
    let cases = [
        ("remove web.lan", "AMBIGUOUS_MATCH"),
        ("add web.lan 10.0.0.9", "AMBIGUOUS_MATCH"),
        ("add web.lan 10.0.0.7", "="),
    ];
    for (requests, expected) in cases {
        assert_eq!(outcomes(requests), expected, "{requests}");
    }
}

#[test]
fn each_request_sees_the_effect_of_those_before_it() {
    let cases = [
        (
            "add new.lan 10.0.0.9; add new.lan 10.0.0.9",
            "+ new.lan 10.0.0.9; =",
        ),
        (
            "remove nas.lan; add nas.lan 10.0.0.9",
            "- nas.lan 10.0.0.5; + nas.lan 10.0.0.9",
        ),
        (
            "set nas.lan name x.lan; remove nas.lan; remove x.lan",
            "~ nas.lan 10.0.0.5 name=x.lan; =; - x.lan 10.0.0.5",
        ),
        // The row comes back to a name that another has had meanwhile, and is still one row.
        (
            "set nas.lan name x.lan; add nas.lan 10.0.0.9; remove nas.lan; set x.lan name nas.lan; remove nas.lan",
            "~ nas.lan 10.0.0.5 name=x.lan; + nas.lan 10.0.0.9; - nas.lan 10.0.0.9; ~ x.lan 10.0.0.5 name=nas.lan; - nas.lan 10.0.0.5",
        ),
    ];
    for (requests, expected) in cases {
        assert_eq!(outcomes(requests), expected, "{requests}");
    }
}
