//! What went wrong between us and a router, in terms that hold for every transport.
//!
//! `router::fault` reads HTTP statuses and RouterOS's wording, and attaches one of these to the error. The
//! rest of the code asks [`Error::fault`](super::Error::fault), and looks at neither.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RouterFault {
    /// No connection came about.
    Unreachable,
    /// The router took too long to connect or to answer.
    TimedOut,
    /// The connection broke, or what came over it cannot be read.
    ReplyLost,
    /// The user or the password was refused.
    LoginRefused,
    /// The web server, or a proxy before it, does not let the request through.
    Forbidden,
    RateLimited,
    /// Our user's group lacks a policy that the command takes.
    NotPermitted,
    NoSuchMenu,
    /// The row is not there. Over REST, neither may be the service.
    NoSuchItem,
    /// Another row has a value that must be unique.
    Duplicate,
    /// Any other objection to the request.
    Refused,
    /// The router, or a gateway before it, has trouble of its own.
    Internal,
}

impl RouterFault {
    /// Whether a readable answer came.
    pub fn is_answer(self) -> bool {
        !matches!(self, Self::Unreachable | Self::TimedOut | Self::ReplyLost)
    }

    /// Whether the answer shows that the router took the command up. It may then have done part of it, as with
    /// the first three ids of `remove *1,*2,*3,*BAD`.
    pub fn was_taken_up(self) -> bool {
        self.is_answer()
            && !matches!(
                self,
                Self::LoginRefused | Self::Forbidden | Self::RateLimited
            )
    }
}
