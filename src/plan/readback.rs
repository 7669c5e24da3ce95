//! A row that reads back otherwise than it was written, in a way that the catalog does not foresee.
//!
//! A *mismatch* is one such field. It is *certain* if it is known to mean something else, and *alarming* if
//! it very likely does, or if too much would depend on it, as on a matcher or a password. Either way the
//! apply is undone. Otherwise it may be a *habit* of the router's, and the row is kept with a warning,
//! provided that later plans can still tell which row it is.

use foldhash::HashSet;
use ipnet::Ipv6Net;

use super::edit::{holds, live_value};
use super::report::secrets;
use super::{Goal, Options, Snapshot, Step, Verb, diff, requests};
use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait, Type, scalar};
use crate::error::Code;
use crate::model::{Fields, MASK};

/// A field that does not read back as it was written.
pub struct Mismatch {
    /// Its name.
    pub field: Name,
    /// False if it may be only a spelling that we do not know, or a value that cannot be read.
    pub is_certain: bool,
    /// Whether a router could have made the live value out of ours. See [`resembles`].
    pub may_be_habit: bool,
    /// Whether the row must not be kept like this, although it may well be the one that we wrote.
    pub is_alarming: bool,
}

/// How `live` differs from what `step` wrote. Fields that cannot be read back are passed over.
pub fn mismatches(step: &Step, live: &Fields) -> Vec<Mismatch> {
    step.changed()
        .filter_map(|name| mismatch(step, live, name))
        .collect()
}

fn mismatch(step: &Step, live: &Fields, name: &Name) -> Option<Mismatch> {
    let menu = &step.menu;
    let wanted = step
        .written()
        .find(|(written, _)| *written == name)
        .map(|(_, text)| text);
    let field = menu.field(name);
    let is_secret = menu.field_is(name, Trait::Secret);
    let is_generated = wanted.is_some_and(|text| text == "auto" || text.is_empty())
        && (is_secret || menu.field_is(name, Trait::Generated));
    let is_hidden = is_secret && matches!(live.str(name), "" | MASK);
    let is_unreadable = field.is_some_and(|field| !field.reads_back());
    if is_generated
        || is_hidden
        || is_unreadable
        || holds(menu, live, name, wanted)
        || live.hides(menu, name)
    {
        return None;
    }
    // Outside rules, an unset field may come back with a default or an inherited value.
    let may_be_filled_in = wanted.is_none() && menu.group.is_none();
    let is_certain = !may_be_filled_in
        && !is_secret
        && !may_be_hidden(step, live, name)
        && !menu.field_is(name, Trait::CreateOnly)
        && !field.is_none_or(Field::has_unknown_spellings);
    let is_alarming = match (field, wanted) {
        (Some(field), Some(written)) => is_alarming(menu, live, field, written),
        _ => false,
    };
    Some(Mismatch {
        field: name.clone(),
        is_certain,
        may_be_habit: wanted.is_some_and(|text| resembles(menu, live, name, text)),
        is_alarming,
    })
}

/// Whether what the row shows in `field` is too unlike `written` to be kept, however little the catalog knows.
fn is_alarming(menu: &Menu, live: &Fields, field: &Field, written: &Text) -> bool {
    let Some(shown) = live_value(menu, live, &field.name) else {
        return is_lost(field, written);
    };
    if field.is(Trait::Secret) {
        // A key may be stored in another form, as WireGuard clamps the bits of a private one.
        let is_key = field.kind != Type::String
            || field.name.ends_with("private-key")
            || field.name.starts_with("static-key");
        let is_masked = shown.as_bytes().iter().all(|byte| *byte == b'*');
        return !is_key && !is_masked;
    }
    if is_respelling(&written.lossy(), &shown.lossy()) {
        return false;
    }
    let (written, shown) = (field.canonical(written), field.canonical(shown));
    field.is(Trait::Restricts) || is_another_value(field, &written.lossy(), &shown.lossy())
}

/// Whether a field that the row does not show has been dropped. An optional field, such as `to-addresses` or a
/// Wi-Fi `vlan-id`, is shown whenever it is set, unless the value is just a way to say "off".
fn is_lost(field: &Field, written: &Text) -> bool {
    let says_off = matches!(&*written.lossy(), "" | "0" | "no" | "false")
        || field.may_take_keyword(written.as_bytes());
    field.is(Trait::Optional) && !says_off
}

/// Whether the two are plainly different things of one sort: two numbers, two addresses, or two known words.
fn is_another_value(field: &Field, written: &str, shown: &str) -> bool {
    if let (Some(written), Some(shown)) = (scalar::prefix(written), scalar::prefix(shown)) {
        // Many fields drop the host bits.
        return written != shown && written.trunc() != shown;
    }
    let is_number = |text| field.kind == Type::Int && scalar::integer(text).is_some();
    let is_known = |item: &str| field.words.iter().any(|word| word == item);
    let are_words = |text: &str| text.split(',').all(is_known);
    (is_number(written) && is_number(shown)) || (are_words(written) && are_words(shown))
}

/// Whether a field that the row does not show may be in force all the same. That is not assumed where
/// its loss would let more through, as with the `src-address` of a rule or `disabled=yes`.
fn may_be_hidden(step: &Step, live: &Fields, name: &Name) -> bool {
    live_value(&step.menu, live, name).is_none()
        && !matches!(name.as_str(), "disabled" | "comment")
        && !step.menu.field_is(name, Trait::Restricts)
        && !step.menu.field_is(name, Trait::Switch)
}

/// Whether the live value looks like something that a router makes of `written`, and not like
/// another value: it is left out, in another case, or completed as `/disk1/data` is of `disk1/data`.
pub(super) fn resembles(menu: &Menu, live: &Fields, name: &str, written: &Text) -> bool {
    if matches!(name, "disabled" | "comment") || written.is_empty() {
        return false;
    }
    match live_value(menu, live, name) {
        Some(shown) => is_respelling(&written.lossy(), &shown.lossy()),
        None => true,
    }
}

fn is_respelling(written: &str, shown: &str) -> bool {
    const JOINTS: [char; 5] = ['/', ':', '.', '@', '%'];
    let (written, shown) = (written.to_lowercase(), shown.to_lowercase());
    if let (Some(written), Some(shown)) = (groups_of(&written), groups_of(&shown)) {
        let mut pairs = written.into_iter().zip(shown);
        return pairs.all(|(ours, theirs)| ours == 0 || ours == theirs);
    }
    // `80` is not completed to `8080`, nor `ether2` to `ether2,ether3`.
    shown.match_indices(&written).any(|(start, _)| {
        let (before, after) = (&shown[..start], &shown[start + written.len()..]);
        (before.is_empty() || before.ends_with(JOINTS))
            && (after.is_empty() || after.starts_with(JOINTS))
    })
}

/// The eight groups of an IPv6 address, with or without a prefix length.
fn groups_of(text: &str) -> Option<[u16; 8]> {
    let address = text.parse::<Ipv6Net>().map(|net| net.addr());
    Some(address.or_else(|_| text.parse()).ok()?.segments())
}

/// The rows that a second run would add, or would have to ask about, although the first has just written them.
pub struct Unrecognised(HashSet<(Name, Vec<(Name, Text)>)>);

impl Unrecognised {
    /// Plans `goal` again for the router as it is `now`, as far as the pairing of rows.
    pub fn find(goal: &Goal, now: &Snapshot, options: &Options) -> Self {
        let steps = match &*secrets::prepare(goal, now) {
            // This reads nothing that the first plan has not read, so it cannot ask for more.
            Goal::State(desired) => diff::steps(desired, now, options).unwrap_or_default().steps,
            Goal::Requests(all) => requests::steps(all, now).steps,
            // An undo finds its rows by their ids.
            Goal::Undo(_) => Vec::new(),
        };
        let is_ambiguous = |step: &Step| {
            let error = step.error.as_ref();
            error.is_some_and(|error| error.code == Code::AmbiguousMatch)
        };
        let adds = steps
            .iter()
            .filter(|step| step.verb == Verb::Create && (step.writes() || is_ambiguous(step)));
        Self(adds.map(asked_for).collect())
    }

    /// Whether the row of this step of the first run is among them.
    pub fn contains(&self, step: &Step) -> bool {
        self.0.contains(&asked_for(step))
    }
}

/// The row as the files or the request have it, which is the same in every run.
fn asked_for(step: &Step) -> (Name, Vec<(Name, Text)>) {
    let mut values = Vec::new();
    for field in &step.declaration.fields {
        values.extend(field.text().map(|text| (field.name.clone(), text.clone())));
    }
    if values.is_empty() {
        values.extend(
            step.written()
                .map(|(name, text)| (name.clone(), text.clone())),
        );
    }
    (step.menu.path.clone(), values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_completed_value_is_told_from_another_one() {
        let cases = [
            ("disk1/data", "/disk1/data", true),
            ("a/web", "ghcr.io/a/web:latest", true),
            ("nas.LAN", "nas.lan", true),
            ("192.0.2.1", "192.0.2.1/32", true),
            ("::1/64", "2001:db8::1/64", true),
            ("2001:db8::1", "2001:db8::2", false),
            ("192.0.2.1", "192.0.2.11", false),
            ("80", "8080", false),
            ("ether2", "ether2,ether3", false),
            ("web", "web-2", false),
        ];
        for (written, shown, expected) in cases {
            assert_eq!(is_respelling(written, shown), expected, "{written} {shown}");
        }
    }
}
