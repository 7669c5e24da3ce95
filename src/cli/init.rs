//! `init`: adds a router to routers.yaml, with its certificate pinned.

use std::net::IpAddr;

use super::flags::host_and_port;
use super::{Context, Exit, Format, Output};
use crate::config::{
    Credentials, Fingerprint, Jump, Login, RouterConfig, Service, Tls, Transport, fingerprint_of,
};
use crate::engine::doctor::{Health, tls_commands};
use crate::engine::enroll::RoutersFile;
use crate::error::{Code, Error, Result};
use crate::render;
use crate::router::{fetch, peer_fingerprint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where the router answers. Whatever is not given is asked for
    #[arg(value_name = "HOST[:PORT]", value_parser = host_and_port)]
    address: Option<(String, Option<u16>)>,
    /// Its id in routers.yaml. By default, the first word of its host name, or `router`
    #[arg(long, value_parser = id)]
    id: Option<String>,
    /// The RouterOS user. By default PREFIX_USER, or `admin`
    #[arg(long, short)]
    user: Option<String>,
    /// Read the password from the first line of stdin. By default it is PREFIX_PASS
    #[arg(long)]
    password_stdin: bool,
    /// The PREFIX of the variables that hold the login. By default ROUTER_ and the id
    #[arg(long, value_name = "PREFIX", value_parser = prefix)]
    env_prefix: Option<String>,
    /// Reach it through this SSH server, with the system's `ssh`
    #[arg(long, value_name = "[USER@]HOST[:PORT]", value_parser = jump)]
    jump: Option<Jump>,
    /// REST, or the binary API
    #[arg(long, value_parser = ["rest", "api"], default_value = "rest")]
    transport: String,
    /// The SHA-256 that the certificate must have, from `/certificate print detail`
    #[arg(long, value_name = "SHA256", value_parser = fingerprint)]
    fingerprint: Option<Fingerprint>,
    /// Pin whichever certificate the router shows, without asking
    #[arg(long, short)]
    yes: bool,
    /// Do without TLS. The password then travels in the clear
    #[arg(long, conflicts_with = "fingerprint")]
    no_tls: bool,
    /// A tag for it (repeatable)
    #[arg(long)]
    tag: Vec<String>,
}

fn id(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_plain
        .then(|| text.into())
        .ok_or("use letters, digits, `-`, `_` and `.`")
}

fn prefix(text: &str) -> Result<String, &'static str> {
    id(text)
        .ok()
        .filter(|text| !text.contains(['-', '.']))
        .ok_or("use letters, digits and `_`")
}

fn jump(text: &str) -> Result<Jump, &'static str> {
    Jump::parse(text)
        .ok_or("write `[user@]host[:port]`, and keep options in ssh's own configuration")
}

fn fingerprint(text: &str) -> Result<Fingerprint, &'static str> {
    fingerprint_of(text).ok_or("write 64 hex digits")
}

fn unusable(what: &str, remedy: &str) -> Error {
    Error::new(
        Code::ValidationError,
        format!("`init` needs {what}"),
        remedy,
    )
}

fn with_tls_advice(mut error: Error, router: &RouterConfig) -> Error {
    if error.code == Code::JumpFailed {
        return error;
    }
    let commands = tls_commands(router).join("; ");
    error.remedy = format!(
        "Check the address. If the router has no TLS yet, run `{commands}` on it. `--no-tls` does without, and sends the password in the clear."
    );
    error
}

/// The answer, or `default` if there is none or no one to ask.
async fn ask(output: Output, question: &str, default: &str) -> String {
    let shown = if default.is_empty() {
        String::new()
    } else {
        format!(" [{default}]")
    };
    let answer = if output.is_attended() {
        output.ask(&format!("{question}{shown}:")).await
    } else {
        String::new()
    };
    if answer.trim().is_empty() {
        default
    } else {
        answer.trim()
    }
    .to_owned()
}

impl Args {
    async fn router(&self, output: Output) -> Result<RouterConfig> {
        let (host, port) = match &self.address {
            Some(address) => address.clone(),
            None => {
                host_and_port(&ask(output, "The router's address", "").await).map_err(|_| {
                    unusable(
                        "the router's address",
                        "Give it as in `mikromcp init 192.168.88.1`.",
                    )
                })?
            }
        };
        let usual_id = match host.split('.').next() {
            Some(first_word) if host.parse::<IpAddr>().is_err() => first_word,
            _ => "router",
        };
        let id = match &self.id {
            Some(id) => id.clone(),
            None => id(&ask(output, "An id for it", usual_id).await)
                .map_err(|_| unusable("a plain id", "Use letters, digits, `-`, `_` and `.`."))?,
        };
        let transport = match self.transport.as_str() {
            "api" => Transport::Api,
            _ => Transport::Rest,
        };
        let usual_port = Service::new(transport, !self.no_tls).usual_port();
        let prefix = self
            .env_prefix
            .clone()
            .unwrap_or_else(|| format!("ROUTER_{}", id.to_uppercase().replace(['-', '.'], "_")));
        let credentials = Credentials::Env {
            prefix: Some(prefix),
        };
        let port = port.unwrap_or(usual_port);
        Ok(RouterConfig {
            id,
            host,
            port,
            jump: self.jump.clone(),
            transport,
            credentials,
            tags: self.tag.clone(),
            ..RouterConfig::default()
        })
    }

    /// Settled before any password is sent.
    async fn pin(&self, router: &RouterConfig, context: &Context) -> Result<Fingerprint> {
        let output = context.output;
        if let Some(given) = self.fingerprint {
            return Ok(given);
        }
        let shown = peer_fingerprint(router, &context.environment, context.global.timeout).await;
        let shown = shown.map_err(|error| with_tls_advice(error, router))?;
        output.note(&format!(
            "the certificate's SHA-256 is {shown}; `/certificate print detail` on the router should agree"
        ));
        let is_confirmed = self.yes || (output.is_attended() && output.confirm("Pin it?").await);
        if !is_confirmed {
            let remedy = format!("If it is the router's, add `--fingerprint {shown}`, or `--yes`.");
            return Err(Error::new(
                Code::ConfirmationRequired,
                "the certificate was not confirmed",
                remedy,
            )
            .with("fingerprint", shown));
        }
        fingerprint(&shown).map_err(Error::internal)
    }

    async fn login(&self, router: &RouterConfig, context: &Context) -> Result<Login> {
        let output = context.output;
        let names = router.credential_variables().unwrap_or_default();
        let user = context.environment.nonempty(&names[0]);
        let password = context.environment.var(&names[1]);
        let user = match self.user.as_deref().or(user) {
            Some(user) => user.to_owned(),
            None => ask(output, "User", "admin").await,
        };
        let password = match password {
            _ if self.password_stdin => std::io::stdin().lines().next().and_then(Result::ok),
            None if output.is_attended() => {
                output.tell("Password: ");
                console::Term::stderr().read_secure_line().ok()
            }
            set => set.map(str::to_owned),
        };
        let remedy = format!(
            "Pipe it to `--password-stdin`, or set `{}`. For a router that has none, give an empty line.",
            names[1]
        );
        let password = password.ok_or_else(|| unusable("a password", &remedy))?;
        Ok(Login { user, password })
    }
}

pub(super) async fn run(args: &Args, context: &Context) -> Result<Exit> {
    let output = context.output;
    let path = context.config_path();
    if context.global.lab {
        return Err(unusable(
            "a router of its own",
            "`--lab` works without any set-up. To try `init`, start one with `mikromcp lab`.",
        ));
    }
    let routers_file = RoutersFile::open(&path, &context.environment)?;
    let mut router = args.router(output).await?;
    routers_file.check_free(&router.id)?;
    if !args.no_tls {
        let fingerprint = Some(args.pin(&router, context).await?);
        router.tls = Some(Tls {
            reject_unauthorized: false,
            ca: None,
            fingerprint,
        });
    }
    let login = args.login(&router, context).await?;
    let [user, password] = router.credential_variables().unwrap_or_default();
    let environment = context
        .environment
        .clone()
        .with(user, &login.user)
        .with(&password, &login.password);
    let engine = context.engine_of(environment, [router.clone()].into_iter().collect());
    router.ros_version = fetch::version(&engine.client(&router.id)?.single_attempt())
        .await?
        .to_string();
    routers_file.add(&router, &login, &context.environment)?;

    let diagnosis = [engine.diagnose(&router).await];
    match output.format {
        Format::Json => output.routers(&diagnosis),
        _ => output.print(&render::doctor::text(&diagnosis, output.verbose)),
    }?;
    output.note(&format!("added `{}` to {}", router.id, path.display()));
    output.note(&match context.environment.nonempty(&password) {
        Some(_) => format!("its password stays in `{password}`, which later runs need too"),
        None => format!(
            "its login is kept in {}",
            context.environment.dotenv_path().display()
        ),
    });
    if diagnosis[0].status != Health::Failed {
        output.note(&format!(
            "next: mikromcp import --router {0} --out {0}.yaml{1}",
            router.id,
            context.flags()
        ));
    }
    Ok(Exit::Done)
}
