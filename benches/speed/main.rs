//! Times the real binary and prints Markdown tables. See `docs/performance.md`.

mod ansible;
mod compare;
mod cost;
mod live;
mod mcp;
mod owning;
mod rig;
mod secrets;
mod shapes;
mod terraform;
mod traffic;
mod workloads;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Over the API and REST, near and far, and against OpenTofu and Ansible
    Compare,
    /// Start-up, and large offline plans
    Offline,
    /// Each command at two sizes
    Commands,
    /// Awkward kinds of change at two sizes
    Shapes,
    /// Drift of 100 and 1,000 routers
    Fleet,
    /// Drift with `own: all`, and `pull` and modules at two sizes
    Owning,
    /// Audits, proofs and the lines of a plan
    Traffic,
    /// Secrets from one source, and certificates, at two sizes
    Secrets,
    /// An apply with checks, and `get` of 100 and 1,000 routers
    Live,
    /// Steps through the MCP server, and 50 clients for a minute
    Mcp,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Link {
    /// A round trip of 20 ms
    Wan,
    /// A round trip of 600 ms, without the peers
    Satellite,
}

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench speed --")]
struct Args {
    /// Without any: all of them, or with --config those that can use a given router
    parts: Vec<Part>,
    /// Only these workloads or shapes
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Seeds the built-in workloads
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Compare on each NAME.desired.json and NAME.seed.json in this folder, in place of the built-in workloads
    #[arg(long, value_name = "FOLDER")]
    workloads: Option<PathBuf>,
    /// How far away the lab is in `compare`
    #[arg(long, value_delimiter = ',', default_value = "wan,satellite")]
    link: Vec<Link>,
    /// Time this mikromcp, in place of the one that Cargo builds
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Stop a run of a peer after so long
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    limit: u64,
    /// OpenTofu, or Terraform
    #[arg(long, value_name = "PROGRAM", default_value = "tofu")]
    tofu: PathBuf,
    /// A folder with the executable of the RouterOS provider. Without it, `tofu init` installs that
    #[arg(long, value_name = "FOLDER")]
    provider: Option<PathBuf>,
    /// Leave OpenTofu out
    #[arg(long)]
    no_terraform: bool,
    /// The program that runs playbooks
    #[arg(long, value_name = "PROGRAM", default_value = "ansible-playbook")]
    ansible: PathBuf,
    /// Leave Ansible out
    #[arg(long)]
    no_ansible: bool,
    /// Use a router of this routers.yaml in place of the lab
    #[arg(long, value_name = "FILE", requires_all = ["api", "rest", "wipe"])]
    config: Option<PathBuf>,
    /// Its entry with `transport: api`
    #[arg(long, value_name = "ID", requires = "config")]
    api: Option<String>,
    /// Its entry with `transport: rest`
    #[arg(long, value_name = "ID", requires = "config")]
    rest: Option<String>,
    /// Agree that every menu of the workloads, the firewall included, is emptied on that router and not restored
    #[arg(long, requires = "config")]
    wipe: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Args {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }
}

fn run(args: &Args) -> Result<()> {
    if let Some(binary) = &args.binary {
        let binary = binary.canonicalize()?;
        rig::GIVEN_BINARY.get_or_init(|| binary);
    }
    let usual = if args.config.is_some() {
        &[Part::Compare, Part::Mcp]
    } else {
        Part::value_variants()
    };
    for part in if args.parts.is_empty() {
        usual
    } else {
        &args.parts
    } {
        match part {
            Part::Compare => compare::run(args),
            Part::Offline => cost::offline(args),
            Part::Commands => cost::commands(args),
            Part::Shapes => shapes::run(args),
            Part::Fleet => cost::fleet(args),
            Part::Owning => owning::run(args),
            Part::Traffic => traffic::run(args),
            Part::Secrets => secrets::run(),
            Part::Live => live::run(),
            Part::Mcp => mcp::run(args),
        }?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    // `cargo test --all-targets` runs this too, without the flag and without optimisation.
    if !std::env::args().any(|word| word == "--bench") {
        return 0.into();
    }
    u8::from(
        run(&Args::parse())
            .inspect_err(|error| eprintln!("error: {error}"))
            .is_err(),
    )
    .into()
}
