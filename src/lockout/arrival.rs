//! Whether a client whose place is known gets through.

use std::net::IpAddr;

use super::firewall::InputFirewall;
use super::link::{IngressPort, Links};
use super::login;
use super::tracer::{Start, Tracer};
use super::{PacketState, Reachability};
use crate::base::text::Text;
use crate::catalog;
use crate::model::Model;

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
        let (links, start) = (Links::new(model), Start::default());
        let mut tracer = Tracer::new(model, &links, &start);
        let socket = model
            .rows(catalog::INTERFACES)
            .find(|row| row.fields.get("default-name") == Some(&self.port));
        let Some(socket) = socket
            .map(|row| &**row)
            .or_else(|| links.named(self.port.as_bytes()))
        else {
            return Reach::Dropped;
        };
        let Ok(in_interface) = links
            .l2_path(&IngressPort {
                port: socket.id,
                tags: Vec::from_iter(self.vlan),
            })
            .end
        else {
            return Reach::Dropped;
        };
        if tracer.delivery(self.client, self.local, in_interface, true) != Reachability::Safe {
            return Reach::Dropped;
        }
        let connection = tracer.connection(self.client, self.local, port, in_interface, false);
        let firewall =
            InputFirewall::new(model, &links, &connection, state, &mut tracer.dependencies);
        let is_new = state == PacketState::New;
        match firewall.blocker(|hit, _| hit.blocks() || hit.action() == "jump") {
            Some(hit) if hit.action() == "reject" && is_new => Reach::Refused,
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
