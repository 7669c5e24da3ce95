//! `trace`: what becomes of one packet and its reply, or of each packet of a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::target::Target;
use super::{Context, Exit, Format};
use crate::error::{Code, Error, Hint, Result, Source};
use crate::files::input;
use crate::flow::Probe;
use crate::render::trace;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Trace each line of this file: a JSON object with the keys that the flags below have
    #[arg(long, value_name = "FILE", conflicts_with = "Packet")]
    packets: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    packet: Packet,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The packet")]
struct Packet {
    /// The port that it comes in by, or a bridge or VLAN interface
    #[arg(long = "in", value_name = "PORT", required_unless_present = "packets")]
    port: Option<String>,
    /// The VLAN tag on its frame
    #[arg(long, value_name = "N")]
    vlan: Option<String>,
    /// A second tag, inside the first
    #[arg(long, value_name = "N")]
    inner_vlan: Option<String>,
    /// Its source
    #[arg(long, value_name = "ADDRESS", required_unless_present = "packets")]
    src: Option<String>,
    /// The address that was dialled
    #[arg(long, value_name = "ADDRESS", required_unless_present = "packets")]
    dst: Option<String>,
    /// Such as tcp, udp or icmp, or a number
    #[arg(long, required_unless_present = "packets")]
    protocol: Option<String>,
    /// The port that was dialled
    #[arg(long, value_name = "N")]
    dst_port: Option<String>,
    /// By default 40000
    #[arg(long, value_name = "N")]
    src_port: Option<String>,
    /// By default syn
    #[arg(long, value_name = "FLAGS")]
    tcp_flags: Option<String>,
    /// By default an echo request
    #[arg(long, value_name = "N")]
    icmp_type: Option<String>,
    /// By default 0
    #[arg(long, value_name = "N")]
    icmp_code: Option<String>,
    /// By default 64
    #[arg(long, value_name = "N")]
    ttl: Option<String>,
    /// Its frame is for another host on the bridge, not for the router
    #[arg(long)]
    switched: bool,
}

impl Packet {
    fn probe(&self) -> Result<Probe> {
        Probe::from_json(&json!({
            "in": self.port,
            "vlan": self.vlan,
            "inner-vlan": self.inner_vlan,
            "src": self.src,
            "dst": self.dst,
            "protocol": self.protocol,
            "dst-port": self.dst_port,
            "src-port": self.src_port,
            "tcp-flags": self.tcp_flags,
            "icmp-type": self.icmp_type,
            "icmp-code": self.icmp_code,
            "ttl": self.ttl,
            "switched": self.switched,
        }))
    }
}

/// A probe for each line that is not blank.
fn read_probes(path: &Path) -> Result<Vec<Probe>> {
    let source = Source::new(path.display().to_string(), input::read_text(path)?);
    let (mut probes, mut offset) = (Vec::new(), 0);
    for line in source.text().split_inclusive('\n') {
        if !line.trim().is_empty() {
            let json = serde_json::from_slice(line.as_bytes()).map_err(|_| {
                Error::new(
                    Code::InvalidSyntax,
                    "this line is not JSON",
                    "Write each packet as one object on one line.",
                )
            });
            let probe = json.and_then(|json| Probe::from_json(&json));
            probes.push(probe.map_err(|error| {
                error.at(&source.place(offset..offset + line.trim_end().len()))
            })?);
        }
        offset += line.len();
    }
    Ok(probes)
}

pub(super) async fn run(args: &Args, context: &mut Context) -> Result<Exit> {
    let probes = Arc::new(match &args.packets {
        Some(path) => read_probes(path)?,
        None => vec![args.packet.probe()?],
    });
    let chosen = args.target.choose(context).await?;
    if chosen.count() != 1 {
        let message = "a trace is through one router, and it is not clear which";
        return Err(Error::hinted(
            Code::MissingRouterId,
            message,
            Hint::NameRouter,
        ));
    }
    let mut text = String::new();
    let output = context.output;
    for (_, traces) in chosen.each(move |mut view| view.trace(&probes)).await {
        for trace in traces? {
            text += &match output.format {
                Format::Json => format!("{}\n", json!(trace)),
                _ if args.packets.is_some() && !output.verbose => trace::line(&trace),
                _ if args.packets.is_some() => trace::stages(&trace) + "\n",
                _ => trace::stages(&trace),
            };
        }
    }
    if output.format == Format::Json {
        output.data(&text)?;
    } else {
        output.print(&text)?;
    }
    Ok(Exit::Done)
}
