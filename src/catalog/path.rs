//! Menu paths, such as `/ip/firewall/nat`. An *area* is the start of one, such as `/ip`.

/// The menu that shows the interfaces of every type, which share one set of names.
pub const INTERFACES: &str = "/interface";

/// The router's local users.
pub const USERS: &str = "/user";

/// The groups of users, which hold their policies.
pub const GROUPS: &str = "/user/group";

/// Certificates, and the templates from which the router signs them.
pub const CERTIFICATES: &str = "/certificate";

/// The fields of a signed certificate that can still be set.
pub const SETTABLE_WHEN_SIGNED: [&str; 3] = ["name", "trusted", "trust-store"];

/// The containers of the `container` package.
pub const CONTAINERS: &str = "/container";

/// Whether `path` lies under `area`, as `/ip/firewall/nat` does under `/ip`.
pub fn is_below(path: &str, area: &str) -> bool {
    path.strip_prefix(area)
        .is_some_and(|rest| rest.starts_with('/'))
}
