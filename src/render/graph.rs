//! The steps of a plan as a graph. An arrow leads from a step to one that waits for it.

use super::{ids, put, same_changes, sign};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::plan::{Step, Verb};

/// The name and the fill of each kind of node.
const KINDS: [(&str, &str); 6] = [
    ("create", "#d4f4dd"),
    ("update", "#fff3c4"),
    ("move", "#d6ecff"),
    ("remove", "#ffd9d6"),
    ("failing", "#ff8a80"),
    ("same", "#eeeeee"),
];

struct Node<'a> {
    lines: Vec<String>,
    kind: (&'static str, &'static str),
    waits_for: &'a [usize],
}

fn node(step: &Step) -> Node<'_> {
    let kind = match step.verb {
        _ if step.error.is_some() => 4,
        _ if !step.is_change() => 5,
        Verb::Create => 0,
        Verb::Update => 1,
        Verb::Move => 2,
        Verb::Remove => 3,
    };
    let title = format!(
        "{} {}",
        if step.is_change() {
            sign(step.verb).0
        } else {
            '='
        },
        step.menu.path
    );
    let failure = step
        .error
        .as_ref()
        .map_or_else(String::new, |error| format!("would fail: {}", error.code));
    let lines = [&title, &step.view.label, &failure]
        .into_iter()
        .filter(|line| !line.is_empty());
    Node {
        lines: lines.map(|line| Printable(line).to_string()).collect(),
        kind: KINDS[kind],
        waits_for: &step.depends_on,
    }
}

/// Routers with the same steps share a cluster. Those with none get one node that says why.
fn clusters(reports: &[Report]) -> Vec<(String, Vec<Node<'_>>)> {
    let with_steps = same_changes(reports).into_iter();
    let with_steps = with_steps.map(|group| {
        (
            ids(&group, 4),
            group[0].plan.steps.iter().map(node).collect(),
        )
    });
    let without = super::grouped(
        reports.iter().filter(|report| report.plan.steps.is_empty()),
        |it| super::outcome(it),
    );
    let without = without.into_iter().map(|(outcome, group)| {
        let kind = KINDS[if group[0].is_success() { 5 } else { 4 }];
        (
            ids(&group, 4),
            vec![Node {
                lines: vec![outcome],
                kind,
                waits_for: &[],
            }],
        )
    });
    with_steps.chain(without).collect()
}

pub fn dot(reports: &[Report]) -> String {
    let escaped = |text: &String| {
        text.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let out = &mut String::from(
        "digraph plan {\n  rankdir=LR\n  node [shape=box, style=\"rounded,filled\"]\n",
    );
    for (cluster, (title, nodes)) in clusters(reports).iter().enumerate() {
        put!(
            out,
            "  subgraph cluster_{cluster} {{\n    label=\"{}\"",
            escaped(title)
        );
        for (at, node) in nodes.iter().enumerate() {
            let label = node
                .lines
                .iter()
                .map(escaped)
                .collect::<Vec<_>>()
                .join("\\n");
            put!(
                out,
                "    r{cluster}s{at} [label=\"{label}\", fillcolor=\"{}\"]",
                node.kind.1
            );
            node.waits_for
                .iter()
                .for_each(|first| put!(out, "    r{cluster}s{first} -> r{cluster}s{at}"));
        }
        put!(out, "  }}");
    }
    put!(out, "}}");
    std::mem::take(out)
}

pub fn mermaid(reports: &[Report]) -> String {
    // A label is read as Markdown and HTML, with icons and formulas, so only what is harmless in all of them stays.
    let escaped = |text: &String| -> String {
        let is_plain =
            |at, c: char| c.is_alphanumeric() || " /.,=".contains(c) || c == '-' && at > 0;
        text.char_indices()
            .map(|(at, c)| {
                if is_plain(at, c) {
                    c.into()
                } else {
                    format!("#{};", u32::from(c))
                }
            })
            .collect()
    };
    let out = &mut String::from("flowchart LR\n");
    for (cluster, (title, nodes)) in clusters(reports).iter().enumerate() {
        put!(out, "  subgraph r{cluster}[\"{}\"]", escaped(title));
        for (at, node) in nodes.iter().enumerate() {
            let label = node
                .lines
                .iter()
                .map(escaped)
                .collect::<Vec<_>>()
                .join("<br/>");
            put!(out, "    r{cluster}s{at}[\"{label}\"]:::{}", node.kind.0);
            node.waits_for
                .iter()
                .for_each(|first| put!(out, "    r{cluster}s{first} --> r{cluster}s{at}"));
        }
        put!(out, "  end");
    }
    KINDS
        .iter()
        .for_each(|(kind, fill)| put!(out, "  classDef {kind} fill:{fill},color:#000"));
    std::mem::take(out)
}
