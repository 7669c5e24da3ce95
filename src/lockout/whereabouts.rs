//! The address that the router sees us at. Behind NAT it is not the one that we have.

use std::net::IpAddr;

use super::Session;
use crate::config::Service;
use crate::model::Model;
use crate::net::menu::SERVICES;
use crate::net::rows::enabled;

const ACTIVE_USERS: &str = "/user/active";

/// The tables that tell our address. Their dynamic rows are needed.
pub const WHEREABOUTS: &[&str] = &[SERVICES, ACTIVE_USERS];

/// An address, with or without a port or a zone.
fn host(text: &str) -> Option<IpAddr> {
    text.trim_matches(['[', ']'])
        .split('%')
        .next()?
        .parse()
        .ok()
        .map(|address: IpAddr| address.to_canonical())
}

/// Each address that we may have, with the one that it reached if the router says so.
pub fn ends(model: &Model, session: &Session) -> Vec<(IpAddr, Option<IpAddr>)> {
    let logins = login_addresses(model, session);
    let mut ends = open_connections(model, session);
    if ends.is_empty() {
        ends = logins.into_iter().map(|client| (client, None)).collect();
    } else if ends.iter().any(|(client, _)| logins.contains(client)) {
        ends.retain(|(client, _)| logins.contains(client));
    }
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// Where our user is logged in from: by our service if there is such a login, or else by any.
fn login_addresses(model: &Model, session: &Session) -> Vec<IpAddr> {
    let via = if session.is_rest() { "rest-api" } else { "api" };
    let mut by_our_service = Vec::new();
    let mut by_any = Vec::new();
    for login in enabled(model, ACTIVE_USERS) {
        if login.fields.get("name") == Some(&session.user)
            && let Some(address) = host(login.fields.str("address"))
        {
            by_any.push(address);
            if login.fields.str("via") == via {
                by_our_service.push(address);
            }
        }
    }
    if by_our_service.is_empty() {
        by_any
    } else {
        by_our_service
    }
}

/// The remote and the local address of each connection to our service. Only newer releases list them.
fn open_connections(model: &Model, session: &Session) -> Vec<(IpAddr, Option<IpAddr>)> {
    let mut connections = Vec::new();
    for row in enabled(model, SERVICES) {
        let name = row.fields.str("name");
        // HTTPS connections are sometimes listed under the reverse proxy.
        let serves_us = name == session.service.name()
            || (name == "reverse-proxy" && session.service == Service::WwwSsl);
        if serves_us
            && let Some((remote, _port)) = row.fields.str("remote").rsplit_once(':')
            && let Some(remote) = host(remote)
        {
            connections.push((remote, host(row.fields.str("local"))));
        }
    }
    connections
}

/// The addresses that the router may see us at, going by [`WHEREABOUTS`].
pub fn clients(model: &Model, session: &Session) -> Vec<IpAddr> {
    let mut clients: Vec<IpAddr> = ends(model, session)
        .into_iter()
        .map(|(client, _)| client)
        .collect();
    clients.dedup();
    clients
}
