//! Warnings, and the codes that only ever warn.

use std::fmt;

use serde::{Serialize, Serializer};

use super::code::Code;
use super::hint::Hint;
use super::{Error, Span};

macro_rules! warning_codes {
    ($($variant:ident $name:literal $meaning:literal)*) => {
        /// The kind of a warning.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum WarningCode {
            $(#[doc = $meaning] $variant,)*
            /// An error that stops nothing here, since it was allowed or the evidence is too thin to refuse.
            Tolerated(Code),
        }

        impl WarningCode {
            /// The codes that only ever warn.
            pub const ALL: &[WarningCode] = &[$(WarningCode::$variant,)*];

            /// As it is printed, such as `UNGUARDED`.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Tolerated(code) => code.as_str(),
                }
            }

            /// What the reference says of it.
            pub fn meaning(&self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)*
                    Self::Tolerated(code) => code.meaning().unwrap_or_default(),
                }
            }
        }
    };
}

warning_codes! {
    BehindCatchAll "BEHIND_CATCH_ALL" "A new `accept` would be appended behind the drop that takes the packets which it is for."
    BgpDown "BGP_DOWN" "In a router's health: an enabled BGP connection that calls its peer has no session."
    CertificateExpires "CERTIFICATE_EXPIRES" "A certificate that the state declares or uses expires within 30 days, or has expired."
    ClockOff "CLOCK_OFF" "In a router's health: its clock is more than two minutes from the server's."
    DeadRule "DEAD_RULE" "No packet reaches and matches a firewall rule."
    DeviceMode "DEVICE_MODE" "The router's device-mode forbids a feature that the plan configures."
    DynamicReplaced "DYNAMIC_REPLACED" "A dynamic address-list entry was removed, since a static one took its address."
    EmptyPassword "EMPTY_PASSWORD" "We log in with an empty password, as on a router from the factory."
    ExpectationLapses "EXPECTATION_LAPSES" "A `deny` holds before the plan and after it, but may not between two of its steps."
    ExposedService "EXPOSED_SERVICE" "The internet reaches a service, a resolver or a proxy of the router."
    FileLeft "FILE_LEFT" "A file that carried a certificate or its key could not be removed from the router."
    ForwardBlocked "FORWARD_BLOCKED" "A rule drops the packets of a port forward."
    GuardPending "GUARD_PENDING" "The revert timer of an unfinished apply is still armed on the router."
    ImportDoubt "IMPORT_DOUBT" "A line of an export was taken over, but perhaps not as the router meant it."
    Ipv6Unfiltered "IPV6_UNFILTERED" "IPv6 passes between two interfaces where IPv4 does not."
    Irreversible "IRREVERSIBLE" "A step cannot be undone, such as one that replaces a secret that the router will not show."
    ItemsSkipped "ITEMS_SKIPPED" "After many problems in one `$each`, its remaining items were not checked."
    LockoutPossible "LOCKOUT_POSSIBLE" "A step may cut off the connection that manages the router."
    LockLeft "LOCK_LEFT" "Our lock could not be removed from the router. It expires by itself."
    MayStillLand "MAY_STILL_LAND" "A write timed out and had not landed, but a stalled router may yet carry it out."
    MoreWarnings "MORE_WARNINGS" "An MCP result has further warnings, which are counted but not listed."
    NewAddress "NEW_ADDRESS" "An apply has left the router at the address of `--reconnect`, which routers.yaml does not have yet."
    NoDefaultRoute "NO_DEFAULT_ROUTE" "In a router's health: no default route is active in `main`."
    NoLease "NO_LEASE" "In a router's health: an enabled DHCP client is not bound."
    NotChecked "NOT_CHECKED" "In a router's health: a menu could not be read, so what it shows is not known to be fine."
    NotComparable "NOT_COMPARABLE" "The router will not show a value, so a difference in it goes unseen."
    NotImported "NOT_IMPORTED" "Something on the router, or in the export, was left out of the import."
    NotPulled "NOT_PULLED" "A difference cannot be written into the files, and stays as drift."
    NotUndone "NOT_UNDONE" "A step of a failed apply is still in place."
    Offline "OFFLINE" "The plan was made against an export, which leaves some things unknown."
    PinChanges "PIN_CHANGES" "The service that we connect to gets another certificate, so `tls.fingerprint` must change."
    ReadsBackDifferently "READS_BACK_DIFFERENTLY" "The router spells a written value in a way that is not known to mean the same."
    ReplyLost "REPLY_LOST" "The reply to a write was lost, and a read showed that the write had landed."
    SharedKey "SHARED_KEY" "One run gives the same private key to several routers."
    SimilarRow "SIMILAR_ROW" "A new row was perhaps meant to be one that the router has."
    SuspiciousAddress "SUSPICIOUS_ADDRESS" "An address has no prefix or is on a bridge port, subnets overlap, or a pool or a lease lies outside its server's subnet."
    TrafficUnknown "TRAFFIC_UNKNOWN" "The router is too large to say what a plan does to its traffic."
    UndeclaredField "UNDECLARED_FIELD" "A field that no file declares disables or narrows a declared rule, or is hidden and comes into force."
    Unguarded "UNGUARDED" "The guard cannot take back a step. Or a background guard, or that of an undo, could not be armed."
    UnknownName "UNKNOWN_NAME" "A field names something, such as an address list or a chain, that nothing defines."
    UnmanagedField "UNMANAGED_FIELD" "A field that no file declares is left as it is, since its default is not confirmed."
    UplinkDown "UPLINK_DOWN" "In a router's health: an interface that leads out is not running."
}

impl fmt::Display for WarningCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for WarningCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Something that the user should know, but that stops nothing.
#[derive(Debug, Clone, Serialize)]
pub struct Warning {
    /// Its kind.
    pub code: WarningCode,
    /// What was found.
    pub message: String,
    /// What to do about it. It may be empty.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hint: String,
    /// The place in a file that it is about.
    #[serde(rename = "source", skip_serializing_if = "Option::is_none")]
    pub place: Option<Span>,
}

impl Warning {
    pub(crate) fn new(
        code: WarningCode,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            code,
            message: message.into(),
            hint: hint.into(),
            place: None,
        }
    }

    /// A warning whose remedy takes a flag or a command.
    pub(crate) fn hinted(code: WarningCode, message: impl Into<String>, hint: &Hint) -> Self {
        Self::new(code, message, hint.to_string())
    }

    /// Whether it is of this kind.
    pub fn is(&self, code: WarningCode) -> bool {
        self.code == code
    }

    #[must_use]
    pub(crate) fn at<'a>(mut self, place: impl Into<Option<&'a Span>>) -> Self {
        self.place = place.into().cloned();
        self
    }
}

/// A refusal that rests on too little evidence to block anything.
impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self {
            code: WarningCode::Tolerated(error.code.clone()),
            message: error.message.clone(),
            hint: error.advice().into_owned(),
            place: error.place.clone(),
        }
    }
}
