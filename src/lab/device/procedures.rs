//! The commands that do more than change a row: those of certificates and containers.

use super::Device;
use crate::catalog::{CONTAINERS, Menu};
use crate::lab::caller::Caller;
use crate::lab::command::{Reply, Trap};
use crate::model::{Fields, Id};

impl Device {
    pub(super) fn run_procedure(
        &mut self,
        menu: &Menu,
        verb: &str,
        arguments: &Fields,
        caller: &Caller,
    ) -> Result<Reply, Trap> {
        caller.need("write")?;
        match verb {
            "import" => self.import(arguments),
            "sign" => self.sign(menu, arguments),
            "export-certificate" => self.export_certificate(menu, arguments, caller),
            _ => {
                let container = self.target(menu, arguments)?;
                self.set_running(container.id, verb == "start");
                self.has_unsaved_changes = true;
                Ok(Reply::default())
            }
        }
    }

    /// No image is fetched and nothing runs: a container only shows its state.
    pub(super) fn set_running(&mut self, container: Id, is_running: bool) {
        self.amend(CONTAINERS, container, |row| {
            row.set("running", is_running.to_string());
            row.set("stopped", (!is_running).to_string());
        });
    }

    pub(super) fn check_stopped(&self, container: Id) -> Result<(), Trap> {
        match self.get(CONTAINERS, container) {
            Some(row) if row.fields.is_true("running") => {
                Err(Trap::says("failure: cannot remove running"))
            }
            _ => Ok(()),
        }
    }
}
