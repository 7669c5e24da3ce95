//! Graphs. In that of a plan, an arrow leads from a step to one that waits for it. In that of an audit, it leads from
//! an interface to what its hosts reach.

use indexmap::{IndexMap, IndexSet};

use super::audit::{self, Audited};
use super::{ids, put, same_changes, sign};
use crate::apply::Report;
use crate::base::text::Printable;
use crate::plan::{Step, Verb};

/// A kind of node, and its colour.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    fill: &'static str,
}

const CREATE: Kind = Kind {
    name: "create",
    fill: "#d4f4dd",
};
const UPDATE: Kind = Kind {
    name: "update",
    fill: "#fff3c4",
};
const MOVE: Kind = Kind {
    name: "move",
    fill: "#d6ecff",
};
const REMOVE: Kind = Kind {
    name: "remove",
    fill: "#ffd9d6",
};
const FAILING: Kind = Kind {
    name: "failing",
    fill: "#ff8a80",
};
const SAME: Kind = Kind {
    name: "same",
    fill: "#eeeeee",
};

struct Node<'a> {
    lines: Vec<String>,
    kind: Kind,
    waits_for: &'a [usize],
}

fn node(step: &Step) -> Node<'_> {
    let kind = match step.verb {
        _ if step.error.is_some() => FAILING,
        _ if !step.is_change() => SAME,
        Verb::Create => CREATE,
        Verb::Update => UPDATE,
        Verb::Move => MOVE,
        Verb::Remove => REMOVE,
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
        kind,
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
        let kind = if group[0].is_success() { SAME } else { FAILING };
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

fn dot_escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

/// A label is read as Markdown and HTML, with icons and formulas, so only what is harmless in all of them stays.
fn mermaid_escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (offset, c) in text.char_indices() {
        // A leading hyphen would begin a list.
        if c.is_alphanumeric() || " /.,=".contains(c) || (c == '-' && offset > 0) {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}

pub fn dot(reports: &[Report]) -> String {
    let out = &mut String::from(
        "digraph plan {\n  rankdir=LR\n  node [shape=box, style=\"rounded,filled\"]\n",
    );
    for (cluster, (title, nodes)) in clusters(reports).iter().enumerate() {
        put!(
            out,
            "  subgraph cluster_{cluster} {{\n    label=\"{}\"",
            dot_escaped(title)
        );
        for (index, node) in nodes.iter().enumerate() {
            let label = node
                .lines
                .iter()
                .map(|line| dot_escaped(line))
                .collect::<Vec<_>>()
                .join("\\n");
            put!(
                out,
                "    r{cluster}s{index} [label=\"{label}\", fillcolor=\"{}\"]",
                node.kind.fill
            );
            for first in node.waits_for {
                put!(out, "    r{cluster}s{first} -> r{cluster}s{index}");
            }
        }
        put!(out, "  }}");
    }
    put!(out, "}}");
    std::mem::take(out)
}

pub fn mermaid(reports: &[Report]) -> String {
    let out = &mut String::from("flowchart LR\n");
    for (cluster, (title, nodes)) in clusters(reports).iter().enumerate() {
        put!(out, "  subgraph r{cluster}[\"{}\"]", mermaid_escaped(title));
        for (index, node) in nodes.iter().enumerate() {
            let label = node
                .lines
                .iter()
                .map(|line| mermaid_escaped(line))
                .collect::<Vec<_>>()
                .join("<br/>");
            put!(
                out,
                "    r{cluster}s{index}[\"{label}\"]:::{}",
                node.kind.name
            );
            for first in node.waits_for {
                put!(out, "    r{cluster}s{first} --> r{cluster}s{index}");
            }
        }
        put!(out, "  end");
    }
    for Kind { name, fill } in [CREATE, UPDATE, MOVE, REMOVE, FAILING, SAME] {
        put!(out, "  classDef {name} fill:{fill},color:#000");
    }
    std::mem::take(out)
}

/// Who reaches what through one group of routers.
struct Reach {
    title: String,
    nodes: IndexSet<String>,
    /// By the numbers of their nodes, and whether they are sure. The value is the label.
    arrows: IndexMap<(usize, usize, bool), Vec<String>>,
}

fn reaches(routers: &[Audited]) -> Vec<Reach> {
    let mut all = Vec::new();
    for (title, audited) in audit::alike(routers, false) {
        let mut nodes = IndexSet::new();
        let mut arrows: IndexMap<_, Vec<String>> = IndexMap::new();
        let mut node = |name: &str| nodes.insert_full(Printable(name).to_string()).0;
        for interface in &audited.interfaces {
            node(interface);
        }
        for line in &audited.reach {
            let mut label = line.services_in_words();
            if !line.detail.is_empty() && line.certain {
                label += &format!(" ({})", Printable(&line.detail));
            }
            for from in &line.from_interfaces {
                for to in line.to_interfaces.iter().filter(|to| *to != from) {
                    let arrow = arrows.entry((node(from), node(to), line.certain));
                    arrow.or_default().push(label.clone());
                }
            }
        }
        all.push(Reach {
            title,
            nodes,
            arrows,
        });
    }
    all
}

/// An arrow that depends on something unknown is dashed.
pub fn reach_dot(routers: &[Audited]) -> String {
    let out =
        &mut String::from("digraph audit {\n  rankdir=LR\n  node [shape=box, style=rounded]\n");
    for (cluster, reach) in reaches(routers).iter().enumerate() {
        put!(
            out,
            "  subgraph cluster_{cluster} {{\n    label=\"{}\"",
            dot_escaped(&reach.title)
        );
        for (index, name) in reach.nodes.iter().enumerate() {
            put!(
                out,
                "    r{cluster}n{index} [label=\"{}\"]",
                dot_escaped(name)
            );
        }
        for ((from, to, is_certain), labels) in &reach.arrows {
            let labels: Vec<String> = labels.iter().map(|it| dot_escaped(it)).collect();
            let style = if *is_certain { "solid" } else { "dashed" };
            put!(
                out,
                "    r{cluster}n{from} -> r{cluster}n{to} [label=\"{}\", style={style}]",
                labels.join("\\n")
            );
        }
        put!(out, "  }}");
    }
    put!(out, "}}");
    std::mem::take(out)
}

pub fn reach_mermaid(routers: &[Audited]) -> String {
    let out = &mut String::from("flowchart LR\n");
    for (cluster, reach) in reaches(routers).iter().enumerate() {
        put!(
            out,
            "  subgraph r{cluster}[\"{}\"]",
            mermaid_escaped(&reach.title)
        );
        for (index, name) in reach.nodes.iter().enumerate() {
            put!(out, "    r{cluster}n{index}[\"{}\"]", mermaid_escaped(name));
        }
        for ((from, to, is_certain), labels) in &reach.arrows {
            let labels: Vec<String> = labels.iter().map(|it| mermaid_escaped(it)).collect();
            let arrow = if *is_certain { "-->" } else { "-.->" };
            let label = labels.join("<br/>");
            put!(
                out,
                "    r{cluster}n{from} {arrow}|\"{label}\"| r{cluster}n{to}"
            );
        }
        put!(out, "  end");
    }
    std::mem::take(out)
}
