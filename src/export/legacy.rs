//! The commands of older releases as the catalog's release would have them, where the meaning is certain.
//!
//! Menus that moved and fields that were renamed are catalog data, under `routeros-6`. What changed shape is here.

use foldhash::HashSet;

use super::instruction::{Instruction, Verb};
use super::notes::Notes;
use crate::base::text::{Name, Text};
use crate::catalog::{self, Menu, Version};
use crate::model::Fields;

/// The fields that name a routing table.
const TABLE_FIELDS: [&str; 4] = ["routing-table", "routing-mark", "new-routing-mark", "table"];

const WIFI_RENAMED: Version = Version::new(7, 13);
const OPENVPN_SERVERS_LISTED: Version = Version::new(7, 17);

/// Rewrites the instructions of an export from `version`. Returns the release that they are now for.
pub fn bring_up_to_date(
    instructions: &mut Vec<Instruction>,
    version: Option<Version>,
    notes: &mut Notes,
) -> Version {
    let mut noted = HashSet::default();
    for instruction in instructions.iter_mut() {
        if let Some(since) = modernize(instruction, version)
            && noted.insert(instruction.path.clone())
        {
            let message = format!(
                "`{}` is written as RouterOS has it from {since}",
                instruction.path
            );
            notes.doubt(&instruction.place, message);
        }
    }
    if version.is_none_or(|version| version.major >= 7) {
        return version.unwrap_or(Version::CATALOG);
    }
    instructions.retain_mut(|instruction| match translate(instruction) {
        Ok(lost) => {
            if !lost.is_empty() {
                notes.lost_fields(&instruction.place, &instruction.path, &lost);
            }
            true
        }
        Err(why) => {
            notes.skipped(&instruction.place, Some(&instruction.path), &why);
            false
        }
    });
    instructions.splice(..0, routing_tables(instructions));
    Version::CATALOG
}

/// Follows the two menus that changed shape within RouterOS 7, unless the export is of a release that has them as
/// it says. Returns the release that the result needs.
fn modernize(instruction: &mut Instruction, version: Option<Version>) -> Option<Version> {
    let is_from_before =
        |change: Version| version.is_some_and(|version| version.major >= 7 && version < change);
    if let Some(rest) = instruction.path.strip_prefix("/interface/wifiwave2")
        && !is_from_before(WIFI_RENAMED)
    {
        instruction.path = ["/interface/wifi", rest].concat().into();
        return Some(WIFI_RENAMED);
    }
    // The one OpenVPN server became a list of servers.
    if instruction.path == "/interface/ovpn-server/server"
        && instruction.verb == Verb::Set
        && instruction.pick.is_none()
        && !is_from_before(OPENVPN_SERVERS_LISTED)
    {
        let fields = &mut instruction.fields;
        let disabled = if fields.is_true("enabled") {
            "no"
        } else {
            "yes"
        };
        fields.set("disabled", disabled);
        fields.set("name", "ovpn-server1");
        fields.remove("enabled");
        instruction.verb = Verb::Add;
        return Some(OPENVPN_SERVERS_LISTED);
    }
    None
}

/// For RouterOS 6. Returns the fields that had to be left out, or why the whole command must be.
fn translate(instruction: &mut Instruction) -> Result<Vec<Name>, String> {
    if let Some(menu) = catalog::moved_from(&instruction.path) {
        instruction.path = menu.path.clone();
    }
    let Instruction {
        path,
        fields,
        verb,
        unset,
        ..
    } = instruction;
    let menu = catalog::menu(path)
        .filter(|menu| !menu.routeros_6.differs)
        .ok_or("RouterOS 7 configures this differently")?;
    for (old, new) in &menu.routeros_6.renamed {
        rename(fields, old, new);
    }
    if path == "/ip/route" {
        match fields.remove("type") {
            Some(kind) if kind == "blackhole" => fields.set("blackhole", ""),
            Some(kind) if kind != "unicast" => {
                return Err("RouterOS 7 has no routes of this type".into());
            }
            _ => {}
        }
    }
    if *verb == Verb::Add && menu.routeros_6.started_disabled && !fields.has("disabled") {
        fields.set("disabled", "yes");
    }
    if *verb == Verb::Add && path == "/user/group" {
        let mut policies: Vec<&str> = fields.str("policy").split(',').collect();
        policies.retain(|word| !word.ends_with("dude") && !word.ends_with("tikapp"));
        fields.set("policy", policies.join(","));
    }
    unset.retain(|name| menu.field(name).is_some());
    let lost = remove_unfit(menu, fields);
    match lost.first() {
        // With a matcher missing, the rule would match more.
        Some(name) if menu.holds_rules() => Err(format!("RouterOS 7 does not take its `{name}`")),
        _ => Ok(lost),
    }
}

/// Moves the value of `old` to the end of the list in `new`, unless it only says that there is none.
fn rename(fields: &mut Fields, old: &str, new: &Name) {
    let Some(text) = fields.remove(old) else {
        return;
    };
    let item: &[u8] = match (old, text.as_bytes()) {
        (_, b"" | b"0.0.0.0") => return,
        ("start-tls", b"yes") => b"starttls",
        ("start-tls", b"tls-only") => b"yes",
        (_, item) => item,
    };
    let list = match fields.get(new) {
        Some(earlier) => [earlier.as_bytes(), item].join(&b','),
        None => item.to_vec(),
    };
    fields.set(new.clone(), list);
}

/// Removes the fields that RouterOS 7 would refuse. Returns those of them that had a value.
fn remove_unfit(menu: &Menu, fields: &mut Fields) -> Vec<Name> {
    let mut lost = Vec::new();
    fields.retain(|name, text| {
        let fits = match menu.field(name) {
            Some(field) if field.exists_in(Version::CATALOG) => !field.is_contradicted_by(text),
            _ => menu.is_identity(name),
        };
        if !fits && !text.is_empty() {
            lost.push(Name::from(name));
        }
        fits
    });
    lost
}

/// The `add` of each routing table that `instructions` use. RouterOS 6 made one on first use.
fn routing_tables(instructions: &[Instruction]) -> Vec<Instruction> {
    let mut seen = HashSet::from_iter([Text::from("main"), Text::default()]);
    let mut tables = Vec::new();
    for Instruction {
        place,
        path,
        fields,
        ..
    } in instructions
    {
        if !path.starts_with("/ip") && path != "/routing/rule" {
            continue;
        }
        for value in TABLE_FIELDS.iter().filter_map(|name| fields.get(name)) {
            let name = Text::from(
                value
                    .as_bytes()
                    .strip_prefix(b"!")
                    .unwrap_or(value.as_bytes()),
            );
            if seen.insert(name.clone()) {
                let row = Fields::from([("name", name), ("fib", Text::default())]);
                tables.push(Instruction::new(
                    place,
                    "/routing/table".into(),
                    Verb::Add,
                    row,
                ));
            }
        }
    }
    tables
}
