//! What the operator has set up: the environment, routers.yaml and identities.yaml.

mod defaults;
mod dotenv;
mod environment;
mod identities;
mod reader;
mod router;
mod routers;
mod service;
mod window;
mod writer;

#[cfg(test)]
mod tests;

pub use environment::Environment;
pub(crate) use identities::{Identities, Identity};
pub(crate) use router::host_of;
pub use router::{Credentials, DeviceType, Fingerprint, Login, RouterConfig, Tls, Transport};
pub use routers::Routers;
pub use service::Service;
pub use window::Window;
