//! What the operator has set up: the environment, routers.yaml and identities.yaml.

mod dotenv;
mod environment;
mod identities;
mod reader;
mod router;
mod routers;
mod service;
mod window;

#[cfg(test)]
mod tests;

pub use environment::Environment;
pub use identities::{Identities, Identity, Role};
pub use router::{
    Credentials, DeviceType, Fingerprint, Login, RouterConfig, Tls, Transport, host_of,
};
pub use routers::Routers;
pub use service::Service;
pub use window::Window;
