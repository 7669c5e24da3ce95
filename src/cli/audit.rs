//! `audit`: who reaches what through each router, and what looks wrong.

use super::target::Target;
use super::{Context, Exit, Format};
use crate::error::Result;
use crate::render::audit::{self, Audited};
use crate::render::diagnostics::Findings;
use crate::render::{BOLD, graph, markdown};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let chosen = args.target.choose(context).await?;
    let outcomes = chosen.each(|view| view.audit()).await.into_iter();
    let routers: Vec<Audited> = outcomes.map(|(id, it)| Audited::new(id, it)).collect();
    let output = context.output;
    let mut errors = Findings::default();
    let mut findings = Findings::default();
    for router in &routers {
        let id = (routers.len() > 1).then_some(router.router_id.as_str());
        errors.add_errors(id, &router.error);
        findings.add_warnings(id, &router.warnings);
    }
    match output.format {
        Format::Json => output.routers(&routers)?,
        Format::Markdown => output.data(&markdown::audits(
            output.page(),
            &routers,
            &findings,
            &errors,
        ))?,
        Format::Dot => output.data(&graph::reach_dot(&routers))?,
        Format::Mermaid => output.data(&graph::reach_mermaid(&routers))?,
        _ => {
            let reach = audit::text(&routers, output.verbose);
            output.print(&(reach + &findings.text(output.verbose)))?;
        }
    }
    output.annotate(&findings);
    output.findings(&errors);
    if output.format == Format::Text {
        output.print(&format!("{BOLD}{}{BOLD:#}\n", audit::headline(&routers)))?;
    }
    Ok(if routers.iter().any(|router| router.error.is_some()) {
        Exit::Failed
    } else if routers.iter().any(|router| !router.warnings.is_empty()) {
        Exit::ChangesPending
    } else {
        Exit::Done
    })
}
