//! Putting rows on the router behind its back: the presets, and what a test starts from.

use super::derived::FILTER;
use super::{Device, Session};
use crate::base::text::{Name, Text};
use crate::catalog::{self, INTERFACES, Kind, Menu};
use crate::error::{Code, Error, Result, Span, suggest};
use crate::lab::{DeviceMode, Preset};
use crate::model::{Fields, Id, MASK, Op, Reason};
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
    pub(super) fn install(&mut self) -> Result<()> {
        let options = std::sync::Arc::clone(&self.options);
        ESSENTIAL.iter().for_each(|path| drop(self.menu(path)));
        self.seed(include_str!("../data/status.yaml"))?;
        let version = options.version.to_string();
        for name in ["routeros"]
            .into_iter()
            .chain(options.packages.iter().map(String::as_str))
        {
            self.plant(
                "/system/package",
                [("name", name), ("version", &version), ("disabled", "false")],
            )?;
        }
        match options.device_mode {
            DeviceMode::Advanced => {}
            DeviceMode::Home => self.plant(
                "/system/device-mode",
                [("mode", "home"), ("scheduler", "false")],
            )?,
            DeviceMode::Flagged => self.plant("/system/device-mode", [("flagged", "true")])?,
        }
        let comment = ("comment", "system default user");
        self.plant(
            "/user",
            [
                ("name", "admin"),
                ("group", "full"),
                ("password", &options.password),
                comment,
            ],
        )?;
        self.plant("/system/identity", [("name", "CHR")])?;
        for port in &options.ports {
            self.plant("/interface/ethernet", [("default-name", port.as_str())])?;
        }
        if options.listen.iter().any(|(service, _)| service.is_tls()) {
            self.plant(
                "/certificate",
                [("name", "lab"), ("common-name", "localhost")],
            )?;
            for name in ["www-ssl", "api-ssl"] {
                self.plant(
                    "/ip/service",
                    [("name", name), ("certificate", "lab"), ("disabled", "no")],
                )?;
            }
        }
        let (uplink, others) = options.ports.split_first().ok_or_else(|| {
            Error::new(
                Code::InvalidParameter,
                "a lab router has no ports",
                "Give it at least one, such as `ether1`.",
            )
        })?;
        let comment = (
            "comment",
            if options.preset == Preset::Factory {
                "defconf"
            } else {
                ""
            },
        );
        self.plant("/ip/dhcp-client", [("interface", uplink.as_str()), comment])?;
        if options.preset == Preset::Factory {
            self.seed(include_str!("../data/factory.yaml"))?;
            self.plant(
                "/interface/list/member",
                [("list", "WAN"), ("interface", uplink), comment],
            )?;
            for port in others {
                self.plant(
                    "/interface/bridge/port",
                    [("bridge", "bridge"), ("interface", port), comment],
                )?;
            }
            let filter = self.bring_in(FILTER, None)?;
            let fasttrack = self
                .rows(FILTER)
                .find(|row| row.fields.has("hw-offload"))
                .map(|row| row.id);
            if let Some(id) =
                fasttrack.filter(|_| !self.parameters(&filter, "set").contains("hw-offload"))
            {
                self.amend(FILTER, id, |row| drop(row.remove("hw-offload")));
            }
        }
        self.seed(&options.seed)
    }

    fn plant(&mut self, path: &str, fields: impl Into<Fields>) -> Result<()> {
        let (menu, fields) = (self.bring_in(path, None)?, fields.into());
        self.lay(&menu, self.twin(&menu, &fields), fields, Vec::new())
            .map(drop)
    }

    pub fn seed(&mut self, text: &str) -> Result<()> {
        let Some(document) = yaml::parse_one(&yaml::source("seed", text))? else {
            return Ok(());
        };
        for entry in document
            .as_map()
            .ok_or_else(|| misshapen(&document, "a mapping of menus"))?
        {
            let menu = self.bring_in(&entry.key, Some(&entry.place))?;
            let mut added = Vec::new();
            for node in entry.node.one_or_many() {
                let (fields, unset) = read_row(node)?;
                let twin = self.twin(&menu, &fields);
                let id = self
                    .lay(&menu, twin, fields, unset)
                    .map_err(|error| error.at(&node.place))?;
                // New rows listed before a stock one come before it.
                match (twin, self.model.table_mut(&menu.path)) {
                    (Some(_), Some(table)) => {
                        added.drain(..).for_each(|new| table.place(new, Some(id)))
                    }
                    _ => added.push(id),
                }
            }
        }
        Ok(())
    }

    /// A menu, even one of a package, board or release that this router is not.
    fn bring_in(&mut self, path: &str, place: Option<&Span>) -> Result<std::sync::Arc<Menu>> {
        let menu = self.definition(path).ok_or_else(|| {
            let remedy = suggest(
                path,
                catalog::paths(),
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
    fn twin(&self, menu: &Menu, fields: &Fields) -> Option<Id> {
        let table = self.model.table(&menu.path)?;
        let row = if menu.kind == Kind::Settings {
            table.rows().next()
        } else if fields.is_true("dynamic") {
            None
        } else if let Some(name) = fields.get("default-name") {
            table
                .rows()
                .find(|row| row.fields.get("default-name") == Some(name))
        } else if let Some(name) = fields.get("name") {
            let is_key = menu.key == ["name"] || menu.kind == Kind::Fixed;
            table
                .named(name.as_bytes())
                .filter(|row| is_key && !row.fields.is_true("dynamic"))
        } else if fields.is_true("default") {
            let same = |row: &Fields, (name, text): (&Name, &Text)| {
                row.canonical(menu, name) == menu.canonical(name, text)
            };
            let stock = || table.rows().filter(|row| row.fields.is_true("default"));
            let is_sole = menu.stock.len() == 1;
            stock().find(|row| is_sole || fields.iter().all(|field| same(&row.fields, field)))
        } else {
            None
        };
        row.map(|row| row.id)
    }

    /// Only values are checked, so menus can come in any order, and states that take a history to reach can be had.
    fn lay(
        &mut self,
        menu: &Menu,
        twin: Option<Id>,
        mut fields: Fields,
        unset: Vec<Name>,
    ) -> Result<Id> {
        let id = twin.unwrap_or_else(|| self.next_id(menu));
        let masked: Vec<Name> = fields
            .iter()
            .filter(|(_, text)| *text == MASK)
            .map(|(name, _)| name.clone())
            .collect();
        let op = if twin.is_some() {
            Op::Set { id, fields, unset }
        } else {
            self.make_up(menu, id, &mut fields, &Session::owner());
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
    let (mut fields, mut unset) = (Fields::default(), Vec::new());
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
