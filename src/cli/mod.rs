//! The command line.
//!
//! `args` lists the commands, and each command has a file with its flags and a `run`. They start from a `Context`,
//! which builds the engine, and write only through `Output`. `planning` and `applying` are what several share.

mod apply;
mod applying;
mod args;
mod audit;
mod check;
mod context;
mod doctor;
mod drift;
mod exit;
mod flags;
mod get;
mod history;
mod import;
mod init;
mod lab;
mod output;
mod plan;
mod planning;
mod progress;
mod pull;
mod reference;
mod rollback;
mod serve;
mod signals;
mod target;
mod trace;
mod validate;

use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, Parser};

use crate::config::Environment;
use crate::error::{Code, Error, Result};
pub(crate) use args::Cli;
use args::Command;
use context::Context;
use exit::Exit;
use flags::{Format, Global};
use output::Output;

/// Where the first panic was. Its message is never shown, since it could quote a secret.
static CRASH_SITE: OnceLock<String> = OnceLock::new();

/// Runs the command line with the arguments and the environment of this process.
pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        let site = panic
            .location()
            .map_or_else(String::new, ToString::to_string);
        tracing::error!(site, "mikromcp crashed");
        CRASH_SITE.get_or_init(|| site);
    }));
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return ExitCode::from(usage(&error) as u8),
    };
    let output = Output::new(&cli.global, cli.command.as_ref().map_or("", Command::title));
    let crash = |_| {
        let message = format!(
            "mikromcp crashed at {}",
            CRASH_SITE.get().map_or("an unknown place", String::as_str)
        );
        Err(Error::new(
            Code::UnknownError,
            message,
            "This is a bug in mikromcp. Please report it.",
        ))
    };
    let exit = catch_unwind(AssertUnwindSafe(|| start(cli, output)))
        .unwrap_or_else(crash)
        .unwrap_or_else(|error| {
            output.failure(&error);
            Exit::Failed
        });
    ExitCode::from(exit as u8)
}

/// Help and the version arrive here too. Clap's own status for a mistake, 2, means pending changes to us.
fn usage(error: &clap::Error) -> Exit {
    let _ = error.print();
    let words: Vec<_> = std::env::args_os().collect();
    let wants_json = words
        .windows(2)
        .any(|pair| pair[1] == "--format=json" || pair == ["--format", "json"]);
    if error.use_stderr() && wants_json {
        let text = error.to_string();
        let message = text
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        let error = Error::new(Code::ValidationError, message, "See `mikromcp --help`.");
        Output {
            format: Format::Json,
            ..Output::default()
        }
        .failure(&error);
    }
    Exit::failed_if(error.use_stderr())
}

fn start(Cli { global, command }: Cli, output: Output) -> Result<Exit> {
    let command = match command {
        Some(command) => command,
        None if !std::io::stdin().is_terminal() => Command::Serve(serve::Args::default()),
        None => {
            let _ = Cli::command().print_help();
            return Ok(Exit::Done);
        }
    };
    command.check_format(global.format)?;
    let environment = Environment::load()?;
    if matches!(command, Command::Serve(_)) || environment.nonempty("MIKROMCP_LOG_LEVEL").is_some()
    {
        start_logging(&environment)?;
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(8 << 20)
        .build();
    let runtime =
        runtime.map_err(|cause| Error::internal(format!("cannot start threads: {cause}")))?;
    let exit = runtime.block_on(async {
        let mut context = Context::new(global, environment, output);
        let exit = run(command, &mut context).await;
        let stopped = context.stop_labs().await;
        exit.and_then(|exit| stopped.map(|()| exit))
    });
    // A name lookup or a prompt may still be blocking a thread.
    runtime.shutdown_background();
    exit
}

/// Logs go to stderr, as JSON lines.
fn start_logging(environment: &Environment) -> Result<()> {
    let logs = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_writer(std::io::stderr);
    // Only our own: a library's trace of the wire would hold secrets.
    let ours = tracing_subscriber::filter::Targets::new()
        .with_targets(["mikromcp", "audit"].map(|target| (target, tracing::Level::TRACE)));
    let subscriber = logs
        .with_max_level(environment.log_level()?)
        .log_internal_errors(false)
        .finish();
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::layer::SubscriberExt::with(subscriber, ours),
    );
    Ok(())
}

async fn run(command: Command, context: &mut Context) -> Result<Exit> {
    match command {
        Command::Plan(args) => plan::run(args, context).await,
        Command::Apply(args) => apply::run(args, context).await,
        Command::Validate(args) => validate::run(&args, context),
        Command::History(args) => history::run(&args, context),
        Command::Rollback(args) => rollback::run(args, context).await,
        Command::Serve(args) => serve::run(args, context).await,
        Command::Drift(args) => drift::run(&args, context).await,
        Command::Pull(args) => pull::run(&args, context).await,
        Command::Trace(args) => trace::run(&args, context).await,
        Command::Audit(args) => audit::run(&args, context).await,
        Command::Check(args) => check::run(&args, context).await,
        Command::Get(args) => get::run(&args, context).await,
        Command::Import(args) => import::run(&args, context).await,
        Command::Init(args) => init::run(&args, context).await,
        Command::Doctor(args) => doctor::run(&args, context).await,
        Command::Explain { topic } => reference::explain(&topic, context.output),
        Command::Schema => reference::schema(context.output),
        Command::Completions { shell } => reference::completions(shell, context.output),
        Command::Lab(args) => lab::run(args, context).await,
    }
}
