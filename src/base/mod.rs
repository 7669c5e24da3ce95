//! What every layer uses, and what knows nothing of routers or of errors.

pub mod child;
pub mod cipher;
pub mod mutex;
pub mod text;
pub mod threads;
pub mod wireguard;
pub mod words;
pub mod x509;
