//! Putting rows on the router behind its back: the presets, and what a test starts from.
//!
//! A *seed* is YAML that maps menus to rows. A seeded row changes the row that has its identity, or else is added.
//! Its key `outside` describes the world around the router.

use super::Device;
use super::certificates::STOCK_NAME;
use super::outside::OUTSIDE;
use super::paths::{FILTER, PACKAGES};
use crate::base::text::{Name, Text};
use crate::catalog::{self, INTERFACES, Kind, Menu};
use crate::error::{Code, Error, Result, Span, suggest};
use crate::lab::caller::Caller;
use crate::lab::{DeviceMode, Options, Preset};
use crate::model::{Fields, Id, MASK, Op, Reason, identity};
use crate::yaml::{self, Node, Value};

/// The menus with stock rows that logins and the packet path read without asking for them.
const ESSENTIAL: [&str; 6] = [
    INTERFACES,
    "/interface/list",
    "/ip/service",
    "/ip/vrf",
    "/routing/table",
    "/user/group",
];

impl Device {
    /// Sets up a new router as its options say.
    pub(super) fn install(&mut self) -> Result<()> {
        let options = std::sync::Arc::clone(&self.options);
        for path in ESSENTIAL {
            self.menu(path);
        }
        self.install_system(&options)?;
        for port in &options.ports {
            self.seed_row("/interface/ethernet", [("default-name", port.as_str())])?;
        }
        if options.listen.iter().any(|(service, _)| service.is_tls()) {
            self.seed_row(
                "/certificate",
                [("name", STOCK_NAME), ("common-name", "localhost")],
            )?;
            for name in ["www-ssl", "api-ssl"] {
                self.seed_row(
                    "/ip/service",
                    [
                        ("name", name),
                        ("certificate", STOCK_NAME),
                        ("disabled", "no"),
                    ],
                )?;
            }
        }
        let Some((uplink, others)) = options.ports.split_first() else {
            return Err(Error::new(
                Code::InvalidParameter,
                "a lab router has no ports",
                "Give it at least one, such as `ether1`.",
            ));
        };
        match options.preset {
            Preset::Blank => self.seed_row(
                "/ip/dhcp-client",
                [("interface", uplink.as_str()), ("comment", "")],
            )?,
            Preset::Factory => self.install_factory_configuration(uplink, others)?,
        }
        self.seed(&options.seed)
    }

    /// The packages, the device mode, the user and the name.
    fn install_system(&mut self, options: &Options) -> Result<()> {
        self.seed(include_str!("../data/status.yaml"))?;
        let version = options.version.to_string();
        for name in std::iter::once("routeros").chain(options.packages.iter().map(String::as_str)) {
            self.seed_row(
                PACKAGES,
                [("name", name), ("version", &version), ("disabled", "false")],
            )?;
        }
        match options.device_mode {
            DeviceMode::Advanced => {}
            DeviceMode::Home => self.seed_row(
                "/system/device-mode",
                [("mode", "home"), ("scheduler", "false")],
            )?,
            DeviceMode::Flagged => self.seed_row("/system/device-mode", [("flagged", "true")])?,
        }
        let admin = [
            ("name", "admin"),
            ("group", "full"),
            ("password", &options.password),
            ("comment", "system default user"),
        ];
        self.seed_row("/user", admin)?;
        self.seed_row("/system/identity", [("name", "CHR")])
    }

    fn install_factory_configuration(&mut self, uplink: &str, lan_ports: &[String]) -> Result<()> {
        let comment = ("comment", "defconf");
        self.seed_row("/ip/dhcp-client", [("interface", uplink), comment])?;
        self.seed(include_str!("../data/factory.yaml"))?;
        self.seed_row(
            "/interface/list/member",
            [("list", "WAN"), ("interface", uplink), comment],
        )?;
        for port in lan_ports {
            self.seed_row(
                "/interface/bridge/port",
                [("bridge", "bridge"), ("interface", port), comment],
            )?;
        }
        // The fasttrack rule has `hw-offload` only in the releases that know it.
        let filter = self.menu_for_seed(FILTER, None)?;
        let fasttrack = self
            .rows(FILTER)
            .find(|row| row.fields.has("hw-offload"))
            .map(|row| row.id);
        if let Some(id) = fasttrack
            && !self.parameters(&filter, "set").contains("hw-offload")
        {
            self.amend(FILTER, id, |row| drop(row.remove("hw-offload")));
        }
        Ok(())
    }

    fn seed_row(&mut self, path: &str, fields: impl Into<Fields>) -> Result<()> {
        let menu = self.menu_for_seed(path, None)?;
        let fields = fields.into();
        self.write_unchecked(&menu, self.same_row(&menu, &fields), fields, Vec::new())?;
        Ok(())
    }

    pub fn seed(&mut self, text: &str) -> Result<()> {
        let Some(document) = yaml::parse_one(&yaml::source("seed", text))? else {
            return Ok(());
        };
        for entry in document
            .as_map()
            .ok_or_else(|| misshapen(&document, "a mapping of menus"))?
        {
            if entry.key == OUTSIDE {
                continue;
            }
            let menu = self.menu_for_seed(&entry.key, Some(&entry.place))?;
            let mut added = Vec::new();
            for node in entry.node.one_or_many() {
                let (fields, unset) = read_row(node)?;
                let existing = self.same_row(&menu, &fields);
                let id = self
                    .write_unchecked(&menu, existing, fields, unset)
                    .map_err(|error| error.at(&node.place))?;
                // New rows listed before a stock one come before it.
                match (existing, self.model.table_mut(&menu.path)) {
                    (Some(_), Some(table)) => {
                        for new in added.drain(..) {
                            table.place(new, Some(id));
                        }
                    }
                    _ => added.push(id),
                }
            }
        }
        match document.get(OUTSIDE) {
            Some(outside) => self.change_outside(outside),
            None => Ok(()),
        }
    }

    /// A menu, even one of a package, board or release that this router is not.
    fn menu_for_seed(&mut self, path: &str, place: Option<&Span>) -> Result<std::sync::Arc<Menu>> {
        let menu = self.definition(path).ok_or_else(|| {
            let remedy = suggest(
                path,
                catalog::paths()
                    .chain(catalog::status_paths())
                    .chain([OUTSIDE]),
                "Write the path with slashes, as in `/ip/address`.",
            );
            Error::new(
                Code::UnknownMenu,
                format!("the lab has no menu `{}`", Text::from(path)),
                remedy,
            )
            .at(place)
        })?;
        if self.model.table(path).is_none() {
            self.model.insert_blank(&menu);
        }
        Ok(menu)
    }

    /// The row that a seeded one is laid over: the settings, the same port, the stock row or the same name.
    fn same_row(&self, menu: &Menu, fields: &Fields) -> Option<Id> {
        let table = self.model.table(&menu.path)?;
        let factory_field = identity::factory_field(menu, fields);
        let row = if menu.kind == Kind::Settings {
            table.rows().next()
        } else if fields.is_true("dynamic") {
            None
        } else if let Some(name @ "default-name") = factory_field {
            table
                .rows()
                .find(|row| row.fields.get(name) == fields.get(name))
        } else if let Some(name) = fields.get("name") {
            let is_key = menu.key == ["name"] || menu.kind == Kind::Fixed;
            table
                .named(name.as_bytes())
                .filter(|row| is_key && !row.fields.is_true("dynamic"))
        } else if factory_field.is_some() {
            // Among several stock rows, it is the one that has every seeded value.
            let has_every_value = |row: &Fields| {
                fields
                    .iter()
                    .all(|(name, text)| row.canonical(menu, name) == menu.canonical(name, text))
            };
            table.rows().find(|row| {
                row.fields.is_true("default")
                    && (menu.stock.len() == 1 || has_every_value(&row.fields))
            })
        } else {
            None
        };
        row.map(|row| row.id)
    }

    /// Only values are checked, so menus can come in any order, and states that take a history to reach can be had.
    fn write_unchecked(
        &mut self,
        menu: &Menu,
        existing: Option<Id>,
        mut fields: Fields,
        unset: Vec<Name>,
    ) -> Result<Id> {
        let id = existing.unwrap_or_else(|| self.next_id(menu));
        let masked: Vec<Name> = fields
            .iter()
            .filter(|(_, text)| *text == MASK)
            .map(|(name, _)| name.clone())
            .collect();
        let op = if existing.is_some() {
            Op::Set { id, fields, unset }
        } else {
            self.generate_fields(menu, id, &mut fields, &Caller::owner());
            Op::Add {
                fields,
                before: None,
            }
        };
        let prepared = self
            .prepare(menu, &op, id)
            .map_err(|trap| Error::internal(trap.message()))?;
        for refusal in prepared.refusals.iter().filter(|refusal| refusal.sure) {
            if let (Reason::BadValue { remedy }, Some(name)) = (&refusal.reason, &refusal.field)
                && !masked.contains(name)
            {
                return Err(Error::new(
                    Code::InvalidValue,
                    format!("{}: {}", menu.path, refusal.says),
                    remedy,
                ));
            }
        }
        self.commit(menu, &op, prepared);
        Ok(id)
    }
}

fn misshapen(node: &Node, wanted: &str) -> Error {
    let remedy = "A seed maps each menu to a list of rows, or to its settings.";
    Error::new(
        Code::InvalidValue,
        format!("expected {wanted}, found {}", node.kind()),
        remedy,
    )
    .at(&node.place)
}

/// The fields of a row, and those that are `null`.
fn read_row(node: &Node) -> Result<(Fields, Vec<Name>)> {
    let mut fields = Fields::default();
    let mut unset = Vec::new();
    for entry in node.as_map().ok_or_else(|| misshapen(node, "a row"))? {
        let bytes = match &entry.node.value {
            Value::Null => {
                unset.push(entry.key.clone());
                continue;
            }
            Value::Map(_) => entry
                .node
                .get("hex")
                .and_then(|digits| hex::decode(digits.as_str()?).ok()),
            _ => {
                let items: Option<Vec<&str>> =
                    entry.node.one_or_many().iter().map(Node::as_str).collect();
                items.map(|items| items.join(",").into_bytes())
            }
        };
        fields.set(
            entry.key.clone(),
            bytes.ok_or_else(|| misshapen(&entry.node, "a value"))?,
        );
    }
    Ok((fields, unset))
}
