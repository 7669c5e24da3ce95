//! `validate`.

use serde::Serialize;

use super::args::{Choice, State};
use super::{Context, Exit, Format};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::config::RouterConfig;
use crate::desired;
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
    let (output, selection) = (context.output, args.choice.selection());
    let engine = context.offline_engine(&selection)?;
    let files = context.load(&engine, &args.state)?;
    let engine = context.with_the_files_router(engine, &selection, &files);
    let chosen = match engine.select(&selection, Some(&files)) {
        // Nothing is written, so where no router stands out, each is checked.
        Err(_)
            if !selection.names_routers()
                && !files.names_routers()
                && !engine.routers.is_empty() =>
        {
            engine.select(
                &Selection {
                    all: true,
                    ..selection.clone()
                },
                Some(&files),
            )
        }
        chosen => chosen,
    };
    let routers: Vec<Option<&RouterConfig>> = match chosen {
        Ok(ids) => ids.iter().map(|id| engine.routers.get(id).ok()).collect(),
        Err(_) if !selection.names_routers() && !files.names_routers() => vec![None],
        // Calling files valid that were checked for no router would be a check that cannot fail.
        Err(error) if engine.routers.is_empty() => {
            let message = "the files name routers, but none is configured to check them for";
            let hint = Error::new(
                Code::MissingRouterId,
                message,
                "Give `--config`, or describe one with `--router ID` and `--tag TAG`.",
            );
            return Err(super::context::after_problems(
                &files,
                if files.names_routers() { hint } else { error },
            ));
        }
        Err(error) => return Err(super::context::after_problems(&files, error)),
    };
    let check = |router: &Option<_>| {
        let resolved = engine.validate(&files, *router);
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
            state: (args.show && error.is_none()).then(|| desired::show(&resolved.desired)),
            error,
        }
    };
    let checked: Vec<_> = routers.iter().map(check).collect();
    let mut findings = Findings::default();
    for one in &checked {
        let router = one.router_id.filter(|_| checked.len() > 1);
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
    let (read, rows) = (
        count(files.paths().count(), "file"),
        count(checked.iter().map(|one| one.rows).sum(), "row"),
    );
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
            let named = |one: &Checked<'_>| {
                let id = one.router_id.filter(|_| checked.len() > 1);
                Some(
                    id.map_or_else(String::new, |id| format!("--- # {}\n", Printable(id)))
                        + one.state.as_ref()?,
                )
            };
            output.data(&checked.iter().filter_map(named).collect::<String>())?;
            output.tell(&line);
        }
        Format::Markdown => output.verdict(&format!("{verdict}."), &findings)?,
        _ => output.print(&line)?,
    }
    Ok(Exit::unless(errors > 0))
}
