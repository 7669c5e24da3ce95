//! Whether a client whose place is known gets through.

use std::net::IpAddr;

use super::inspection::{Inspection, Start};
use super::{PacketState, Reachability, login};
use crate::base::text::Text;
use crate::flow::{Dial, Router, Space};
use crate::model::Model;
use crate::net::Place;

/// Where a client's packets enter a router.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arrival {
    /// The client's own address.
    pub client: IpAddr,
    /// The address that it dials.
    pub local: IpAddr,
    /// The interface that it is plugged into, by factory name or by name.
    pub port: Text,
    /// The VLAN tag on its frames, if they have one.
    pub vlan: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Pass,
    /// Nothing comes back.
    Dropped,
    /// The connection is closed.
    Refused,
}

impl Arrival {
    /// What becomes of a packet that the client sends to `port`. A matcher that cannot be evaluated goes against it.
    pub(crate) fn reaches_port(
        &self,
        model: &Model,
        service: &str,
        port: u16,
        state: PacketState,
    ) -> Reach {
        let (start, space) = (Start::default(), Space::new(&[]));
        let net = start.net(model);
        let mut inspection = Inspection::new(&net, &space, &start);
        let socket = net
            .interfaces()
            .iter()
            .find(|it| it.row.fields.get("default-name") == Some(&self.port));
        let Some(socket) = socket.or_else(|| net.interface_named(self.port.as_bytes())) else {
            return Reach::Dropped;
        };
        let place = Place {
            port: socket.id,
            tags: Vec::from_iter(self.vlan),
        };
        let Ok(in_interface) = net.reached_both_ways(&net.links.climb(&place)) else {
            return Reach::Dropped;
        };
        let ways_back = inspection.ways_to(self.client);
        if inspection.delivery((self.client, self.local), in_interface, ways_back)
            != Reachability::Safe
        {
            return Reach::Dropped;
        }
        let dial = Dial::tcp((self.client, self.local), port, in_interface, true);
        let Ok([opening, open]) = Router::new(&net, &space).connect(&dial) else {
            return Reach::Dropped;
        };
        let is_new = state == PacketState::New;
        let exchange = if is_new { opening } else { open };
        match exchange
            .inward
            .dropped
            .iter()
            .find_map(|(cause, _)| cause.rule())
        {
            Some(rule) if rule.row.fields.str("action") == "reject" && is_new => Reach::Refused,
            Some(_) => Reach::Dropped,
            None if login::silence(model, service, port).is_some() => Reach::Refused,
            None if service == "www-ssl" && login::certificate(model, service).is_none() => {
                Reach::Refused
            }
            None if is_new && login::refusal(model, service, self.client).is_some() => {
                Reach::Refused
            }
            None => Reach::Pass,
        }
    }
}
