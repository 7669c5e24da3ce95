//! What every layer uses, and what knows nothing of routers or of errors.

pub mod cipher;
pub mod mutex;
pub mod text;
pub mod words;
