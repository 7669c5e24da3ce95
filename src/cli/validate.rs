//! `validate`: the problems that can be found without a router.

use serde::Serialize;

use super::context::after_problems;
use super::flags::{Choice, State};
use super::{Context, Exit, Format};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::config::RouterConfig;
use crate::desired::{self, Files};
use crate::engine::Engine;
use crate::engine::selection::Selection;
use crate::error::{Code, Error, Result, Warning};
use crate::render::diagnostics::Findings;
use crate::render::{GREEN, RED};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    /// Print the merged state of each router, without its secrets
    #[arg(long)]
    show: bool,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Checked<'a> {
    /// `None` when the files were checked for no router in particular.
    router_id: Option<&'a str>,
    status: &'static str,
    rows: usize,
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let output = context.output;
    let selection = args.choice.selection();
    let engine = context.offline_engine(&selection)?;
    let files = context.load(&engine, &args.state)?;
    let engine = context.with_the_files_router(engine, &selection, &files);
    let mut checked = Vec::new();
    for router in choose_routers(&engine, &selection, &files)? {
        checked.push(check(&engine, &files, router, args.show));
    }
    let mut findings = Findings::default();
    for one in &checked {
        let router = if checked.len() > 1 {
            one.router_id
        } else {
            None
        };
        findings.add_warnings(router, &one.warnings);
        findings.add_errors(router, &one.error);
    }
    output.findings(&findings);

    let errors = findings.error_count();
    let whom = match &checked[..] {
        [one] => one
            .router_id
            .map_or_else(String::new, |id| format!(" for {}", Printable(id))),
        all => format!(" for {}", count(all.len(), "router")),
    };
    let read = count(files.paths().count(), "file");
    let rows = count(checked.iter().map(|one| one.rows).sum(), "row");
    let (verdict, style) = match errors {
        0 => (format!("Valid: {read}, {rows}"), GREEN),
        _ => (
            format!("Invalid: {} in {read}", count(errors, "error")),
            RED,
        ),
    };
    let line = format!("{style}{verdict}{whom}.{style:#}\n");
    match output.format {
        Format::Json => output.routers(&checked)?,
        _ if args.show => {
            output.data(&merged_states(&checked))?;
            output.tell(&line);
        }
        Format::Markdown => output.verdict(&format!("{verdict}."), &findings)?,
        _ => output.print(&line)?,
    }
    Ok(Exit::failed_if(errors > 0))
}

/// The routers to check the files for. `None` stands for no router in particular.
fn choose_routers<'a>(
    engine: &'a Engine,
    selection: &Selection,
    files: &Files,
) -> Result<Vec<Option<&'a RouterConfig>>> {
    let none_is_named = !selection.names_routers() && !files.names_routers();
    let mut chosen = engine.select(selection, Some(files));
    // Nothing is written, so where no router stands out, each is checked.
    if chosen.is_err() && none_is_named && !engine.routers.is_empty() {
        let all = Selection {
            all: true,
            ..selection.clone()
        };
        chosen = engine.select(&all, Some(files));
    }
    match chosen {
        Ok(ids) => Ok(ids.iter().map(|id| engine.routers.get(id).ok()).collect()),
        Err(_) if none_is_named => Ok(vec![None]),
        // Calling files valid that were checked for no router would be a check that cannot fail.
        Err(_) if engine.routers.is_empty() && files.names_routers() => {
            let message = "the files name routers, but none is configured to check them for";
            let remedy = "Give `--config`, or describe one with `--router ID` and `--tag TAG`.";
            Err(after_problems(
                files,
                Error::new(Code::MissingRouterId, message, remedy),
            ))
        }
        Err(error) => Err(after_problems(files, error)),
    }
}

fn check<'a>(
    engine: &Engine,
    files: &Files,
    router: Option<&'a RouterConfig>,
    show: bool,
) -> Checked<'a> {
    let resolved = engine.validate(files, router);
    let error = Error::all(resolved.problems).err();
    Checked {
        router_id: router.map(|router| router.id.as_str()),
        status: if error.is_some() { "invalid" } else { "valid" },
        rows: resolved
            .desired
            .menus
            .values()
            .map(|menu| menu.rows.len())
            .sum(),
        warnings: resolved.warnings,
        state: (show && error.is_none()).then(|| desired::show(&resolved.desired)),
        error,
    }
}

/// One YAML document for each valid router.
fn merged_states(checked: &[Checked<'_>]) -> String {
    let mut yaml = String::new();
    for one in checked {
        let Some(state) = &one.state else { continue };
        if let Some(id) = one.router_id
            && checked.len() > 1
        {
            yaml += &format!("--- # {}\n", Printable(id));
        }
        yaml += state;
    }
    yaml
}
