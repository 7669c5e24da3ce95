//! A router's rows as a network: interfaces, addresses, routes and rules, parsed once and typed.
//!
//! A [`Net`] is a view of one [`Model`](crate::model::Model). It says what the configuration *is*.
//! What becomes of packets under it is the job of [`flow`](crate::flow).
//!
//! | Word | Meaning |
//! |---|---|
//! | place | Where a frame is seen from outside: a port, and its VLAN tags |
//! | layer-3 interface | One that is no slave of a bridge or bond, so that rules and routes can name it |
//! | hop | One way out: an interface, and perhaps a gateway |
//! | stand-in | A made-up address for a lease that the model does not show |
//! | open list | An address list that may gain and lose entries by itself |
//! | gap | A menu that bears on traffic, and that was not read |

mod address_lists;
mod addresses;
mod arp;
mod bridges;
mod dial_in;
mod family;
mod frames;
mod hidden_routes;
mod interfaces;
mod matcher;
mod protocols;
mod radios;
mod ranges;
mod reads;
mod routes;
pub mod rows;
mod rule;
mod services;
mod tunnels;
mod unmodelled;
mod view;

pub use address_lists::host_names;
pub use addresses::{Address, adds_default_route, lacks_lease, may_stand_in, span};
pub use family::{Addresses, Family, number_of};
pub use frames::{Place, Stop, Way};
pub use interfaces::{Interface, answers_to};
pub use matcher::{
    End, Mark, Matcher, Side, State, TCP, TCP_FLAGS, Test, UDP, matchers, protocol_number, tcp_flag,
};
pub use radios::radio_vlan;
pub use ranges::Ranges;
pub use reads::{
    MENUS, MOST_ROUTES, RADIO_MENUS, RARE_MENUS, Source, can_affect_traffic, dial_in_server, menu,
    needs,
};
pub use routes::{Consulted, Hop, Target, destination, where_longest};
pub use rule::{Action, Nat, Rule, RuleRef, RuleTable};
pub use services::Service;
pub use tunnels::Policy;
pub use unmodelled::Effect;
pub use view::Net;
