//! Which physical or virtual router a journal or a saved plan belongs to.
//!
//! An id in routers.yaml is only a name: two customers can both call their router `edge`. A device is known by its
//! serial number, or else by the id of its licence, and so stays itself at a new address. Only a device that shows
//! neither is known by its host and port.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::text::Printable;
use crate::config::RouterConfig;
use crate::error::{Code, Error, Result};
use crate::model::Fields;
use crate::router::Client;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Device {
    SerialNumber(String),
    /// The `system-id` of a CHR, or the `software-id` of an x86 machine.
    SystemId(String),
    Address {
        host: String,
        port: u16,
    },
}

impl Device {
    /// Asks the router. Run it beside other requests, so that it costs no round trip of its own.
    pub async fn read(client: &Client, config: &RouterConfig) -> Result<Self> {
        let (board, licence) = tokio::try_join!(
            client.settings("/system/routerboard"),
            client.settings("/system/license")
        )?;
        Ok(Self::shown_by(&board, &licence, config))
    }

    fn shown_by(board: &Fields, licence: &Fields, config: &RouterConfig) -> Self {
        if !board.str("serial-number").is_empty() {
            return Self::SerialNumber(board.str("serial-number").to_owned());
        }
        for name in ["system-id", "software-id"] {
            if !licence.str(name).is_empty() {
                return Self::SystemId(licence.str(name).to_owned());
            }
        }
        Self::Address {
            host: config.host.to_ascii_lowercase(),
            port: config.port,
        }
    }

    /// Refuses unless `found`, which answers as `router_id`, is this device. `what` was made on this one.
    pub fn check(&self, found: &Self, router_id: &str, what: &str) -> Result<()> {
        if self == found {
            return Ok(());
        }
        let message =
            format!("{what} was made on the device {self}, but {router_id} is the device {found}");
        let remedy = "Nothing was written. Use the routers.yaml that leads to that device. If it has been replaced, plan the state that you want afresh.";
        Err(Error::new(Code::WrongDevice, message, remedy).with("routerId", router_id))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SerialNumber(number) => write!(f, "with serial number `{}`", Printable(number)),
            Self::SystemId(id) => write!(f, "with system id `{}`", Printable(id)),
            Self::Address { host, port } => write!(f, "at {}, port {port}", Printable(host)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_by_the_most_lasting_thing_that_it_shows() {
        let config = RouterConfig {
            host: "Edge.example".into(),
            port: 443,
            ..RouterConfig::default()
        };
        let cases = [
            (
                [("serial-number", "HF1")],
                [("software-id", "AB-12")],
                "with serial number `HF1`",
            ),
            (
                [("routerboard", "false")],
                [("software-id", "AB-12")],
                "with system id `AB-12`",
            ),
            (
                [("serial-number", "")],
                [("system-id", "x/y")],
                "with system id `x/y`",
            ),
            (
                [("routerboard", "false")],
                [("level", "free")],
                "at edge.example, port 443",
            ),
        ];
        for (board, licence, expected) in cases {
            assert_eq!(
                Device::shown_by(&board.into(), &licence.into(), &config).to_string(),
                expected
            );
        }
    }
}
