//! `lab`: runs simulated routers until it is interrupted.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use super::flags::duration;
use super::{Context, Exit, Format, signals};
use crate::base::words::count;
use crate::catalog::Version;
use crate::config::Transport;
use crate::error::{Code, Error, Result};
use crate::files::private;
use crate::lab::{
    DeviceMode, ENV_PREFIX, Effect, Fault, Lab, Latency, Lockout, Options, Preset, Service,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// How many routers. One is called `lab`, several `lab-1` and so on
    #[arg(
        long,
        short = 'n',
        visible_alias = "routers",
        value_name = "N",
        default_value = "1"
    )]
    count: NonZeroU16,
    /// How they start out
    #[arg(long, value_enum, default_value = "factory")]
    preset: Preset,
    /// The RouterOS version. Routers take several in turn (repeatable)
    #[arg(long, value_name = "VERSION", value_parser = version)]
    ros_version: Vec<Version>,
    /// The service that they listen on
    #[arg(long, value_enum, default_value = "www")]
    service: Service,
    /// The loopback port of the first router; the others follow. By default, any free ones
    #[arg(long)]
    port: Option<NonZeroU16>,
    /// The password of `admin`
    #[arg(long, default_value = "lab")]
    password: String,
    /// YAML or JSON to lay over the preset, as {menu: rows}
    #[arg(long, value_name = "FILE")]
    seed: Option<PathBuf>,
    /// An installed package, such as `container` (repeatable)
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
    /// The factory names of the Ethernet ports. By default, ether1 to ether5
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    ethernet: Vec<String>,
    /// What the device-mode allows
    #[arg(long, value_enum, default_value = "advanced")]
    device_mode: DeviceMode,
    /// What a client that is locked out sees
    #[arg(long, value_enum, default_value = "silent")]
    lockout: Lockout,
    /// The round trip of a request
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0s")]
    latency: Duration,
    /// The router's own time for each row that it writes
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0s")]
    write_cost: Duration,
    /// Spoil every write, those to MENU, or only the Nth. EFFECT is `refuse`, `drop-before`, `drop-after`, `stall`,
    /// `stall-after`, `garbage` or an HTTP status (repeatable)
    #[arg(long, value_name = "EFFECT[:MENU][@N]", value_parser = fault)]
    fault: Vec<Fault>,
    /// Show random fields respelled, completed or not at all. The same number gives the same habits
    #[arg(long, value_name = "NUMBER")]
    odd_habits: Option<u64>,
    /// Keep the routers in this folder between runs
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Also write the routers.yaml to this new file, once every router listens. It is removed at the end
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn version(text: &str) -> Result<Version, &'static str> {
    text.parse().map_err(|_| "write a version such as `7.20`")
}

fn fault(text: &str) -> Result<Fault, &'static str> {
    let (text, nth) = text
        .split_once('@')
        .map_or((text, None), |(text, nth)| (text, Some(nth)));
    let (effect, menu) = text
        .split_once(':')
        .map_or((text, None), |(effect, menu)| (effect, Some(menu)));
    let fault = Fault::new(match effect {
        "refuse" => Effect::Refuse("failure: refused by the lab".into()),
        "drop-before" => Effect::DropBefore,
        "drop-after" => Effect::DropAfter,
        "stall" => Effect::Stall,
        "stall-after" => Effect::StallAfter,
        "garbage" => Effect::Garbage,
        status => Effect::Status(
            status
                .parse()
                .ok()
                .filter(|it| (400..600).contains(it))
                .ok_or("there is no such effect")?,
        ),
    });
    let mut fault = fault.writes();
    if let Some(menu) = menu {
        fault = fault.menu(menu);
    }
    match nth {
        Some(nth) => Ok(fault.nth(nth.parse().map_err(|_| "write a number after `@`")?)),
        None => Ok(fault.forever()),
    }
}

impl Args {
    fn options(&self) -> Result<Options> {
        let seed = self.seed.as_deref().map(crate::files::input::read_text);
        let usual = Options::default();
        Ok(Options {
            preset: self.preset,
            ports: if self.ethernet.is_empty() {
                usual.ports.clone()
            } else {
                self.ethernet.clone()
            },
            packages: self.package.clone(),
            device_mode: self.device_mode,
            seed: seed.transpose()?.unwrap_or_default(),
            password: self.password.clone(),
            lockout: self.lockout,
            odd_habits: self.odd_habits,
            latency: Latency {
                round_trip: self.latency,
                per_row_written: self.write_cost,
                ..Latency::default()
            },
            listen: vec![(self.service, 0)],
            ..usual
        })
    }

    async fn start(&self) -> Result<Vec<(String, Lab)>> {
        let shared = self.options()?;
        let mut labs: Vec<(String, Lab)> = Vec::new();
        let versions = if self.ros_version.is_empty() {
            &[shared.version][..]
        } else {
            &self.ros_version
        };
        for (index, version) in (0..self.count.get()).zip(versions.iter().cycle()) {
            let id = if self.count.get() == 1 {
                "lab".to_owned()
            } else {
                format!("lab-{}", index + 1)
            };
            let port = self
                .port
                .map_or(Some(0), |first| first.get().checked_add(index))
                .ok_or_else(|| {
                    Error::new(
                        Code::ValidationError,
                        "the ports would run past 65535",
                        "Start at a lower `--port`.",
                    )
                })?;
            let state_file = self
                .state_dir
                .as_ref()
                .map(|folder| folder.join(format!("{id}.json")));
            // Copies share their rows, which keeps a large fleet small.
            let can_be_copy = port == 0 && state_file.is_none();
            let lab = match labs.get(usize::from(index) % versions.len()) {
                Some((_, same_version)) if can_be_copy => same_version.copy().await?,
                _ => {
                    let listen = vec![(self.service, port)];
                    Lab::start(Options {
                        version: *version,
                        listen,
                        state_file,
                        ..shared.clone()
                    })
                    .await?
                }
            };
            labs.push((id, lab));
        }
        for (_, lab) in &labs {
            for fault in &self.fault {
                lab.inject(fault.clone());
            }
        }
        Ok(labs)
    }
}

pub(super) async fn run(args: Args, context: &Context) -> Result<Exit> {
    let output = context.output;
    let labs = args.start().await?;
    let stopped = signals::watch(output, "stopping")?;
    let transport = if args.service.is_rest() {
        Transport::Rest
    } else {
        Transport::Api
    };
    let routers: Vec<_> = labs
        .iter()
        .map(|(id, lab)| lab.config(id, transport))
        .collect();
    let file = crate::config::Routers::file(&routers);
    let yaml = serde_yaml::to_string(&file).map_err(|cause| Error::internal(cause.to_string()))?;
    if let Some(out) = &args.out {
        private::write(out, yaml.as_bytes(), false)
            .map_err(|cause| Error::unwritable(out, &cause))?;
    }
    let password = if args.password == Options::default().password {
        &args.password
    } else {
        "..."
    };
    let config = args
        .out
        .as_ref()
        .map_or("FILE".into(), |out| out.to_string_lossy());
    output.note(&format!(
        "{} on loopback until interrupted; stdout is their routers.yaml",
        count(labs.len(), "simulated router")
    ));
    output.note(&format!(
        "to log in: {ENV_PREFIX}_USER=admin {ENV_PREFIX}_PASS={password} mikromcp doctor --config {config}"
    ));
    // As JSON it is one line, so that a script knows when it has all of it.
    output.data(&if output.format == Format::Json {
        format!("{file}\n")
    } else {
        yaml
    })?;
    stopped.cancelled().await;
    if let Some(out) = &args.out {
        let _ = std::fs::remove_file(out);
    }
    for (_, lab) in labs {
        lab.stop().await?;
    }
    Ok(Exit::Done)
}
