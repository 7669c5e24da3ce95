//! What the operator has set up: the environment, routers.yaml and identities.yaml.

mod credentials;
mod defaults;
mod dotenv;
mod environment;
mod identities;
mod jump;
mod reader;
mod router;
mod routers;
mod secrets;
mod service;
mod window;
mod writer;

#[cfg(test)]
mod tests;

pub use credentials::{Credentials, Login, User};
pub(crate) use dotenv::DotEnv;
pub use environment::Environment;
pub use identities::ReadableMenus;
pub(crate) use identities::{Identities, Identity};
pub use jump::Jump;
pub use router::{DeviceType, Fingerprint, RouterConfig, Tls, Transport};
pub(crate) use router::{address_of, fingerprint_of, host_of, probe_target_of};
pub use routers::Routers;
pub use secrets::SecretRef;
pub(crate) use secrets::SecretSources;
pub use service::Service;
pub use window::Window;
