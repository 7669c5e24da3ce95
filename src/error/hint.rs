//! Remedies that depend on who is asking.
//!
//! Most remedies are plain text. One that needs a flag or a command is a [`Hint`], so that the planner,
//! the apply and the engine only say what would help. A hint displays in the words of the command line,
//! which are also those of its JSON. The MCP server has words of its own for the hints that its callers
//! cannot follow, in `mcp::wording`.

use std::fmt;

use crate::base::text::{Name, Printable};

/// What the user can do about an error or a warning.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hint {
    /// Change the plan, or allow the lock-out.
    AllowLockout {
        /// The plan removes one interface and creates another.
        may_be_rename: bool,
        /// What the step does to our connection.
        kind: LockoutKind,
    },
    /// Complete the files, or allow the removal.
    AllowMassRemoval,
    /// Mend the rule or the expectation, or go ahead all the same.
    MendExpectation,
    /// Make an expectation independent of what is unknown, or go ahead all the same.
    SettleExpectation,
    /// Have a secret written although it cannot be compared.
    RotateSecrets {
        /// The menu that holds the secret.
        menu: Name,
    },
    /// Make a guard that is too large smaller, or do without.
    SplitApply {
        /// The guard was asked for, and the plan would not need one.
        guard_is_forced: bool,
    },
    /// Apply by itself a step that the guard cannot hold.
    ApplyRestFirst {
        /// The guard was asked for, and the plan would not need one.
        guard_is_forced: bool,
    },
    /// Find out why the guard cannot be armed, or do without.
    CheckGuard,
    /// Give a slow router more time before the guard fires.
    RaiseGuardTimeout,
    /// Mend what a check has found, or do without checks.
    CheckFailed {
        /// Whether it failed before the apply too. `None` outside an apply.
        failed_before: Option<bool>,
    },
    /// Give a check less time than the guard has.
    ShortenWithin,
    /// We are locked out, and the guard will let us back in.
    AwaitGuard,
    /// Give our RouterOS user a policy.
    GrantPolicy,
    /// Undo an apply.
    RollBack {
        /// The apply to undo.
        journal_id: String,
    },
    /// Finish or undo an apply, once the router answers.
    ApplyAgainOrRollBack {
        /// The apply that was cut off.
        journal_id: String,
    },
    /// Look up which apply to undo.
    FindApplyToRollBack,
    /// Look up the ids of applies.
    ListApplies,
    /// Report a crash, and look up whether it wrote anything.
    ReportCrash,
    /// Say which router an export is of.
    NameRouter,
    /// Say which router to simulate.
    NameSimulatedRouter,
    /// Load the whole state, and pick routers in place of files.
    NarrowByRouter,
    /// Run against the lab.
    UseLab,
    /// Run against real routers.
    LeaveLab,
    /// Save a plan.
    SavePlan,
    /// Replace a damaged saved plan.
    SavePlanAgain,
    /// Give a new router an id that is free.
    ChooseOtherId,
    /// Add a router to a routers.yaml that can be edited.
    ChooseOtherConfig,
    /// Keep a new router's credentials in variables that are free.
    ChooseOtherEnvPrefix,
}

/// How a step cuts off the connection that manages the router.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LockoutKind {
    /// It changes the password that we log in with.
    OwnPassword,
    /// It closes the path.
    Path {
        /// The router may just get a new address or port.
        may_reconnect: bool,
        /// What happens if we are locked out, such as "the router reverts by itself unless a new login works".
        rescue: String,
    },
}

impl fmt::Display for Hint {
    #[expect(clippy::too_many_lines, reason = "a table, with a row for each hint")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self {
            Self::AllowLockout {
                may_be_rename,
                kind,
            } => &allow_lockout(*may_be_rename, kind),
            Self::AllowMassRemoval => {
                "Check that the files are complete. If this is intended, pass `--allow-mass-removal`."
            }
            Self::MendExpectation => {
                "Change the rule or the expectation. `mikromcp trace` follows the packet, and `--no-expect` goes ahead all the same."
            }
            Self::SettleExpectation => {
                "Narrow the expectation, or decide these packets by an earlier rule. `--no-expect` goes ahead all the same."
            }
            Self::RotateSecrets { menu } => {
                &format!("It is left as it is. To write it anyway, pass `--rotate-secrets {menu}`.")
            }
            Self::SplitApply { guard_is_forced } => &format!(
                "Make the change in several applies, or {}.",
                without_guard(*guard_is_forced)
            ),
            Self::ApplyRestFirst { guard_is_forced } => &format!(
                "Apply the rest first. For this change, {}.",
                without_guard(*guard_is_forced)
            ),
            Self::CheckGuard => {
                "`mikromcp doctor` checks what the guard needs. `--guard off` applies without it."
            }
            Self::RaiseGuardTimeout => "If the router is slow, raise `--guard-timeout`.",
            Self::CheckFailed { failed_before } => match failed_before {
                Some(true) => {
                    "This change did not cure it. Mend that or the check first, or pass `--no-checks`."
                }
                Some(false) => {
                    "Correct the change, or give the check a longer `within`. If this is intended, pass `--no-checks`."
                }
                None => {
                    "Mend the router or the check. `mikromcp get MENU` shows a menu as it is now."
                }
            },
            Self::ShortenWithin => "Shorten `within`, or raise `--guard-timeout` above it.",
            Self::AwaitGuard => {
                "The guard takes the change back. Keep a way in, and apply again. If the router is only slow, raise `--guard-timeout`."
            }
            Self::GrantPolicy => "`mikromcp doctor` prints the command that grants it.",
            Self::RollBack { journal_id } => &format!(
                "To take them back, run `mikromcp rollback {}`.",
                Printable(journal_id)
            ),
            Self::ApplyAgainOrRollBack { journal_id } => &format!(
                "When the router answers, apply again, or run `mikromcp rollback {journal_id}`."
            ),
            Self::FindApplyToRollBack => "`mikromcp history` shows the apply to roll back.",
            Self::ListApplies => "`mikromcp history`, or the tool `list_changes`, shows the ids.",
            Self::ReportCrash => {
                "This is a bug in mikromcp. Please report it. `mikromcp history` shows whether anything was written."
            }
            Self::NameRouter => "Name it with `--router`.",
            Self::NameSimulatedRouter => {
                "Name it with `--router ID` or `--tag TAG`, or simulate a routers.yaml with `--config`."
            }
            Self::NarrowByRouter => {
                "Rows that only those files declare would be removed. Give no PATH, and narrow the run with `--router` or `--tag`."
            }
            Self::UseLab => "Add `--lab`.",
            Self::LeaveLab => "Leave out `--lab`.",
            Self::SavePlan => "Make one with `mikromcp plan --out FILE`.",
            Self::SavePlanAgain => "Remove it, and plan again with `--out`.",
            Self::ChooseOtherId => "Choose another id with `--id`, or edit that entry.",
            Self::ChooseOtherConfig => {
                "Write it with one key to a line, or name a new file with `--config` and copy the entry over."
            }
            Self::ChooseOtherEnvPrefix => {
                "Unset it, or choose other variables with `--env-prefix`."
            }
        };
        f.write_str(words)
    }
}

fn allow_lockout(may_be_rename: bool, kind: &LockoutKind) -> String {
    let rename = if may_be_rename {
        "If this is a rename, say so: add `$was: {name: OLD}` to the new row. "
    } else {
        ""
    };
    match kind {
        LockoutKind::OwnPassword => format!(
            "{rename}To change it, pass `--allow-lockout`. The apply goes on with the new password, and later runs need it too."
        ),
        LockoutKind::Path {
            may_reconnect,
            rescue,
        } => {
            let reconnect = if *may_reconnect {
                ", or pass `--reconnect` if the router gets a new address or port"
            } else {
                ""
            };
            format!(
                "{rename}Keep a way in{reconnect}. With `--allow-lockout` it is applied anyway, and {rescue}."
            )
        }
    }
}

fn without_guard(guard_is_forced: bool) -> &'static str {
    if guard_is_forced {
        "leave out `--guard always`"
    } else {
        "pass `--guard off`"
    }
}

/// An option of a plan that a message refers to. It displays as its flag, since only the command line sets it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlanOption {
    Reconnect,
    RotateSecrets,
}

impl fmt::Display for PlanOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reconnect => "--reconnect",
            Self::RotateSecrets => "--rotate-secrets",
        })
    }
}
