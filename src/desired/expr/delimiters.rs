//! What sets an expression off from the text around it.

pub const OPEN: &str = "${{";
/// Written for a literal [`OPEN`].
pub const ESCAPED_OPEN: &str = "$${{";
pub const CLOSE: &str = "}}";
