//! Reads from a router what the planner asks for, and reads it again for the apply.

use std::pin::pin;
use std::sync::Arc;

use futures_util::future::try_join_all;
use tokio::try_join;

use super::{Client, Query};
use crate::base::text::Name;
use crate::catalog::{Kind, Menu, MenuTrait, Version};
use crate::error::{Code, Error, Result, RouterFault};
use crate::model::{Id, Model, ReadScope, Row, Table, conceal_rows};
use crate::plan::{self, Description, Goal, Need, Options, Plan, Snapshot};

pub const MOST_IDS_IN_A_QUERY: usize = 100;

enum Answer {
    Rows(Arc<Menu>, ReadScope, Option<Vec<Row>>),
    Description(Name, Vec<Name>, Description),
    Size(Name, usize),
}

/// Plans `goal`, reading into `snapshot` until the planner has enough. Each round goes out together.
pub async fn plan(
    client: &Client,
    snapshot: &mut Snapshot,
    goal: &Goal,
    options: &Options,
) -> Result<Plan> {
    let mut is_version_known = snapshot.model.tables().next().is_some();
    // A breaker that is half open admits one request.
    if !is_version_known && !client.is_healthy() {
        snapshot.model.version = version(client).await?;
        is_version_known = true;
    }
    // The version costs no round trip of its own. A plan that was made without it is not used.
    if !is_version_known {
        let mut needs = plan::plan(goal, snapshot, options)
            .err()
            .unwrap_or_default();
        // A list is read in another way than a record of settings, so such a menu waits for the version.
        needs.retain(|need| !matches!(need, Need::Rows(menu, _) if menu.as_settings().is_some()));
        let version = version_beside(client, read(client, snapshot, needs)).await?;
        snapshot.model.learn_version(version);
    }
    loop {
        match plan::plan(goal, snapshot, options) {
            Ok(plan) => return Ok(plan),
            Err(needs) => read(client, snapshot, needs).await?,
        }
    }
}

/// Asks for the version while `rest` is read. If even that small request fails, the large ones are not waited for.
async fn version_beside(
    client: &Client,
    rest: impl Future<Output = Result<()>>,
) -> Result<Version> {
    let (mut version, mut rest) = (pin!(version(client)), pin!(rest));
    let (version, rest) = tokio::select! {
        biased;
        version = &mut version => match version {
            Err(error) if error.code != Code::CircuitOpen => return Err(error),
            version => (version, rest.await),
        },
        rest = &mut rest => (version.await, rest),
    };
    match (version, rest) {
        // It may only have met the breaker that the others opened.
        (Err(error), Err(cause)) if error.code == Code::CircuitOpen => Err(cause),
        (Err(error), _) | (_, Err(error)) => Err(error),
        (Ok(version), Ok(())) => Ok(version),
    }
}

/// The router's version. RouterOS 6 is refused.
pub async fn version(client: &Client) -> Result<Version> {
    let too_old = |what: String| {
        let remedy = "mikromcp needs RouterOS 7. `mikromcp import EXPORT.rsc` can carry an older configuration over.";
        Error::new(
            Code::PlatformMismatch,
            format!("{} {what}", client.id()),
            remedy,
        )
        .with("routerId", client.id())
    };
    let query = Query {
        fields: vec!["version".into()],
        ..Query::all("/system/resource")
    };
    let rows = client
        .probing()
        .read(&query)
        .await
        .map_err(|error| match error.fault() {
            Some(RouterFault::NoSuchItem) => too_old(
                "has no REST API on this port, as on RouterOS 6, or over plain HTTP before 7.9"
                    .into(),
            ),
            _ => error,
        })?;
    match rows
        .iter()
        .flatten()
        .next()
        .and_then(|row| row.fields.str("version").parse::<Version>().ok())
    {
        Some(version) if version.major >= 7 => Ok(version),
        Some(version) => Err(too_old(format!("runs RouterOS {version}"))),
        None => {
            let message = format!("{} did not say which RouterOS it runs", client.id());
            Err(Error::new(
                Code::ResponseParseError,
                message,
                "Check that the host and port are the router's. If it has just booted, try again.",
            ))
        }
    }
}

pub async fn read(client: &Client, snapshot: &mut Snapshot, needs: Vec<Need>) -> Result<()> {
    let answers = needs.into_iter().map(|need| answer(client, need, snapshot));
    for answer in try_join_all(answers).await? {
        match answer {
            Answer::Rows(menu, scope, rows) => snapshot.store(&menu, scope, rows),
            Answer::Size(path, rows) => snapshot.model.set_size(path, rows),
            Answer::Description(path, asked, description) => {
                snapshot.describe(&path, &asked, &description)
            }
        }
    }
    Ok(())
}

/// Reads `scope` of a menu. Of a large one that has been read in part, only the rest is asked for.
async fn read_rows(
    client: &Client,
    menu: &Menu,
    scope: &ReadScope,
    known: Option<&Table>,
) -> Result<Option<Vec<Row>>> {
    let mut query = Query {
        menu: menu.path.clone(),
        fields: scope.fields(),
        filter: scope.filter(menu),
    };
    if let Some(known) = known
        && let Some(read) = known.scope()
        && menu.is(MenuTrait::Bulky)
        && read != scope
        && let Some(filter) = scope.filter_beyond(read, menu)
    {
        query.filter = filter;
        let Some(mut rows) = client.read(&query).await? else {
            return Ok(None);
        };
        rows.extend(known.rows().map(|row| Row::clone(row)));
        // As one read would have them. A row that was edited between the two is in both, and the newer comes first.
        rows.sort_by_cached_key(|row| row.id.0);
        rows.dedup_by_key(|row| row.id);
        return Ok(Some(rows));
    }
    client.read(&query).await
}

async fn answer(client: &Client, need: Need, snapshot: &Snapshot) -> Result<Answer> {
    match need {
        Need::Rows(menu, scope) => {
            let menu = menu.in_release(snapshot.model.version);
            let rows = read_rows(client, &menu, &scope, snapshot.model.table(&menu.path)).await?;
            if rows
                .as_ref()
                .is_some_and(|rows| is_of_another_menu(&menu, rows))
            {
                let message = format!(
                    "the reply of {} for {} is not that menu",
                    client.id(),
                    menu.path
                );
                return Err(Error::new(
                    Code::ResponseParseError,
                    message,
                    "If the router has just booted, try again.",
                )
                .with("routerId", client.id()));
            }
            Ok(Answer::Rows(menu, scope, rows))
        }
        Need::Size(path) => {
            let rows = client.count(&path).await?;
            Ok(Answer::Size(path, rows))
        }
        Need::Description(path, asked) => {
            let inspect = |command| client.inspect(&path, command);
            let (commands, add, set) =
                try_join!(inspect(None), inspect(Some("add")), inspect(Some("set")))?;
            Ok(Answer::Description(
                path,
                asked,
                Description {
                    commands,
                    arguments: [add, set].concat(),
                },
            ))
        }
    }
}

/// A settings menu always has its record, and each row of a list has its id.
fn is_of_another_menu(menu: &Menu, rows: &[Row]) -> bool {
    if menu.kind == Kind::Settings {
        rows.is_empty()
    } else {
        rows.len() > 1 && rows.iter().any(|row| row.id == Id::NONE)
    }
}

/// A copy of `snapshot` with some menus read again. Where ids are given and the menu is large, only those rows are.
pub async fn refresh(
    client: &Client,
    snapshot: &Snapshot,
    menus: Vec<(Name, Option<Vec<Id>>)>,
) -> Result<Snapshot> {
    refresh_expecting(client, snapshot, menus, &snapshot.model).await
}

/// Whether asking for this many rows one by one costs the router less than printing the table.
pub fn is_read_by_id(table: &Table, rows: usize) -> bool {
    /// One request costs a router about as much as printing this many rows.
    const ROWS_PER_REQUEST: usize = 50;
    table.len() > 500 && table.menu().kind != Kind::Ordered && rows * ROWS_PER_REQUEST < table.len()
}

/// As [`refresh`], for a router that should now be like `expected`. A router searches the whole menu for a row that is
/// gone, so those that should be are asked for together.
pub async fn refresh_expecting(
    client: &Client,
    snapshot: &Snapshot,
    menus: Vec<(Name, Option<Vec<Id>>)>,
    expected: &Model,
) -> Result<Snapshot> {
    let mut whole = Vec::new();
    let mut by_ids: Vec<(Name, Vec<Id>)> = Vec::new();
    for (path, ids) in menus {
        let Some(table) = snapshot.model.table(&path) else {
            continue;
        };
        let Some(scope) = table.scope() else {
            continue;
        };
        let Some(mut ids) = ids.filter(|ids| is_read_by_id(table, ids.len())) else {
            whole.push(Need::Rows(Arc::clone(table.menu()), scope.clone()));
            continue;
        };
        // Several steps may name one row. Its reply has it once, and the second time it would pass for gone.
        ids.sort_unstable();
        ids.dedup();
        let now = expected.table(&path).unwrap_or(table);
        let is_removed = |id: &Id| table.get(*id).is_some() && now.get(*id).is_none();
        let (removed, others): (Vec<Id>, Vec<Id>) = ids.into_iter().partition(is_removed);
        for ids in others.chunks(1).chain(removed.chunks(MOST_IDS_IN_A_QUERY)) {
            by_ids.push((path.clone(), ids.to_vec()));
        }
    }
    let reads = by_ids.iter().map(|(path, ids)| read_ids(client, path, ids));
    let reads = try_join_all(reads.collect::<Vec<_>>());
    let mut fresh = snapshot.clone();
    let (_, replies) = try_join!(read(client, &mut fresh, whole), reads)?;
    for ((path, ids), mut rows) in by_ids.iter().zip(replies) {
        let Some(known) = snapshot.model.table(path) else {
            continue;
        };
        conceal_rows(known.menu(), &mut rows);
        // A table is copied when it is first changed, and a large one is mostly as it was.
        let is_known = |row: &Row| known.get(row.id).is_some_and(|it| it.fields == row.fields);
        if rows.len() == ids.len() && rows.iter().all(is_known) {
            continue;
        }
        let Some(table) = fresh.model.table_mut(path) else {
            continue;
        };
        for id in ids {
            match rows.iter().position(|row| row.id == *id) {
                Some(position) => table.put(rows.swap_remove(position)),
                None => drop(table.delete(*id)),
            }
        }
    }
    Ok(fresh)
}

/// The rows with these ids, in the router's order. There should be no more than [`MOST_IDS_IN_A_QUERY`].
pub async fn read_ids(client: &Client, path: &Name, ids: &[Id]) -> Result<Vec<Row>> {
    let query = Query::all(path.clone()).with_any(".id", ids);
    Ok(client.read(&query).await?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;
    use crate::config::Transport;
    use crate::lab::{self, Lab};
    use crate::router::DEFAULT_TIMEOUT;

    #[tokio::test]
    async fn a_row_that_is_asked_for_twice_does_not_pass_for_gone() {
        const POOLS: &str = "/ip/pool";
        let rows = (0..501).map(|n| format!("{{name: p{n}, ranges: 192.0.2.1}}"));
        let options = lab::Options {
            seed: format!("{POOLS}: [{}]", Vec::from_iter(rows).join(", ")),
            ..lab::Options::default()
        };
        let lab = Lab::start(options).await.unwrap();
        let config = lab.config("edge", Transport::Api);
        let client = Client::new(&config, lab.login(), DEFAULT_TIMEOUT).unwrap();
        let mut before = Snapshot::of_export(Model::new(Version::CATALOG), Vec::new());
        let menu = Arc::clone(catalog::menu(POOLS).unwrap());
        let needs = vec![Need::Rows(menu, ReadScope::default())];
        read(&client, &mut before, needs).await.unwrap();
        assert!(is_read_by_id(before.model.table(POOLS).unwrap(), 2));

        let id = before.model.rows(POOLS).next().unwrap().id;
        let mut planned = before.model.clone();
        planned.table_mut(POOLS).unwrap().delete(id);
        let written = vec![(POOLS.into(), Some(vec![id, id]))];
        let now = refresh_expecting(&client, &before, written, &planned).await;
        assert!(now.unwrap().model.table(POOLS).unwrap().get(id).is_some());
    }
}
