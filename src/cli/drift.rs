//! `drift`: which routers differ from the files.

use super::flags::{Choice, Part, Showing, State};
use super::{Context, Exit, Format, planning};
use crate::apply::Status;
use crate::engine::fleet::Purpose;
use crate::error::Result;
use crate::plan::Options;
use crate::render::diagnostics::Findings;
use crate::render::drift::{self, Drift};
use crate::render::{self, BOLD, DIM, markdown, text};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    part: Part,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    showing: Showing,
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let job = context.prepare(&args.state, &args.choice).await?;
    let options = Options {
        show_scripts: args.showing.show_scripts,
        menus: args.part.menus.clone(),
        ..Options::for_drift()
    };
    let output = context.output;
    let planning = planning::plan_routers(&job, &job.ids, &options, Purpose::Drift, context, None);
    let reports = planning::reports(planning.await?);
    match output.format {
        Format::Json => output.routers(&reports.iter().map(Drift::new).collect::<Vec<_>>())?,
        Format::Markdown => {
            output.data(&markdown::drift(output.page(), &reports, output.verbose))?
        }
        _ if output.verbose => output.print(&text::steps(&reports, true))?,
        _ => {}
    }
    output.findings(&Findings::errors(&reports));
    if output.format == Format::Text {
        // A clean router can still hide a difference, such as in a secret that it will not show.
        output.findings(&Findings::warnings(&reports, |report| {
            &report.plan.warnings
        }));
        if reports
            .iter()
            .any(|report| report.status != Status::NoChange)
        {
            let table = render::table(&drift::rows(&reports, output.verbose));
            output.print(&format!("{table}{DIM}{}{DIM:#}\n\n", drift::LEGEND))?;
        }
        output.print(&format!("{BOLD}{}{BOLD:#}\n", drift::headline(&reports)))?;
        if let Some(caveat) = drift::not_checked("drift", &reports) {
            output.note(&caveat);
        }
    }
    Ok(Exit::detailed(&reports))
}
