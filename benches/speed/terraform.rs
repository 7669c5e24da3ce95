//! The faster peer: OpenTofu with the RouterOS provider, over the API, with a resource for each row.
//!
//! A resource waits only for the rows that it names, as it would in a configuration that a person has written. The order
//! of rules is kept by one `routeros_move_items` for each menu.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::rig::{Home, Rig, Seconds, time, time_within};
use crate::workloads::{FILTER, LIST};
use crate::{Args, Result};

const SOURCE: &str = "terraform-routeros/routeros";

/// OpenTofu's default, and a value past which it gains nothing.
pub const PARALLELISMS: [usize; 2] = [10, 100];

/// The provider has no resource for these rows, and takes them as a field of the NTP client.
pub const NTP_SERVERS: &str = "/system/ntp/client/servers";

/// A working folder with the provider in it, and a state of its own.
pub struct Terraform {
    program: PathBuf,
    folder: Home,
    /// By type of resource, as `providers schema` prints them.
    schemas: Value,
}

impl Terraform {
    /// Installs the provider with `tofu init`, unless a folder with it is given.
    pub fn new(args: &Args, rig: &Rig) -> Result<Self> {
        let mut folder = Home::new()?;
        let scheme = if rig.api.tls.is_some() { "apis" } else { "api" };
        let url = format!("{scheme}://{}:{}", rig.api.host, rig.api.port);
        folder.set("ROS_HOSTURL", url);
        folder.set("ROS_USERNAME", &rig.login.user);
        folder.set("ROS_PASSWORD", &rig.login.password);
        folder.set("CHECKPOINT_DISABLE", "1");
        if let Some(tls) = &rig.api.tls {
            folder.set("ROS_INSECURE", (!tls.reject_unauthorized).to_string());
            if let Some(authority) = &tls.ca {
                folder.set("ROS_CA_CERTIFICATE", authority);
            }
        }
        if let Some(provider) = &args.provider {
            let provider = json!(provider.canonicalize()?);
            let settings = format!(
                "provider_installation {{\n  dev_overrides {{ \"{SOURCE}\" = {provider} }}\n}}\n"
            );
            folder.set("TF_CLI_CONFIG_FILE", folder.write("tofurc", settings)?);
        }
        let mut terraform = Self {
            program: args.tofu.clone(),
            folder,
            schemas: Value::Null,
        };
        terraform.declare(&json!({}))?;
        if args.provider.is_none() {
            time(terraform.command().args(["init", "-no-color"]), 0)?;
        }
        let (_, listing) = time(
            terraform.command().args(["providers", "schema", "-json"]),
            0,
        )?;
        let listing: Value = serde_json::from_slice(&listing)?;
        let providers = listing["provider_schemas"].as_object();
        let provider = providers.and_then(|all| all.values().next());
        terraform.schemas =
            provider.ok_or("OpenTofu found no provider")?["resource_schemas"].clone();
        Ok(terraform)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(self.folder.path())
            .envs(self.folder.variables.iter().cloned());
        command
    }

    /// Forgets every row, for a router that has been emptied behind its back.
    pub fn forget(&self) -> Result<()> {
        let state = self.folder.path().join("terraform.tfstate");
        if state.exists() {
            std::fs::remove_file(state)?;
        }
        Ok(())
    }

    /// `None` if it was stopped after `limit` seconds. The provider's API client can hang when a reply comes at once.
    pub fn apply(&self, state: &Value, parallelism: usize, limit: u64) -> Result<Option<Seconds>> {
        self.declare(state)?;
        let mut command = self.command();
        command.args(["apply", "-auto-approve", "-no-color"]);
        time_within(command.arg(format!("-parallelism={parallelism}")), limit)
    }

    fn declare(&self, state: &Value) -> Result<()> {
        let mut configuration =
            json!({"terraform": {"required_providers": {"routeros": {"source": SOURCE}}}});
        let resources = resources(state, &self.schemas);
        if !resources.is_empty() {
            configuration["resource"] = resources.into();
        }
        self.folder
            .write("main.tf.json", configuration.to_string())
            .map(drop)
    }
}

fn resource_type(menu: &str) -> String {
    let name = match menu {
        "/interface/wireguard/peers" => "/interface/wireguard/peer",
        "/ip/dns/static" => "/ip/dns/record",
        LIST => "/ip/firewall/addr-list",
        other => other,
    };
    format!("routeros{}", name.replace(['/', '-'], "_"))
}

/// A row is known by its contents, so that one which stays keeps its resource.
fn label(row: &Value) -> String {
    let mut hasher = DefaultHasher::new();
    row.to_string().hash(&mut hasher);
    format!("row{:x}", hasher.finish())
}

/// Each menu with its rows, where a record of settings is one row.
fn tables(state: &Value) -> Vec<(&str, Vec<Value>)> {
    let mut tables = Vec::new();
    for (menu, content) in state.as_object().into_iter().flatten() {
        let mut rows = match content {
            Value::Array(rows) => rows.clone(),
            settings => vec![settings.clone()],
        };
        if menu == "/system/ntp/client"
            && let Some(servers) = state[NTP_SERVERS].as_array()
        {
            let addresses = servers.iter().filter_map(|row| row["address"].as_str());
            rows[0]["servers"] = addresses.collect::<Vec<_>>().join(",").into();
        }
        if menu != NTP_SERVERS && !rows.is_empty() {
            tables.push((menu.as_str(), rows));
        }
    }
    tables
}

/// The start of the menus whose rows a field can name.
fn referred_menus(field: &str) -> Option<&'static str> {
    match field {
        "address-pool" => Some("/ip/pool"),
        "server" => Some("/ip/dhcp-server"),
        "queue" => Some("/queue/type"),
        "bridge" | "tagged" | "untagged" | "list" => Some("/interface"),
        _ if field.contains("interface") => Some("/interface"),
        _ => None,
    }
}

/// The resources so far that have a `name`, by that name, each with its menu.
type Named<'a> = HashMap<String, Vec<(&'a str, String)>>;

fn referents(row: &Value, named: &Named) -> Vec<String> {
    let mut referents = Vec::new();
    for (field, value) in row.as_object().into_iter().flatten() {
        let (Some(menus), Some(text)) = (referred_menus(field), value.as_str()) else {
            continue;
        };
        for name in text.split([',', '/', '!']) {
            for (menu, resource) in named.get(name).into_iter().flatten() {
                if menu.starts_with(menus) {
                    referents.push(resource.clone());
                }
            }
        }
    }
    referents
}

/// The row as the provider spells it: with underscores, and with a list where its schema has one.
fn attributes(row: &Value, schema: &Value) -> Value {
    let mut attributes = json!({});
    for (field, value) in row.as_object().into_iter().flatten() {
        let name = field.replace('-', "_");
        attributes[&name] = match value {
            _ if !schema["block"]["attributes"][&name]["type"].is_array() => value.clone(),
            Value::String(items) => items.split(',').collect(),
            item => json!([item.to_string()]),
        };
    }
    attributes
}

fn resources(state: &Value, schemas: &Value) -> Map<String, Value> {
    let mut resources = json!({});
    let mut named = Named::new();
    // Made side by side with these, a rule that drops in `input` would lock the provider out.
    let mut ways_in: Vec<String> = Vec::new();
    for (menu, rows) in tables(state) {
        let kind = resource_type(menu);
        let mut sequence = Vec::new();
        for row in &rows {
            let resource = format!("{kind}.{}", label(row));
            let mut awaited = referents(row, &named);
            let is_input = menu == FILTER && row["chain"] == "input";
            if is_input && row["action"] == "drop" {
                awaited.extend(ways_in.iter().cloned());
            } else if is_input || (menu == LIST && row["list"] != "blocked") {
                ways_in.push(resource.clone());
            }
            let mut body = attributes(row, &schemas[&kind]);
            body["depends_on"] = awaited.into();
            if menu == "/ip/dns/static" && body.get("type").is_none() {
                body["type"] = "A".into();
            }
            resources[&kind][label(row)] = body;
            sequence.push(format!("${{{resource}.id}}"));
            if let Some(name) = row["name"].as_str() {
                named.entry(name.into()).or_default().push((menu, resource));
            }
        }
        if crate::workloads::ORDERED.contains(&menu) && rows.len() > 1 {
            resources["routeros_move_items"][&kind] =
                json!({"resource_path": menu, "sequence": sequence});
        }
    }
    resources.as_object().cloned().unwrap_or_default()
}
