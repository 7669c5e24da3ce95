//! What goes into resolving the files for one router, and what comes out.

use std::collections::HashSet;
use std::sync::Arc;

use super::expr::Inventory;
use super::state::Desired;
use crate::config::SecretSources;
use crate::error::{Error, Warning};

/// The router that a state is resolved for.
#[derive(Clone, Default)]
pub struct Subject {
    pub id: String,
    pub host: String,
    pub tags: Vec<String>,
    pub ros_version: String,
    /// A mapping with strings for leaves.
    pub vars: serde_json::Value,
    /// Every router of routers.yaml.
    pub inventory: Inventory,
    /// Those of all routers. `{env:}` cannot name them.
    pub credential_variables: Arc<HashSet<String>>,
    pub secrets: Arc<SecretSources>,
}

/// The state of one router, with what was found on the way.
#[derive(Debug, Default)]
pub struct Resolved {
    /// As much as could be made. With problems here or in `Files::problems`, it must not be applied.
    pub desired: Desired,
    pub problems: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// An expression used the router's id, host or tags.
    pub reads_router: bool,
    /// An expression used `router.version`.
    pub reads_version: bool,
    /// The work that the expressions took, as their limit counts it.
    #[cfg(test)]
    pub steps: usize,
}
