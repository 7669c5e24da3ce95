//! How a request fails, inside this module.

use crate::error::Error;

/// A failed request, and whether the router may have carried it out all the same.
#[derive(Clone)]
pub(crate) struct Failure {
    pub error: Error,
    pub may_have_run: bool,
}

impl Failure {
    /// For a request that is known not to have left.
    pub fn before_sending(self) -> Self {
        Self {
            may_have_run: false,
            ..self
        }
    }
}
