//! Faults that a test asks for.

use std::sync::Arc;
use std::time::Duration;

use super::Command;

/// What becomes of a request that a [`Fault`] strikes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// The request is served as usual: for counting, or for a hook alone.
    Pass,
    /// Refused with these words. A fault that names a menu also refuses commands inside scripts.
    Refuse(String),
    /// Not carried out, and answered with this HTTP status, or with a trap over the API.
    Status(u16),
    /// Not carried out; the connection is closed.
    DropBefore,
    /// Carried out; the connection is closed.
    DropAfter,
    /// Not carried out, and never answered.
    Stall,
    /// Carried out, and never answered.
    StallAfter,
    /// Carried out this much later, even if the client has gone. Later requests queue behind it.
    Delay(Duration),
    /// Carried out, and answered with bytes that mean nothing.
    Garbage,
}

pub(super) type Hook = Arc<dyn Fn(&Command) + Send + Sync>;

/// Strikes the next request, once, unless narrowed or repeated.
#[derive(Clone)]
pub struct Fault {
    effect: Effect,
    menu: Option<String>,
    verb: Option<String>,
    writes_only: bool,
    awaits_write: bool,
    spared: u64,
    left: u64,
    hook: Option<Hook>,
}

impl Fault {
    /// A fault for the next request of any kind.
    pub fn new(effect: Effect) -> Self {
        Self {
            effect,
            menu: None,
            verb: None,
            writes_only: false,
            awaits_write: false,
            spared: 0,
            left: 1,
            hook: None,
        }
    }

    /// Only requests to this menu.
    pub fn menu(self, menu: &str) -> Self {
        Self {
            menu: Some(menu.into()),
            ..self
        }
    }

    /// `print`, `add`, `set`, `remove`, `move`, `execute` and so on, on either transport.
    pub fn verb(self, verb: &str) -> Self {
        Self {
            verb: Some(verb.into()),
            ..self
        }
    }

    /// Only requests that ask for a change.
    pub fn writes(self) -> Self {
        Self {
            writes_only: true,
            ..self
        }
    }

    /// Only requests that come after a write to its menu, however many reads there were before that.
    pub fn after_write(self) -> Self {
        Self {
            awaits_write: true,
            ..self
        }
    }

    /// Starts at the `nth` matching request from now, counted from 1.
    pub fn nth(self, nth: u64) -> Self {
        Self {
            spared: nth.saturating_sub(1),
            ..self
        }
    }

    /// Strikes this many matching requests in a row.
    pub fn times(self, times: u64) -> Self {
        Self {
            left: times,
            ..self
        }
    }

    /// Strikes every matching request until the faults are cleared.
    pub fn forever(self) -> Self {
        self.times(u64::MAX)
    }

    /// Calls `hook` when a request is struck, before it is carried out or answered. It may use the lab.
    pub fn hook(self, hook: impl Fn(&Command) + Send + Sync + 'static) -> Self {
        Self {
            hook: Some(Arc::new(hook)),
            ..self
        }
    }

    fn strikes(&mut self, command: &Command) -> bool {
        let is_in_menu = self.menu.as_ref().is_none_or(|menu| command.menu == menu);
        if self.awaits_write {
            self.awaits_write = !(is_in_menu && command.is_write());
            return false;
        }
        let matches = is_in_menu
            && self.verb.as_ref().is_none_or(|verb| command.verb == verb)
            && (!self.writes_only || command.is_write());
        if !matches || self.left == 0 {
            return false;
        }
        if self.spared > 0 {
            self.spared -= 1;
            return false;
        }
        self.left -= 1;
        true
    }
}

#[derive(Clone, Default)]
pub(super) struct Faults(pub Vec<Fault>);

impl Faults {
    /// Every fault counts the request. Of those that strike it, the first with an effect wins.
    pub fn on_request(&mut self, command: &Command) -> (Effect, Vec<Hook>) {
        strike(self.0.iter_mut(), command)
    }

    /// As [`Faults::on_request`], for a login to the API. Only a fault that names that verb strikes one.
    pub fn on_login(&mut self, command: &Command) -> (Effect, Vec<Hook>) {
        let for_logins = self.0.iter_mut().filter(|fault| fault.verb.is_some());
        strike(for_logins, command)
    }

    /// The words with which a command inside a script is refused.
    pub fn in_script(&mut self, command: &Command) -> Option<String> {
        self.0
            .iter_mut()
            .find_map(|fault| match fault.effect.clone() {
                Effect::Refuse(words) if fault.menu.is_some() && fault.strikes(command) => {
                    Some(words)
                }
                _ => None,
            })
    }
}

fn strike<'a>(
    faults: impl Iterator<Item = &'a mut Fault>,
    command: &Command,
) -> (Effect, Vec<Hook>) {
    let mut effect = Effect::Pass;
    let mut hooks = Vec::new();
    for fault in faults {
        if fault.strikes(command) {
            hooks.extend(fault.hook.clone());
            if effect == Effect::Pass {
                effect = fault.effect.clone();
            }
        }
    }
    (effect, hooks)
}
