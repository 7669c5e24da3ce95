//! `check`: the checks of a state, by themselves.

use super::flags::{Choice, State};
use super::progress::Bar;
use super::{Context, Exit, Format};
use crate::engine::checks::Verdict;
use crate::error::{Code, Error, Result};
use crate::render::diagnostics::Findings;
use crate::render::{BOLD, checks};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    choice: Choice,
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let job = context.prepare(&args.state, &args.choice).await?;
    let output = context.output;
    let bar = Bar::checking(context, job.ids.len());
    let routers = job.fleet.check(&job.ids, &job.files, &bar.progress).await;
    drop(bar);
    let has = |verdict| routers.iter().any(|router| router.status == verdict);
    let has_failed = has(Verdict::Failed) || has(Verdict::Error);
    if has(Verdict::NoChecks) && !has(Verdict::Passed) && !has_failed {
        let message = "the files declare no check for the chosen routers";
        let remedy = "Add some, as in `checks: [standard, {ping: 192.0.2.1}]`.";
        return Err(Error::new(Code::ValidationError, message, remedy));
    }
    let mut findings = Findings::default();
    for router in &routers {
        let id = (routers.len() > 1).then_some(router.router_id.as_str());
        findings.add_errors(id, &router.error);
    }
    let headline = checks::headline(&routers);
    match output.format {
        Format::Json => output.routers(&routers)?,
        Format::Markdown => {
            let mut page = output.page();
            page.push(&format!("**{headline}**"));
            page.table(&checks::rows(&routers), 200);
            page.findings(&findings);
            output.data(&page.finish())?;
        }
        _ => output.print(&checks::text(&routers, output.verbose))?,
    }
    output.findings(&findings);
    if output.format == Format::Text {
        output.print(&format!("{BOLD}{headline}{BOLD:#}\n"))?;
    }
    Ok(Exit::failed_if(has_failed))
}
