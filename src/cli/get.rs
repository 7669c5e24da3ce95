//! `get`: any menu as it is now, of any number of routers.

use super::flags::{self, Choice};
use super::progress::Bar;
use super::{Context, Exit, Format};
use crate::base::text::Name;
use crate::desired::Condition;
use crate::engine::status::Reading;
use crate::error::Result;
use crate::live::{self, Question};
use crate::render;
use crate::render::diagnostics::Findings;
use crate::render::status::{self, ReadingJson};

/// Of one router's address lists, routes or connections.
const MOST_ROWS: usize = 200_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Any menu that can be printed, such as /ip/dhcp-server/lease or /routing/bgp/session
    #[arg(value_name = "MENU", value_parser = flags::menu)]
    menu: Name,
    /// Only the rows where this holds. It may also compare, as in `uptime<1h` or `status!=bound` (repeatable)
    #[arg(long = "where", value_name = "FIELD=GLOB", value_parser = condition)]
    conditions: Vec<Condition>,
    /// Only these fields, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = field)]
    fields: Vec<Name>,
    /// Only how many rows there are
    #[arg(long, conflicts_with = "fields")]
    count: bool,
    #[command(flatten)]
    choice: Choice,
}

fn field(text: &str) -> Result<Name, &'static str> {
    let name = text.trim();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-/".contains(c);
    if name.is_empty() || !name.chars().all(is_plain) {
        return Err("write the name of a field, as in `mac-address`");
    }
    Ok(name.into())
}

fn condition(text: &str) -> Result<Condition, &'static str> {
    const FORM: &str = "write it as in `name=ether*`, `uptime<1h` or `status!=bound`";
    let (name, rest) = text.split_at(text.find(['=', '<', '>', '!']).ok_or(FORM)?);
    let value = rest.strip_prefix('=').unwrap_or(rest);
    let condition = Condition::new(field(name)?, vec![Some(value.into())]);
    if !rest.starts_with('=') && !condition.is_comparison() {
        return Err("`<` and `>` take a number, a rate, a time or a release, as in `uptime<1h`");
    }
    Ok(condition)
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let question = Question {
        menu: live::menu(&args.menu),
        conditions: args.conditions.clone(),
        fields: args.fields.clone(),
        most_rows: MOST_ROWS,
    };
    question.check()?;
    let selection = args.choice.selection();
    let engine = context.engine(&selection)?;
    let ids = engine.select(&selection, None)?;
    let fleet = context.fleet(engine, &ids, args.choice.parallel()).await?;
    let bar = Bar::reading(context, ids.len());
    let readings = fleet
        .status(&ids, vec![question.clone()], args.count, &bar.progress)
        .await;
    drop(bar);
    show(&readings, &question, args.count, context)?;
    Ok(Exit::failed_if(
        readings.iter().any(|reading| reading.error.is_some()),
    ))
}

fn show(
    readings: &[Reading],
    question: &Question,
    is_count: bool,
    context: &Context,
) -> Result<()> {
    let output = context.output;
    let mut findings = Findings::default();
    for reading in readings {
        let router = (readings.len() > 1).then_some(reading.router_id.as_str());
        findings.add_errors(router, &reading.error);
        findings.add_warnings(router, &reading.warnings);
    }
    let table = || {
        if is_count {
            status::totals(readings)
        } else {
            status::rows(readings, &question.menu, &question.fields)
        }
    };
    match output.format {
        Format::Json => {
            output.routers(&readings.iter().map(ReadingJson::new).collect::<Vec<_>>())?
        }
        Format::Csv => output.data(&status::csv(&table()))?,
        _ => {
            let mut lines = table();
            for cell in lines.iter_mut().take(1).flatten() {
                cell.make_ascii_uppercase();
            }
            if lines.len() > 1 {
                output.print(&render::table(&lines))?;
            } else if readings.iter().any(|reading| reading.error.is_none()) {
                output.note("no rows");
            }
        }
    }
    output.findings(&findings);
    Ok(())
}
