//! Reads a router for an import: each menu by itself, so that one that fails does not take the others with it.
//!
//! The router has the last word on what it can be told. It is asked about the fields and menus that the catalog lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Engine;
use crate::base::text::Name;
use crate::catalog::{self, Version};
use crate::error::{Error, Result};
use crate::model::{Model, ReadScope, Table};
use crate::plan::{Description, Need, Snapshot};
use crate::router::{Client, fetch};

/// Several times what any release has, so that a router cannot keep the search going for ever.
const MOST_MENUS: usize = 2000;

/// What a router holds, and what could not be found out.
pub(crate) struct Survey {
    pub model: Model,
    /// The menus that the router failed to show.
    pub failures: Vec<(Name, Error)>,
    /// The menus of which the router has said which fields are settings.
    pub described: Vec<Name>,
}

/// One menu as the router has it.
struct Reading {
    /// `None` if it has no such menu.
    table: Option<Table>,
    is_described: bool,
}

impl Engine {
    /// Reads `menus`, which the catalog need not have. It fails only if the router itself stops answering.
    pub(crate) async fn survey(&self, router_id: &str, menus: &[Name]) -> Result<Survey> {
        let client = self.client(router_id)?;
        let version = fetch::version(&client).await?;
        // A few menus that stall would open the breaker, and so fail all the others.
        let client = client.past_breaker();
        let mut readings = stream::iter(menus)
            .map(|path| async {
                Ok::<_, Error>((path.clone(), read_twice(&client, version, path).await?))
            })
            .buffer_unordered(client.window());
        let mut survey = Survey {
            model: Model::new(version),
            failures: Vec::new(),
            described: Vec::new(),
        };
        while let Some((path, reading)) = readings.try_next().await? {
            match reading {
                Ok(Reading { table: None, .. }) => survey.model.insert_absent(&path),
                Ok(Reading {
                    table: Some(table),
                    is_described,
                }) => {
                    survey.model.insert(table);
                    if is_described {
                        survey.described.push(path);
                    }
                }
                Err(error) => survey.failures.push((path, error)),
            }
        }
        survey.failures.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(survey)
    }

    /// The menus with settings that the router has and the catalog lacks. `model` says where to look.
    pub(crate) async fn menus_beyond_catalog(
        &self,
        router_id: &str,
        model: &Model,
    ) -> Result<Vec<Name>> {
        let client = self.client(router_id)?.past_breaker();
        let mut seen = BTreeSet::new();
        for table in model.tables() {
            let mut path = table.menu().path.as_str();
            seen.insert(Name::from(path));
            while let Some((above, _)) = path.rsplit_once('/') {
                seen.insert(above.into());
                path = above;
            }
        }
        let mut waiting: Vec<Name> = seen.iter().cloned().collect();
        // Listing every menu would double the requests of an import. Those that have no menus below them in the
        // catalog are likely to have gained some only in a release that the catalog has not seen.
        if model.version.series() <= Version::CATALOG {
            waiting.retain(|path| catalog::paths().any(|other| catalog::is_below(other, path)));
        }
        let mut found = Vec::new();
        while !waiting.is_empty() && seen.len() < MOST_MENUS {
            let client = &client;
            let listings: Vec<_> = stream::iter(std::mem::take(&mut waiting))
                .map(|path| async move {
                    client
                        .children(&path, None)
                        .await
                        .map(|children| (path, children))
                })
                .buffer_unordered(client.window())
                .try_collect()
                .await?;
            for (path, children) in listings {
                let takes_settings = children
                    .iter()
                    .any(|child| !child.is_menu && matches!(child.name.as_str(), "add" | "set"));
                if takes_settings && catalog::menu(&path).is_none() && !catalog::is_status(&path) {
                    found.push(path.clone());
                }
                for child in children.iter().filter(|child| child.is_menu) {
                    let below = Name::from(format!("{path}/{}", child.name));
                    if seen.insert(below.clone()) {
                        waiting.push(below);
                    }
                }
            }
        }
        found.sort_unstable();
        Ok(found)
    }
}

/// The outer error says that the router is gone, and the inner one that only this menu fails.
async fn read_twice(client: &Client, version: Version, path: &Name) -> Result<Result<Reading>> {
    let once = client.single_attempt();
    if let Ok(reading) = read(&once, version, path).await {
        return Ok(Ok(reading));
    }
    fetch::version(client).await?;
    Ok(read(&once, version, path).await)
}

async fn read(client: &Client, version: Version, path: &Name) -> Result<Reading> {
    let mut snapshot = Snapshot::of_export(Model::new(version), Vec::new());
    if catalog::menu(path).is_none() {
        let need = Need::Description(path.clone(), Vec::new());
        fetch::read(client, &mut snapshot, vec![need]).await?;
    }
    if let Some(menu) = snapshot.menu(path).map(Arc::clone) {
        let need = Need::Rows(menu, ReadScope::default());
        fetch::read(client, &mut snapshot, vec![need]).await?;
    }
    let strange = snapshot
        .model
        .table(path)
        .map(|table| strange_fields(table, version))
        .unwrap_or_default();
    // If the router will not say, the import lists these fields as left out.
    let mut is_described = false;
    if !strange.is_empty()
        && let Ok(description) = arguments_of(client, path).await
    {
        is_described = !description.arguments.is_empty();
        snapshot.describe(path, &strange, &description);
    }
    let table = snapshot.model.table(path).cloned();
    Ok(Reading {
        table,
        is_described,
    })
}

async fn arguments_of(client: &Client, path: &str) -> Result<Description> {
    let (add, set) = tokio::try_join!(
        client.inspect(path, Some("add")),
        client.inspect(path, Some("set"))
    )?;
    Ok(Description {
        arguments: [add, set].concat(),
        ..Description::default()
    })
}

/// The fields that the rows show, and of which the catalog cannot say whether this release takes them.
fn strange_fields(table: &Table, version: Version) -> Vec<Name> {
    let menu = table.menu();
    let mut names = BTreeSet::new();
    for row in table.rows() {
        for (name, _) in row.fields.iter() {
            let is_strange = match menu.field(name) {
                Some(field) => !field.exists_in(version),
                None => !menu.knows(name) && !name.starts_with('.'),
            };
            if is_strange {
                names.insert(name.clone());
            }
        }
    }
    names.into_iter().collect()
}
