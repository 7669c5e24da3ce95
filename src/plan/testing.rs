//! Plans without a router, for the planner's own tests.
//!
//! A *seed* is YAML that maps menus to their live rows. Rows get the ids `*10`, `*11` and so on, in
//! the order of the seed. A menu that it leaves out is as on a blank router with `ether1` to `ether5`.

use std::sync::Arc;

use super::{Goal, Options, Plan, Snapshot, Step, Verb, plan_offline};
use crate::catalog::{self, INTERFACES, Kind, Version};
use crate::desired::{Files, Subject};
use crate::model::{Fields, Id, Model, Op};
use crate::yaml::{self, Node};

/// A router that holds the seed's rows. Nothing is checked.
pub fn model(seed: &str) -> Model {
    let mut model = Model::new(Version::CATALOG);
    model.insert_blank(catalog::menu(INTERFACES).unwrap());
    for port in 1..=5 {
        let name = format!("ether{port}");
        let fields = Fields::from([("default-name", name.as_str()), ("name", name.as_str())]);
        put(&mut model, "/interface/ethernet", fields, Id(port + 1));
    }
    let document = yaml::parse_one(&yaml::source("seed", seed)).unwrap();
    let mut ids = (0x10..).map(Id);
    for entry in document
        .iter()
        .flat_map(|document| document.as_map().unwrap())
    {
        for row in entry.node.one_or_many() {
            put(&mut model, &entry.key, fields_of(row), ids.next().unwrap());
        }
    }
    model
}

fn fields_of(row: &Node) -> Fields {
    let mut fields = Fields::default();
    for entry in row.as_map().unwrap() {
        let items: Vec<&str> = entry
            .node
            .one_or_many()
            .iter()
            .filter_map(Node::as_str)
            .collect();
        fields.set(entry.key.clone(), items.join(","));
    }
    fields
}

fn put(model: &mut Model, path: &str, fields: Fields, id: Id) {
    let menu = catalog::menu(path).unwrap();
    if !model.knows(path) {
        model.insert_blank(menu);
    }
    let op = if menu.kind == Kind::Settings {
        Op::Set {
            id: Id::NONE,
            fields,
            unset: Vec::new(),
        }
    } else {
        Op::Add {
            fields,
            before: None,
        }
    };
    let prepared = model.prepare(model.table(path).unwrap(), &op, id);
    model.commit(&prepared);
}

pub fn snapshot(model: Model) -> Snapshot {
    Snapshot::of_export(model, Vec::new())
}

/// A state file as a goal.
pub fn state(yaml: &str) -> Goal {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.yaml");
    std::fs::write(&path, yaml).unwrap();
    let files = Files::load(&[path], &[], &[]).unwrap();
    let resolved = files.resolve(&Subject::default(), &|_| None);
    assert!(resolved.problems.is_empty(), "{:?}", resolved.problems);
    Goal::State(Arc::new(resolved.desired))
}

/// The plan that takes the router of `seed` to the state `yaml`.
pub fn plan(seed: &str, yaml: &str) -> Plan {
    plan_offline(&state(yaml), snapshot(model(seed)), &Options::default())
}

/// A line for each step, such as `~ lan mtu=1400` or `+ input: ssh (before `input: drop`)`, and
/// then the code of each error.
pub fn lines(plan: &Plan) -> Vec<String> {
    let errors = plan.errors().map(|error| error.code.to_string());
    plan.steps
        .iter()
        .filter(|step| step.error.is_none())
        .map(line)
        .chain(errors)
        .collect()
}

pub fn line(step: &Step) -> String {
    let sign = match step.verb {
        Verb::Create => '+',
        Verb::Update => '~',
        Verb::Move => '>',
        Verb::Remove => '-',
    };
    let mut line = format!("{sign} {}", step.view.label);
    if step.verb == Verb::Update {
        for field in &step.view.diff {
            match &field.after {
                Some(text) => line += &format!(" {}={text}", field.property),
                None => line += &format!(" !{}", field.property),
            }
        }
    }
    if let Some(note) = &step.view.note {
        line += &format!(" ({note})");
    }
    line
}
