//! One packet and its reply, stage by stage.

use super::{BOLD, DIM, GREEN, RED, YELLOW, put};
use crate::base::text::Printable;
use crate::base::words::first_of;
use crate::flow::{Match, ReplyTrace, Trace, Verdict};

fn stage(out: &mut String, name: &str, what: &str) {
    put!(out, "  {DIM}{name:12}{DIM:#} {}", Printable(what));
}

fn rules<'m>(out: &mut String, matches: impl IntoIterator<Item = &'m Match>) {
    for found in matches {
        let position = found.rule.rsplit('/').next().unwrap_or_default();
        let doubt = if found.certain { "" } else { ", perhaps" };
        stage(
            out,
            found.stage,
            &format!("{position} `{}`: {}{doubt}", found.label, found.action),
        );
    }
}

fn depends_on(names: &[String]) -> String {
    format!("it depends on {}", first_of(names.iter(), names.len(), 4))
}

/// The end of a packet's way, as a word and a clause.
fn outcome(trace: &Trace) -> (&'static str, String) {
    let headers = trace
        .packet
        .filter(|headers| *headers != trace.probe.headers());
    let translated = headers
        .map(|headers| format!(" as {headers}"))
        .unwrap_or_default();
    match trace.verdict {
        Verdict::Delivered => {
            let service = match &trace.service {
                Some(service) if service.answers => format!(", where `{}` listens", service.name),
                Some(service) => format!(", where `{}` turns that source away", service.name),
                None => String::new(),
            };
            ("Delivered", format!(" to the router{translated}{service}"))
        }
        Verdict::Forwarded if trace.probe.switched => {
            ("Switched", ", unseen by the IP firewall".into())
        }
        Verdict::Forwarded => {
            let exit = trace
                .out_interface
                .as_ref()
                .map(|name| format!(" out of `{name}`"));
            (
                "Forwarded",
                format!("{}{translated}", exit.unwrap_or_default()),
            )
        }
        Verdict::Dropped => (
            "Dropped",
            format!(": {}", trace.cause.as_deref().unwrap_or_default()),
        ),
        Verdict::Unsure => ("Unsure", format!(": {}", depends_on(&trace.depends_on))),
    }
}

fn conclusion(out: &mut String, trace: &Trace) {
    let style = match trace.verdict {
        Verdict::Delivered | Verdict::Forwarded => GREEN,
        Verdict::Dropped => RED,
        Verdict::Unsure => YELLOW,
    };
    let (word, clause) = outcome(trace);
    put!(out, "{style}{word}{style:#}{}.", Printable(&clause));
}

fn reply(out: &mut String, reply: &ReplyTrace) {
    put!(out, "\n{BOLD}Its reply{BOLD:#}");
    rules(out, &reply.matches);
    match reply.returned {
        Some(true) => put!(out, "{GREEN}Returned{GREEN:#}."),
        Some(false) => put!(
            out,
            "{RED}Lost{RED:#}: {}.",
            Printable(reply.cause.as_deref().unwrap_or_default())
        ),
        None => put!(
            out,
            "{YELLOW}Unsure{YELLOW:#}: {}.",
            Printable(&depends_on(&reply.depends_on))
        ),
    }
}

/// Every stage of one packet.
pub fn stages(trace: &Trace) -> String {
    let out = &mut String::new();
    put!(out, "{BOLD}{}{BOLD:#}", Printable(&trace.probe.to_string()));
    stage(out, "link", &trace.path.join(" -> "));
    let (before, after): (Vec<_>, Vec<_>) = trace
        .matches
        .iter()
        .partition(|found| found.stage == "prerouting");
    rules(out, before);
    if let Some(interface) = &trace.out_interface {
        let via = trace
            .next_hop
            .as_ref()
            .map(|gateway| format!(" via {gateway}"));
        stage(
            out,
            "routing",
            &format!("out of {interface}{}", via.unwrap_or_default()),
        );
    } else if trace.verdict == Verdict::Delivered
        || after.iter().any(|found| found.stage == "input")
    {
        stage(out, "routing", "to the router");
    }
    let (late, after): (Vec<_>, Vec<_>) = after
        .into_iter()
        .partition(|found| found.stage == "postrouting");
    rules(out, after);
    let end = match trace.verdict {
        Verdict::Delivered => Some("input"),
        Verdict::Forwarded if !trace.probe.switched => Some("forward"),
        _ => None,
    };
    if let Some(chain) = end
        && trace.decided_by.is_none()
        && trace.depends_on.is_empty()
    {
        stage(out, chain, "no rule stops it");
    }
    rules(out, late);
    conclusion(out, trace);
    if let Some(back) = &trace.reply {
        reply(out, back);
    }
    std::mem::take(out)
}

/// A packet and its outcome on one line.
pub fn line(trace: &Trace) -> String {
    let mut out = format!("{}  ", Printable(&trace.probe.to_string()));
    conclusion(&mut out, trace);
    out
}
