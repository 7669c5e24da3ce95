//! What is sent to the router for a value.
//!
//! A value is sent as it was written. The catalog's types are partly guesses, and a wrong one must not turn a right
//! file into a wrong write. Each exception here is a spelling that a router is known to need.

use super::{Field, Trait, Type, scalar};
use crate::base::text::Text;

impl Field {
    /// What to send so that the field holds `wanted`, or is unset, with its secrets marked. `None` is sent as `!field`.
    pub fn encode(&self, wanted: Option<&Text>) -> Option<Text> {
        let Some(text) = wanted else {
            return self.encode(Some(&self.cleared()?.into()));
        };
        let Some(typed) = text.as_str() else {
            return Some(self.conceal(text));
        };
        // A flag is set by being present, with no value.
        if self.kind == Type::Flag {
            match scalar::boolean(typed) {
                Some(true) => return Some(Text::default()),
                Some(false) => return None,
                None => {}
            }
        }
        Some(match self.needed_spelling(typed) {
            Some(needed) if needed != typed => self.conceal(&text.derive(needed)),
            _ => self.conceal(text),
        })
    }

    /// The value that clears the field. `None` where `!field` does.
    fn cleared(&self) -> Option<&str> {
        if self.is(Trait::Optional) || self.kind == Type::Flag {
            None
        } else if let Some(text) = self.clear.as_deref().or(self.default.as_deref()) {
            Some(text)
        } else if matches!(self.kind, Type::String | Type::Script) || self.is_multiple() {
            Some("")
        } else {
            (self.kind == Type::Bool).then_some("no")
        }
    }

    /// The spelling that the router needs in place of `typed`, if there is one.
    fn needed_spelling(&self, typed: &str) -> Option<String> {
        // Every switch takes `yes`, and some refuse `true`.
        if let Some(truth) = scalar::boolean(typed)
            && self.takes_yes_or_no()
        {
            return Some(if truth { "yes" } else { "no" }.into());
        }
        if self.is(Trait::Secret) {
            return None;
        }
        // A `set` changes only the words that it names, so the others must be denied by name.
        if self.is(Trait::Completed) {
            let completed = self.read_back(&typed.into()).ok()?;
            return Some(completed.as_str()?.to_owned());
        }
        // A number takes no `m` for minutes.
        if let Some(seconds) = self.whole_seconds(typed) {
            return Some(seconds.to_string());
        }
        // In a state, one value stands for both directions.
        if self.is(Trait::Pair) && !typed.is_empty() && !typed.contains('/') {
            // A value that we do not understand stays as it is, so that an error can quote it.
            let is_understood = self.read_back(&typed.into()).is_ok();
            return is_understood.then(|| format!("{typed}/{typed}"));
        }
        // A state may have blanks after its commas.
        if self.is_multiple() && !matches!(self.kind, Type::Any | Type::Composite) {
            return Some(self.list_items(typed).join(","));
        }
        None
    }

    fn takes_yes_or_no(&self) -> bool {
        self.kind == Type::Bool
            || (self.kind == Type::Any && !self.is(Trait::Secret))
            || self.words.iter().any(|word| word == "yes" || word == "no")
    }
}

#[cfg(test)]
mod tests {
    use crate::catalog::{menu, menus};

    fn sent(path: &str, written: &str) -> String {
        let (path, name) = path.split_once(' ').unwrap();
        let field = menu(path).unwrap().field(name).unwrap();
        field.encode(Some(&written.into())).unwrap().to_string()
    }

    #[test]
    fn a_value_is_respelled_only_where_the_router_needs_it() {
        for (path, written, expected) in [
            ("/ip/dhcp-server use-radius", "true", "yes"),
            ("/routing/table fib", "yes", ""),
            ("/queue/simple max-limit", "25M", "25M/25M"),
            ("/ip/firewall/filter dst-port", "!443, 80", "!443,80"),
            ("/interface/sstp-client keepalive-timeout", "2m", "120"),
        ] {
            assert_eq!(sent(path, written), expected, "{path}");
        }
        assert!(sent("/user/group policy", "read").contains("!write"));
    }

    #[test]
    fn no_field_respells_a_number_or_an_address() {
        use crate::catalog::Trait::{Completed, Pair};
        for menu in menus() {
            for field in menu.fields.values() {
                if field.is(Pair) || field.is(Completed) {
                    continue;
                }
                for written in ["0", "600", "25M", "0x10", "9,3", "192.0.2.1", "FD00::1"] {
                    let sent = field.encode(Some(&written.into())).unwrap();
                    assert_eq!(sent.as_str(), Some(written), "{} {}", menu.path, field.name);
                }
            }
        }
    }
}
