//! Reading and writing rows, by request and by script.

use std::collections::BTreeSet;

use futures_util::future::join_all;

use super::bench::{
    Bench, Failure, LIST, NAME, RULES, SECRETS, Seen, catalog_menu, ensure, expiring, ours, same,
};
use crate::catalog::{Kind, Menu};
use crate::lockout::{self, Session};
use crate::model::{Fields, Id, MASK, ReadScope};
use crate::plan::{Need, Snapshot};
use crate::router::{Query, Write, fetch};
use crate::rsc::{LONGEST_SCRIPT, quote};

async fn entries<const COUNT: usize>(bench: &Bench) -> Seen<[Id; COUNT]> {
    let mut ids = [Id::NONE; COUNT];
    for (number, id) in (1..).zip(&mut ids) {
        *id = bench
            .add(LIST, &[("address", &format!("192.0.2.{number}"))])
            .await?;
    }
    Ok(ids)
}

pub async fn own_address(bench: &Bench) -> Seen {
    let (user, service) = (bench.client.user().into(), bench.client.service());
    let session = Session {
        user,
        service,
        host: None,
        port: 0,
        reconnect: None,
    };
    let mut showing = Vec::new();
    for path in lockout::WHEREABOUTS {
        let mut snapshot = Snapshot::live(session.clone());
        let need = Need::Rows(
            Menu::inspected(path, Kind::List).into(),
            ReadScope::everything(),
        );
        fetch::read(&bench.client, &mut snapshot, vec![need]).await?;
        let count = lockout::clients(&snapshot.model, &session).len();
        if count > 0 {
            showing.push(format!("{count} in {path}"));
        }
    }
    ensure(!showing.is_empty(), showing.join(", "))
}

pub async fn inspection(bench: &Bench) -> Seen {
    let client = &bench.client;
    let (commands, arguments) = (
        client.inspect(RULES, None).await?,
        client.inspect(RULES, Some("add")).await?,
    );
    ensure(commands.contains(&"move".into()), "`move` is not listed")?;
    ensure(arguments.contains(&"chain".into()), "`chain` is not listed")?;
    let missing = format!("/ip/{NAME}");
    same(
        "children of a missing menu",
        client.inspect(&missing, None).await?.len(),
        0,
    )?;
    ensure(
        client.read(&Query::all(missing)).await?.is_none(),
        "a missing menu has rows",
    )
    .map(|_| String::new())
}

pub async fn queries(bench: &Bench) -> Seen {
    let [fixed] = entries(bench).await?;
    let covering = bench.add(LIST, &expiring("198.51.100.0/24", "5m")).await?;
    let other = bench.add(LIST, &expiring("203.0.113.1", "5m")).await?;
    let select = async |filter| -> Seen<BTreeSet<Id>> {
        let rows = bench
            .client
            .read(&Query {
                menu: LIST.into(),
                fields: vec!["list".into()],
                filter,
            })
            .await?;
        Ok(rows.into_iter().flatten().map(|row| row.id).collect())
    };
    let menu = catalog_menu(LIST)?;
    let all = ReadScope::only("list", [NAME.into(), format!("{NAME}-none").into()]);
    let fixed_only = ReadScope {
        all_dynamic: false,
        ..all.clone()
    };
    let around = ReadScope {
        covering: ["198.51.100.7".parse().unwrap()].into(),
        ..fixed_only.clone()
    };
    same(
        "either list",
        select(all.filter(menu)).await?,
        [fixed, covering, other].into(),
    )?;
    same(
        "not dynamic",
        select(fixed_only.filter(menu)).await?,
        [fixed].into(),
    )?;
    same(
        "not dynamic, or covering",
        select(around.filter(menu)).await?,
        [fixed, covering].into(),
    )?;
    same(
        "by id",
        select(vec![format!(".id={other}").into()]).await?,
        [other].into(),
    )
}

pub async fn overlapping_adds(bench: &Bench) -> Seen {
    let addresses: Vec<_> = (1..=24).map(|number| format!("192.0.2.{number}")).collect();
    let ids = join_all(
        addresses
            .iter()
            .map(async |address| bench.add(LIST, &[("address", address)]).await),
    )
    .await;
    let rows = bench.rows(LIST).await?;
    for (id, address) in ids.into_iter().zip(&addresses) {
        let id = id?;
        let is_right = rows
            .iter()
            .any(|row| row.id == id && row.fields.str("address") == address);
        ensure(is_right, "an add returned the id of another row")?;
    }
    same("rows", rows.len(), addresses.len())
}

pub async fn id_lists(bench: &Bench) -> Seen {
    let [a, b, c, d] = entries(bench).await?;
    bench
        .client
        .write(Write::set(LIST, &[a, b], [("comment", "both")].into(), &[]))
        .await?;
    let marked = bench
        .rows(LIST)
        .await?
        .into_iter()
        .filter(|row| row.fields.str("comment") == "both");
    same(
        "set",
        marked.map(|row| row.id).collect(),
        BTreeSet::from([a, b]),
    )?;
    bench.client.write(Write::remove(LIST, &[a, b])).await?;
    same("rows after a removal", bench.ids(LIST).await?.len(), 2)?;
    let again = bench.client.write(Write::remove(LIST, &[a])).await;
    same(
        "status for a dead id",
        again.err().and_then(|error| error.status()),
        Some(404),
    )?;
    let mixed = bench.client.write(Write::remove(LIST, &[c, a, d])).await;
    let removed = 2 - bench.ids(LIST).await?.len();
    ensure(
        mixed.is_err() || removed == 2,
        format!("a list with a dead id removed {removed} of its 2 live rows"),
    )
}

pub async fn order(bench: &Bench) -> Seen {
    let (a, b, c) = (
        bench.add(RULES, &[]).await?,
        bench.add(RULES, &[]).await?,
        bench.add(RULES, &[]).await?,
    );
    let d = bench
        .client
        .write(Write::add(RULES, ours(RULES, &[])?, Some(b)))
        .await?
        .id
        .unwrap_or(Id::NONE);
    same("place-before", bench.ids(RULES).await?, vec![a, d, b, c])?;
    bench
        .client
        .write(Write::move_rows(RULES, &[c, d], Some(a)))
        .await?;
    same(
        "a block moved up",
        bench.ids(RULES).await?,
        vec![c, d, a, b],
    )?;
    bench
        .client
        .write(Write::move_rows(RULES, &[c], Some(b)))
        .await?;
    same("moved down", bench.ids(RULES).await?, vec![d, a, c, b])?;
    bench
        .client
        .write(Write::move_rows(RULES, &[a, d], None))
        .await?;
    same(
        "a block moved to the end",
        bench.ids(RULES).await?,
        vec![c, b, a, d],
    )?;
    bench
        .script(&format!(
            "{RULES}/move {d} destination={b}\n{RULES}/move {c}"
        ))
        .await?;
    same(
        "moved by a script",
        bench.ids(RULES).await?,
        vec![d, b, a, c],
    )
}

pub async fn unsetting(bench: &Bench) -> Seen {
    let matchers = [
        ("src-address", "192.0.2.1"),
        ("dst-address", "192.0.2.2"),
        ("protocol", "tcp"),
    ];
    let id = bench.add(RULES, &matchers).await?;
    let present = async || {
        bench
            .row(RULES, id)
            .await
            .map(|row| matchers.map(|(name, _)| row.has(name)))
    };
    bench
        .client
        .write(Write::set(
            RULES,
            &[id],
            [("disabled", "yes")].into(),
            &["src-address".into()],
        ))
        .await?;
    same(
        "matchers after a request",
        present().await?,
        [false, true, true],
    )?;
    bench
        .script(&format!("{RULES}/set {id} disabled=yes !dst-address"))
        .await?;
    same(
        "matchers after a script",
        present().await?,
        [false, false, true],
    )
}

pub async fn bytes(bench: &Bench) -> Seen {
    let [id] = entries(bench).await?;
    let samples = [
        ("ASCII", (1..=127).collect()),
        ("high bytes", (128..=255).collect()),
        ("UTF-8", Vec::from("Rīga ☃")),
    ];
    let mut changed = Vec::new();
    for (name, sample) in samples {
        for way in ["request", "script"] {
            let text = [way.as_bytes(), &sample, b"."].concat();
            let write = match way {
                "request" => {
                    Write::set(LIST, &[id], Fields::from([("comment", text.clone())]), &[])
                }
                _ => Write::script(format!("{LIST}/set {id} comment={}", quote(&text)).into()),
            };
            let is_taken = bench.client.write(write).await.is_ok();
            if !is_taken || bench.row(LIST, id).await?.get("comment") != Some(&text.into()) {
                changed.push(format!("{name} in a {way}"));
            }
        }
    }
    ensure(changed.is_empty(), changed.join(", "))
}

pub async fn secrets(bench: &Bench) -> Seen {
    let password = format!("{:032x}", fastrand::u128(..));
    let id = bench.add(SECRETS, &[("password", &password)]).await?;
    match bench.row(SECRETS, id).await?.str("password") {
        "" => Ok("empty".into()),
        MASK => Ok("masked".into()),
        shown if shown == password => Ok("as it is".into()),
        _ => Err(Failure("as something else".into())),
    }
}

pub async fn scripted_adds(bench: &Bench) -> Seen {
    let add = |number: u8| {
        format!(":put [{LIST}/add list=\"{NAME}\" address=\"192.0.2.{number}\" timeout=\"5m\"]\n")
    };
    let lines = bench.script(&[1, 2, 2, 3].map(add).concat()).await?;
    let printed: BTreeSet<Id> = lines
        .iter()
        .map_while(|line| Id::parse(line.as_bytes()))
        .collect();
    same(
        "ids printed",
        &printed,
        &bench.ids(LIST).await?.into_iter().collect(),
    )?;
    same("rows added", printed.len(), 2)?;
    let caught = bench
        .script(&format!(
            ":do {{ {} }} on-error={{}}\n:put \"went on\"",
            add(1).trim_end()
        ))
        .await?;
    same("after `on-error`", caught, vec!["went on".to_owned()])?;
    Ok(lines.get(2..).unwrap_or_default().join(" "))
}

/// What a cut-over counts on, and any script of several steps.
pub async fn scripted_steps(bench: &Bench) -> Seen {
    let add = format!("{RULES}/add chain=\"{NAME}\" disabled=yes");
    let steps = format!(
        ":local last [{add}]; :put $last; :put [{add} place-before=$last]; :set done 2; :error \"stop\""
    );
    let script =
        format!(":local done 0\n:do {{ {steps} }} on-error={{ :put (\"after \" . $done) }}");
    let lines = bench.script(&script).await?;
    let mut expected: Vec<String> = Vec::new();
    for id in bench.ids(RULES).await?.iter().rev() {
        expected.push(id.to_string());
    }
    same("rules added", expected.len(), 2)?;
    expected.push("after 2".to_owned());
    same("lines printed", lines, expected)
}

pub async fn long_script(bench: &Bench) -> Seen {
    let line = format!(":put \"{}\"\n", "x".repeat(92));
    let count = LONGEST_SCRIPT / line.len();
    let printed = bench.script(&line.repeat(count)).await?;
    same(
        "lines printed",
        printed.iter().filter(|line| line.len() == 92).count(),
        count,
    )
}
