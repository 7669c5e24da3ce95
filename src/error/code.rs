//! Every error code, with its category and what it means.

use std::fmt;

use serde::Serialize;

use crate::base::text::Name;

/// The family of an error code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Category {
    /// The input is wrong.
    Validation,
    /// Something that is named does not exist.
    NotFound,
    /// The request clashes with what is there.
    Conflict,
    /// The caller may not do this.
    PermissionDenied,
    /// Someone must confirm it first.
    ApprovalRequired,
    /// No connection came about, or it broke.
    RouterUnreachable,
    /// The router refused our user.
    RouterAuthFailed,
    /// The router did not answer in time.
    RouterTimeout,
    /// The router refused or spoiled a request.
    RouterError,
    /// The router cannot be used just now.
    RouterBusy,
    /// A fault on our side.
    Internal,
    /// The set-up of mikromcp is wrong.
    Configuration,
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

macro_rules! codes {
    ($($category:ident { $($variant:ident $name:literal $meaning:literal)* })*) => {
        /// The kind of an error, for programs to act on.
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = $meaning] $variant,)*)*
            /// A code made at run time: `HTTP_<status>`, or one from the table of step tools.
            Other(Category, Name),
        }

        impl Code {
            /// Every code that is not made at run time.
            pub const ALL: &[Code] = &[$($(Code::$variant,)*)*];

            /// As it is printed, such as `LOCKOUT`.
            pub fn as_str(&self) -> &str {
                match self {
                    $($(Self::$variant => $name,)*)*
                    Self::Other(_, name) => name,
                }
            }

            /// Its family.
            pub fn category(&self) -> Category {
                match self {
                    $($(Self::$variant => Category::$category,)*)*
                    Self::Other(category, _) => *category,
                }
            }

            /// What the reference says of it.
            pub fn meaning(&self) -> Option<&'static str> {
                match self {
                    $($(Self::$variant => Some($meaning),)*)*
                    Self::Other(..) => None,
                }
            }
        }
    };
}

codes! {
    Validation {
        ValidationError "VALIDATION_ERROR" "The arguments, or the shape of a file, are wrong."
        InvalidSyntax "INVALID_SYNTAX" "A file cannot be parsed."
        InvalidExpression "INVALID_EXPRESSION" "A `${{ }}` expression cannot be evaluated."
        LimitExceeded "LIMIT_EXCEEDED" "An input is past one of the documented size limits."
        UnknownMenu "UNKNOWN_MENU" "The router has no such menu."
        UnknownField "UNKNOWN_FIELD" "The menu has no such writable field on this RouterOS version."
        InvalidValue "INVALID_VALUE" "The field does not take this value."
        MissingField "MISSING_FIELD" "A new row lacks a field that RouterOS requires."
        MissingSecret "MISSING_SECRET" "The variable, file or secret source that holds a secret does not give it."
        UnusableCertificate "UNUSABLE_CERTIFICATE" "A certificate is damaged, expired or unsigned, or lacks the key that belongs to it."
        UndeclaredRows "UNDECLARED_ROWS" "A list has rows that no file declares, and `prune` does not say what to do with them."
        MassRemoval "MASS_REMOVAL" "The plan empties a scope or removes a large part of it."
        Lockout "LOCKOUT" "A step would cut off the connection that manages the router."
        ExpectationFailed "EXPECTATION_FAILED" "After the plan, some packet would contradict an item of `expect`."
        ExpectationUnsure "EXPECTATION_UNSURE" "An item of `expect` cannot be proved, since it depends on something that the configuration does not tell."
        DependencyFailed "DEPENDENCY_FAILED" "A step needs another one that would fail."
        DependencyCycle "DEPENDENCY_CYCLE" "Steps wait for each other in a circle."
        MissingRouterId "MISSING_ROUTER_ID" "No router was chosen, and there is no default."
        UnknownRouter "UNKNOWN_ROUTER" "routers.yaml has no router with this id."
        PlatformMismatch "PLATFORM_MISMATCH" "The device does not run RouterOS 7."
        UnsupportedStep "UNSUPPORTED_STEP" "The step is a one-off command, which cannot be planned or undone."
        InvalidParameter "INVALID_PARAMETER" "A value cannot be encoded for RouterOS."
    }
    NotFound {
        MissingReference "MISSING_REFERENCE" "A field names a row that is neither declared nor on the router."
        RowNotFound "ROW_NOT_FOUND" "A selector, or a row that cannot be created, matches nothing."
        ToolNotFound "TOOL_NOT_FOUND" "There is no tool of this name."
        PlanNotFound "PLAN_NOT_FOUND" "The plan id is unknown, expired or someone else's."
        JournalEntryNotFound "JOURNAL_ENTRY_NOT_FOUND" "The journal has no apply with this id for this router."
        SnapshotNotFound "SNAPSHOT_NOT_FOUND" "The apply is known, but its undo record has been pruned."
    }
    Conflict {
        DuplicateRow "DUPLICATE_ROW" "Two rows would hold a value that must be unique."
        ConflictingRows "CONFLICTING_ROWS" "Two declarations of one row disagree."
        AmbiguousMatch "AMBIGUOUS_MATCH" "Several rows fit, and the choice would change the outcome."
        RowInUse "ROW_IN_USE" "Removing the row would leave another one pointing at nothing."
        RowIsFixed "ROW_IS_FIXED" "RouterOS does not allow this change to a built-in, dynamic or hardware row."
        PlanStale "PLAN_STALE" "The router or the files have changed since the plan was made."
        PullRefused "PULL_REFUSED" "No safe edit of the files says what the router has, so none was written for it."
        WrongDevice "WRONG_DEVICE" "A journal or a saved plan was made on another device than the one that answers."
        RollbackConflict "ROLLBACK_CONFLICT" "What the apply wrote has been changed since, or cannot be restored."
        Interrupted "INTERRUPTED" "The apply was stopped by a signal or cancelled by its caller."
    }
    PermissionDenied {
        RouterNotAllowed "ROUTER_NOT_ALLOWED" "The identity may not use this router."
        ToolNotAllowed "TOOL_NOT_ALLOWED" "The identity may not use this tool."
        MenuNotAllowed "MENU_NOT_ALLOWED" "The identity may not use this menu."
        RoleNotAllowed "ROLE_NOT_ALLOWED" "A `readonly` identity tried to write."
        OutsideMaintenanceWindow "OUTSIDE_MAINTENANCE_WINDOW" "The router takes changes only inside its maintenance windows."
        ConfirmationExpired "CONFIRMATION_EXPIRED" "The confirmation token is malformed, expired or spent."
        ConfirmationMismatch "CONFIRMATION_MISMATCH" "The confirmation token was made for another call or identity."
        InvalidToken "INVALID_TOKEN" "The bearer token is missing or unknown."
    }
    ApprovalRequired {
        ConfirmationRequired "CONFIRMATION_REQUIRED" "The change must be confirmed before it is written."
        ConfirmationDeclined "CONFIRMATION_DECLINED" "The person at the MCP client was asked, and did not confirm the change."
    }
    RouterUnreachable {
        ConnectionRefused "ECONNREFUSED" "Nothing listens on the router's port."
        HostUnreachable "EHOSTUNREACH" "There is no route to the router."
        NetworkUnreachable "ENETUNREACH" "The router's network cannot be reached."
        HostNotFound "ENOTFOUND" "The router's name does not resolve."
        ConnectionReset "ECONNRESET" "The connection was closed before the reply came."
        ConnectionAborted "ECONNABORTED" "The connection was aborted."
        BrokenPipe "EPIPE" "The connection was closed while the request was being sent."
        JumpFailed "JUMP_FAILED" "`ssh` could not log in to the jump host, or that does not forward connections."
        TlsError "TLS_ERROR" "The TLS handshake failed, or the certificate is not trusted."
        TlsFingerprintMismatch "TLS_FINGERPRINT_MISMATCH" "The router's certificate is not the pinned one."
        NetworkError "NETWORK_ERROR" "The request failed with no usable reply."
        AccessLost "ACCESS_LOST" "After the change, the router did not take a new login."
    }
    RouterAuthFailed {
        MissingPolicy "MISSING_POLICY" "The RouterOS user's group lacks a policy that a step needs."
    }
    RouterTimeout {
        TimedOut "ETIMEDOUT" "The router did not answer in time."
    }
    RouterError {
        ResponseParseError "RESPONSE_PARSE_ERROR" "The reply is not what RouterOS sends."
        VerifyFailed "VERIFY_FAILED" "The router took a write, but reads back something else."
        CheckFailed "CHECK_FAILED" "A check did not pass in its time. An apply is then undone."
        GuardFailed "GUARD_FAILED" "The revert timer could not be written or armed, or fired before the apply was confirmed."
    }
    RouterBusy {
        RateLimitExceeded "RATE_LIMIT_EXCEEDED" "The router, or a proxy before it, is limiting requests."
        CircuitOpen "CIRCUIT_OPEN" "The router failed five times in a row and is being left alone for 30 s."
        CircuitProbeInFlight "CIRCUIT_PROBE_IN_FLIGHT" "Another request is testing whether the router is back."
        RouterLocked "ROUTER_LOCKED" "Another apply holds the lock on this router."
    }
    Configuration {
        MissingCredentials "MISSING_CREDENTIALS" "The router's user or password is not set, or its secret source does not give it."
        MissingEnvPrefix "MISSING_ENV_PREFIX" "The router's credentials have no `envPrefix`."
        VaultNotSupported "VAULT_NOT_SUPPORTED" "The credentials say `source: vault`, and routers.yaml has no secret source of that name."
        InvalidEnvInt "INVALID_ENV_INT" "An environment variable must be a whole number."
        StdioIdentityNotFound "STDIO_IDENTITY_NOT_FOUND" "`MIKROMCP_STDIO_IDENTITY` names no identity."
        InvalidConfig "INVALID_CONFIG" "A configuration file breaks its schema."
        FileNotFound "FILE_NOT_FOUND" "A named file is missing or unreadable."
        FileNotWritten "FILE_NOT_WRITTEN" "An output cannot be written, or would replace a file unasked."
    }
    Internal {
        InternalError "INTERNAL_ERROR" "A fault in mikromcp itself."
        SnapshotFailed "SNAPSHOT_FAILED" "An undo record cannot be read."
        JournalWriteFailed "JOURNAL_WRITE_FAILED" "The undo record could not be written, so nothing more was."
        UnknownError "UNKNOWN_ERROR" "An unexpected fault in mikromcp itself."
    }
}

impl Code {
    /// Whether an identity's rights or a maintenance window forbid the call, and not a bad token.
    pub(crate) fn is_policy_denial(&self) -> bool {
        let is_about_token = matches!(
            self,
            Self::InvalidToken | Self::ConfirmationExpired | Self::ConfirmationMismatch
        );
        self.category() == Category::PermissionDenied && !is_about_token
    }

    /// The coarse `errorClass` of the error object.
    pub(crate) fn class(&self) -> &'static str {
        use Category as Is;
        match (self, self.category()) {
            (Self::InvalidParameter, _) => "INVALID_PARAMETER",
            (Self::ToolNotFound, _) => "TOOL_NOT_FOUND",
            (Self::FileNotFound | Self::SnapshotNotFound, _) => "FILE_NOT_FOUND",
            (Self::RateLimitExceeded, _) => "RATE_LIMIT_EXCEEDED",
            (Self::InternalError | Self::UnknownError, _) => "UNKNOWN_ERROR",
            (
                Self::InvalidToken
                | Self::MissingCredentials
                | Self::MissingEnvPrefix
                | Self::VaultNotSupported,
                _,
            )
            | (_, Is::RouterAuthFailed) => "AUTH_FAILED",
            (Self::ConfirmationExpired | Self::ConfirmationMismatch, _) => "EXECUTION_FAILED",
            (_, Is::Validation) => "VALIDATION_FAILED",
            (_, Is::Configuration) => "INVALID_SCHEMA",
            (_, Is::PermissionDenied) => "POLICY_DENIED",
            (_, Is::RouterTimeout) => "TIMEOUT",
            (_, Is::RouterUnreachable) => "NETWORK_ERROR",
            _ => "EXECUTION_FAILED",
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
