//! The menus that several parts of the simulated router act on.

pub const ACTIVE_USERS: &str = "/user/active";
pub const FILES: &str = "/file";
pub const FILTER: &str = "/ip/firewall/filter";
pub const JOBS: &str = "/system/script/job";
pub const LICENSE: &str = "/system/license";
pub const LOG: &str = "/log";
pub const PACKAGES: &str = "/system/package";
pub const SCHEDULER: &str = "/system/scheduler";
pub const SERVICES: &str = "/ip/service";
