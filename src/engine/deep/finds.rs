//! `find where`, with which the guard's script picks its rows. These checks only look.

use std::collections::BTreeSet;

use super::bench::{
    Bench, Failure, LEASES, LIST, LIST6, NAME, RULES, Seen, ensure, expiring, mark, same,
};
use crate::model::Id;
use crate::plan::SCHEDULER;
use crate::router::Query;
use crate::rsc::quote;

/// `None` if the script printed anything but ids.
async fn find(bench: &Bench, menu: &str, conditions: &str) -> Seen<Option<BTreeSet<Id>>> {
    let source = format!(":foreach row in=[{menu}/find where {conditions}] do={{ :put $row }}");
    Ok(bench
        .script(&source)
        .await?
        .iter()
        .map(|line| Id::parse(line.as_bytes()))
        .collect())
}

pub async fn is_narrow(bench: &Bench) -> Seen {
    let rule = bench.add(RULES, &[("comment", "one")]).await?;
    bench.add(RULES, &[("comment", "two")]).await?;
    let entry = bench.add(LIST, &[("address", "192.0.2.1")]).await?;
    let cases: [(_, _, &[Id]); 5] = [
        (
            RULES,
            format!("chain=\"{NAME}\" and comment=\"one\""),
            &[rule],
        ),
        (
            RULES,
            format!("chain=\"{NAME}-none\" and comment=\"one\""),
            &[],
        ),
        (LIST, format!("list=\"{NAME}\""), &[entry]),
        (LIST, format!("list=\"{NAME}-none\" and dynamic!=yes"), &[]),
        (SCHEDULER, format!("name=\"{NAME}\""), &[]),
    ];
    for (menu, conditions, expected) in cases {
        same(
            &conditions,
            find(bench, menu, &conditions).await?,
            Some(expected.iter().copied().collect()),
        )?;
    }
    Ok(String::new())
}

/// The fields of a rule that are each looked for by their value.
const NARROW_RULE: [(&str, &str); 10] = [
    ("comment", "a \"$b\" [c] ö"),
    ("action", "drop"),
    ("protocol", "tcp"),
    ("dst-port", "80"),
    ("src-port", "1024"),
    ("src-address", "192.0.2.0/24"),
    ("dst-address", "192.0.2.10-192.0.2.20"),
    ("src-address-list", "!test-mikromcp"),
    ("src-mac-address", "00:00:5E:00:53:01"),
    ("in-interface-list", "all"),
];

/// A menu, a form as it is reported, the condition that is sent, and the rows that it must find.
type Case = (&'static str, String, String, Vec<Id>);

/// The conditions that hold no value read from the router.
fn literal_cases([rule, bare, whole]: [Id; 3], [host, network]: [Id; 2]) -> [Case; 14] {
    let other_comment = format!("comment!={}", quote(NARROW_RULE[0].1.as_bytes()));
    let literal = [
        (RULES, "dscp=46", vec![rule]),
        (RULES, "!connection-state", vec![bare, whole]),
        (RULES, "log=yes", vec![rule]),
        (RULES, "log!=yes", vec![bare, whole]),
        (RULES, "fragment=yes", vec![rule]),
        (RULES, "fragment!=yes", vec![bare, whole]),
        (RULES, "!comment", vec![bare, whole]),
        (RULES, "!protocol", vec![bare, whole]),
        (RULES, "!src-address", vec![bare, whole]),
        (RULES, "!in-interface-list", vec![bare, whole]),
        (RULES, "action!=\"drop\"", vec![bare, whole]),
        (RULES, &other_comment, vec![bare, whole]),
        (
            RULES,
            "disabled=yes and dynamic!=yes",
            vec![rule, bare, whole],
        ),
        (LIST, "dynamic!=yes", vec![host, network]),
    ];
    literal.map(|(menu, form, ids)| (menu, form.to_owned(), form.to_owned(), ids))
}

/// What the guard uses besides conditions on our rows, and whether each works.
async fn other_forms(bench: &Bench, rule: Id) -> Result<Vec<(String, bool)>, Failure> {
    let mut results = Vec::new();
    // A list is read with `get`, whatever its separator. So is each field before an update is taken back.
    for (field, expected) in [
        ("connection-state", "established,related"),
        ("src-address", "192.0.2.0/24"),
    ] {
        let printed = bench
            .script(&format!(":put [:tostr [{RULES}/get {rule} {field}]]"))
            .await?;
        let holds = printed.concat().replace(';', ",") == expected;
        results.push((format!("get {field}"), holds));
    }
    let gathered =
        format!(":local rows [:toarray \"\"]; :set rows ($rows , {rule}); :put [:len $rows]");
    let holds = bench.script(&gathered).await? == ["1"];
    results.push(("($rows , $row)".to_owned(), holds));
    let ports = bench
        .client
        .read(&Query::all("/interface/ethernet"))
        .await?;
    if let Some(port) = ports
        .iter()
        .flatten()
        .find(|port| port.fields.has("default-name"))
    {
        let condition = format!(
            "default-name={}",
            quote(port.fields.str("default-name").as_bytes())
        );
        let found = find(bench, "/interface/ethernet", &condition).await?;
        results.push(("default-name".to_owned(), found == Some([port.id].into())));
    }
    Ok(results)
}

pub async fn forms(bench: &Bench) -> Seen {
    let flags = [
        ("log", "yes"),
        ("fragment", "yes"),
        ("dscp", "46"),
        ("connection-state", "established,related"),
    ];
    let rule = bench
        .add(RULES, &[&NARROW_RULE[..], &flags].concat())
        .await?;
    let bare = bench.add(RULES, &[]).await?;
    let whole = bench.add(RULES, &[("fragment", "no")]).await?;
    let host = bench.add(LIST, &[("address", "192.0.2.1")]).await?;
    let network = bench.add(LIST, &[("address", "198.51.100.0/24")]).await?;
    bench.add(LIST, &expiring("203.0.113.1", "5m")).await?;
    let prefix = bench.add(LIST6, &[("address", "2001:db8::/64")]).await?;
    let lease = bench
        .add(
            LEASES,
            &[
                ("address", "192.0.2.1"),
                ("mac-address", "00:00:5E:00:53:01"),
            ],
        )
        .await?;

    // A value is compared as the router spells it.
    let mut cases: Vec<Case> = Vec::new();
    let others = [
        (LIST, host, "address"),
        (LIST, network, "address"),
        (LIST6, prefix, "address"),
    ];
    let leased = ["address", "mac-address"].map(|field| (LEASES, lease, field));
    for (menu, id, field) in NARROW_RULE
        .map(|(field, _)| (RULES, rule, field))
        .into_iter()
        .chain(others)
        .chain(leased)
    {
        let value = quote(bench.row(menu, id).await?.str(field).as_bytes());
        cases.push((
            menu,
            format!("{field}=\"..\""),
            format!("{field}={value}"),
            vec![id],
        ));
    }
    cases.extend(literal_cases([rule, bare, whole], [host, network]));

    let (mut wrong, mut count) = (Vec::new(), cases.len());
    for (menu, form, condition, expected) in cases {
        let scoped = format!("{}=\"{NAME}\" and {condition}", mark(menu)?);
        if find(bench, menu, &scoped).await? != Some(expected.into_iter().collect()) {
            wrong.push(format!("{menu} {form}"));
        }
    }
    for (form, holds) in other_forms(bench, rule).await? {
        count += 1;
        if !holds {
            wrong.push(form);
        }
    }
    ensure(wrong.is_empty(), wrong.join(", ")).map(|_| format!("{count} forms"))
}
