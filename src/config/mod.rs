//! What the operator has set up: the environment, routers.yaml and identities.yaml.

mod dotenv;
mod environment;
mod router;
mod window;

pub use environment::Environment;
pub use router::{Credentials, DeviceType, Fingerprint, Login, RouterConfig, Tls, Transport};
pub use window::Window;
