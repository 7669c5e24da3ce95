//! Rows that the router keeps by itself, as a result of its configuration.

use foldhash::HashMap;

use super::Device;
use super::paths::{FILTER, SCHEDULER};
use crate::base::text::Text;
use crate::catalog::{CERTIFICATES, CONTAINERS, INTERFACES, Menu, MenuTrait, scalar};
use crate::model::{Fields, Id};

/// Ids that no counter reaches.
const VRF_INTERFACES: u64 = 0x6_0000;
const CONNECTED_ROUTES: u64 = 0x2018_0000;

impl Device {
    /// Brings the rest of the router in line after a write to the row `id`.
    pub(super) fn follow(&mut self, menu: &Menu, id: Id, written: &Fields, is_new: bool) {
        let path = menu.path.as_str();
        if menu.list_field().is_none() && path != SCHEDULER {
            self.mark_stale();
        }
        match path {
            "/ip/address" => self.connect("/ip", id),
            "/ipv6/address" => {
                self.complete_address(id);
                self.connect("/ipv6", id);
            }
            "/ipv6/pool" | "/ipv6/dhcp-client" => self.renumber(),
            // Our own way in may hang on the lease, so that cannot wait for a look.
            "/ip/dhcp-client" | "/interface/bridge/port" => self.settle(),
            "/ip/firewall/address-list" | "/ipv6/firewall/address-list" => {
                self.start_timeout(path, id, written, is_new)
            }
            "/system/clock" => self.set_clock(written),
            CERTIFICATES => self.follow_authorities(),
            CONTAINERS if is_new => self.set_running(id, written.is_true("running")),
            SCHEDULER => self.reschedule(id),
            FILTER if written.str("action") == "fasttrack-connection" => self.show_fasttrack(),
            _ if menu.is(MenuTrait::MakesInterface) => self.show_as_interface(menu, id),
            _ if menu.is(MenuTrait::Interface) && written.has("mac-address") => {
                self.amend(INTERFACES, id, |row| {
                    row.set("mac-address", written.str("mac-address").to_uppercase())
                });
            }
            _ => {}
        }
    }

    /// A VRF has an interface of its own name.
    fn show_as_interface(&mut self, menu: &Menu, vrf: Id) {
        let id = Id(VRF_INTERFACES + vrf.0);
        let row = self
            .get(&menu.path, vrf)
            .filter(|row| !row.fields.is_true("builtin"));
        let Some(name) = row.and_then(|row| row.fields.get("name")).cloned() else {
            return self.delete(INTERFACES, id);
        };
        let mut interface = Fields::from([("type", menu.interface_type())]);
        interface.set("name", name);
        self.put(INTERFACES, id, interface);
    }

    /// An enabled address has a connected route.
    pub(super) fn connect(&mut self, family: &str, address: Id) {
        let routes = format!("{family}/route");
        let id = Id(CONNECTED_ROUTES + address.0);
        let row = self.get(&format!("{family}/address"), address);
        let route = row.and_then(|row| connected_route(&row.fields));
        match route {
            Some(route) => self.put(&routes, id, route),
            None => self.delete(&routes, id),
        }
    }

    fn show_fasttrack(&mut self) {
        let Some(first) = self
            .rows(FILTER)
            .next()
            .filter(|row| !row.fields.is_true("dynamic"))
            .map(|row| row.id)
        else {
            return;
        };
        let comment = "special dummy rule to show fasttrack counters";
        let dummy = [
            ("chain", "forward"),
            ("action", "passthrough"),
            ("dynamic", "true"),
            ("comment", comment),
        ];
        let id = self.append(FILTER, dummy.into());
        if let Some(table) = self.model.table_mut(FILTER) {
            table.place(id, Some(first));
        }
    }

    /// Each enslaved interface, and its bridge or bond.
    pub(super) fn masters(&self) -> HashMap<&[u8], &Text> {
        let enabled = |path| {
            self.rows(path)
                .map(|row| &row.fields)
                .filter(|row| row.is_enabled())
        };
        let ports = enabled("/interface/bridge/port")
            .filter_map(|row| Some((row.get("interface")?, row.get("bridge")?)));
        let bonds = enabled("/interface/bonding")
            .filter_map(|row| Some((row.get("slaves")?, row.get("name")?)));
        ports
            .chain(bonds)
            .flat_map(|(slaves, master)| slaves.items().map(move |slave| (slave, master)))
            .collect()
    }
}

fn connected_route(address: &Fields) -> Option<Fields> {
    if !address.is_enabled() {
        return None;
    }
    let own = scalar::prefix(address.str("address"))?;
    let interface = address.get("interface")?;
    let network = match scalar::prefix(address.str("network")) {
        // On a point-to-point address, `network` is the other end.
        Some(peer) if own.prefix_len() == own.max_prefix_len() => peer,
        _ => own.trunc(),
    };
    let mut route = Fields::from([
        ("dst-address", network.to_string().as_str()),
        ("distance", "0"),
        ("scope", "10"),
        ("dynamic", "true"),
        ("connect", "true"),
    ]);
    route.set("gateway", interface.clone());
    route.set(
        "local-address",
        [own.addr().to_string().as_bytes(), interface.as_bytes()].join(&b'%'),
    );
    Some(route)
}
