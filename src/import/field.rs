//! Which of a row's values are worth declaring, and how a person would spell them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::options::Options;
use crate::base::text::Text;
use crate::catalog::{Field, Menu, Trait, Type, Version, scalar};
use crate::desired::show::literal;
use crate::model::{Fields, Row, Table};
use crate::yaml::Item;

/// The fields of one row that are to be declared, with their values.
pub type Values<'m> = Vec<(&'m Field, Text)>;

/// A secret that a router leaves out of what it shows, and the field and word that give it away.
const IMPLIED_SECRETS: [(&str, &str, &str); 9] = [
    ("password", "user", ""),
    ("password", "name", ""),
    ("private-key", "listen-port", ""),
    ("secret", "address", ""),
    ("secret", "peer", ""),
    ("ipsec-secret", "use-ipsec", "e"),
    ("passphrase", "authentication-types", "psk"),
    (
        "security.passphrase",
        "security.authentication-types",
        "psk",
    ),
    ("wpa2-pre-shared-key", "authentication-types", "wpa2-psk"),
];

/// Where `password` goes with `name`, and not with `user`.
const ACCOUNTS: [&str; 5] = [
    "/ip/hotspot/user",
    "/ip/socks/users",
    "/ppp/secret",
    "/user",
    "/user-manager/user",
];

/// An interface starts with one of these, by its type.
const FACTORY_QUEUES: [&str; 3] = ["no-queue", "only-hardware-queue", "wireless-default"];

/// Boards ship with an `l2mtu` in this range, and nothing shows which.
const FACTORY_L2MTU: RangeInclusive<u32> = 1514..=1600;

/// Whether a port is the only one of several with its `l2mtu`. Then someone has probably set it.
pub fn has_l2mtu_of_its_own(table: &Table, port: &Fields) -> bool {
    let is_alike = |row: &&Arc<Row>| row.fields.get("l2mtu") == port.get("l2mtu");
    port.has("default-name") && table.len() > 1 && table.rows().filter(is_alike).count() == 1
}

/// Whether a value is not worth declaring even where an export spells it out, as every export does with these.
/// A `network` that stayed behind when its `address` is edited would be wrong.
pub fn follows_from_row(field: &Field, text: &Text, row: &Fields, options: &Options) -> bool {
    matches!(
        field.name.as_str(),
        "network" | "owner" | "orig-mac-address"
    ) && field.is(Trait::Generated)
        && is_as_generated(&field.name, text, row, options)
}

/// Whether a router has `text` without being told.
pub fn is_known_default(field: &Field, text: &Text, row: &Fields, options: &Options) -> bool {
    if field.is(Trait::Ticking) || (field.is(Trait::WriteOnly) && !field.is(Trait::Secret)) {
        return true;
    }
    let is_hardware = row.has("default-name");
    match field.name.as_str() {
        // `prune` clears it, and some menus set it on a new row.
        "disabled" => field.canonical(text) == "false" && field.canonical_default() == "false",
        "name" => is_hardware && row.get("default-name") == Some(text),
        "queue" if !row.has("name") && row.has("interface") => {
            FACTORY_QUEUES.iter().any(|queue| text == queue)
        }
        name if field.is(Trait::Generated) => is_as_generated(name, text, row, options),
        _ if let Some(preset) = &field.preset => field.canonical(text) == preset.as_str(),
        _ if field.default.is_some() => {
            let canonical = field.canonical(text);
            // An export prints a value because it is not the default in that release.
            canonical == field.canonical_default()
                && (!options.from_export || field.is(Trait::Confirmed) || canonical.is_empty())
        }
        // With no default on record, a `no` may be a choice.
        _ if field.kind == Type::Bool => false,
        _ => field.is_as_absent(text),
    }
}

/// Whether the router made up `text` for the field `name`, and nobody chose it.
fn is_as_generated(name: &str, text: &Text, row: &Fields, options: &Options) -> bool {
    let is_hardware = row.has("default-name");
    match name {
        "owner" | "orig-mac-address" => true,
        "network" => scalar::prefix(row.str("address"))
            .is_some_and(|net| *text == *net.network().to_string()),
        "mac-address" if is_hardware => row
            .get("orig-mac-address")
            .or(row.get("radio-mac"))
            .map_or(!options.from_export, |own| own == text),
        "radio-mac" => is_hardware,
        "l2mtu" => {
            let size: u32 = text.lossy().parse().unwrap_or(0);
            let has_large_packets = row.str("mtu").parse().is_ok_and(|mtu: u32| mtu > 1500);
            size == 0 || (FACTORY_L2MTU.contains(&size) && !has_large_packets)
        }
        _ => text.is_empty(),
    }
}

/// The secrets that `row` must have, though it does not show them.
pub fn implied_secrets<'a>(
    menu: &'a Menu,
    row: &'a Fields,
    options: &'a Options,
) -> impl Iterator<Item = &'a Field> {
    let applies = |(_, sign, word): &&(&str, &str, &str)| {
        row.has(sign)
            && row.str(sign).contains(word)
            && (*sign != "name" || ACCOUNTS.contains(&menu.path.as_str()))
    };
    let fields = IMPLIED_SECRETS
        .iter()
        .filter(applies)
        .filter_map(|(name, ..)| menu.field(name));
    fields.filter(|field| {
        row.get(&field.name).is_none() && (options.from_export || field.is(Trait::WriteOnly))
    })
}

/// `yes` for `true`, `25M` for `25000000`, and a policy without the words that it denies.
fn usual_spelling(field: &Field, text: &Text, whole: &str) -> Option<String> {
    Some(match field.kind {
        Type::Bool | Type::Flag if field.canonical(text) == "true" => "yes".into(),
        Type::Bool | Type::Flag => "no".into(),
        Type::Rate => whole
            .split('/')
            .map(scalar::show_rate)
            .collect::<Vec<_>>()
            .join("/"),
        Type::Script => whole.replace("\r\n", "\n"),
        _ if field.is(Trait::Completed) => whole
            .split(',')
            .filter(|word| !word.starts_with('!'))
            .collect::<Vec<_>>()
            .join(","),
        _ => return None,
    })
}

/// `jan/02/2021`, for a release from before RouterOS wrote `2021-01-02`.
pub fn early_date(field: &Field, text: &Text, version: Version) -> Option<String> {
    if field.kind != Type::Date || version >= Version::new(7, 10) {
        return None;
    }
    let date = scalar::date(text.as_str()?)?;
    Some(date.strftime("%b/%d/%Y").to_string().to_lowercase())
}

/// `text` as a person would write it, with the same meaning.
pub fn spell(field: &Field, text: &Text) -> Item {
    let Some(whole) = text.as_str() else {
        return literal(text);
    };
    let nicer = usual_spelling(field, text, whole)
        .filter(|nicer| field.canonical(&nicer.as_str().into()) == field.canonical(text));
    let whole = nicer.as_deref().unwrap_or(whole);
    let is_list = field.is_multiple()
        && field.kind != Type::Composite
        && whole.contains(',')
        && !(whole.starts_with('!') && field.is(Trait::Negatable));
    if is_list {
        Item::List(whole.split(',').map(|item| literal(&item.into())).collect())
    } else {
        literal(&whole.into())
    }
}
