//! The count of tool calls.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use crate::base::mutex::lock;

/// Its `Display` is Prometheus's text format.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<(&'static str, &'static str), u64>>);

impl Metrics {
    pub fn count(&self, tool: &'static str, is_success: bool) {
        *lock(&self.0)
            .entry((tool, if is_success { "success" } else { "error" }))
            .or_default() += 1;
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = "mikromcp_tool_calls_total";
        writeln!(
            f,
            "# HELP {name} Tool calls by outcome.\n# TYPE {name} counter"
        )?;
        for ((tool, status), calls) in lock(&self.0).iter() {
            writeln!(f, "{name}{{tool=\"{tool}\",status=\"{status}\"}} {calls}")?;
        }
        Ok(())
    }
}
