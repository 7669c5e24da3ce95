//! Desired state as YAML.

use super::expr::{ESCAPED_OPEN, OPEN};
use super::syntax::menu::menu_or_unknown;
use super::{
    Block, Check, Condition, Desired, DesiredMenu, DesiredRow, End, Expectation, Issuance,
    KeptField, KeySource, MaxRemove, Selector, Test, Wanted,
};
use crate::base::text::{HIDDEN, Name, Text};
use crate::catalog::{self, Menu, Trait, scalar};
use crate::net::Family;
use crate::yaml::{Item, separate};

/// The item that loads as exactly `text`.
pub(crate) fn literal(text: &Text) -> Item {
    match text.as_str() {
        Some(text) => Item::Text(text.replace(OPEN, ESCAPED_OPEN)),
        None => Item::Map(vec![(
            "hex".into(),
            Item::Text(hex::encode_upper(text.as_bytes())),
        )]),
    }
}

/// A secret, or what is as often one as not: a container's variable, the contents of a file.
pub fn is_hidden(menu: &Menu, name: &str) -> bool {
    menu.is_secret(name) || menu.field_is(name, Trait::Private) && !menu.is_script(name)
}

/// A router's merged state, without its secrets.
///
/// A key cannot repeat, so where the blocks of a menu differ in what they own, further documents follow.
pub fn show(desired: &Desired) -> String {
    let mut documents: Vec<String> = Vec::new();
    if !desired.owned.is_empty() {
        let mut head = String::new();
        owned(desired).write_entry("own", &mut head);
        documents.push(head);
    }
    for (path, declared) in &desired.menus {
        for (at, section) in sections(declared, &menu_or_unknown(path))
            .into_iter()
            .enumerate()
        {
            documents.resize(documents.len().max(at + 1), String::new());
            separate(&mut documents[at]);
            section.write_entry(path, &mut documents[at]);
        }
    }
    let checks: Vec<Item> = desired.checks.iter().map(check).collect();
    let expect: Vec<Item> = desired.expect.iter().map(expectation).collect();
    for (key, items) in [("checks", checks), ("expect", expect)] {
        if !items.is_empty() {
            documents.resize(documents.len().max(1), String::new());
            separate(&mut documents[0]);
            Item::List(items).write_entry(key, &mut documents[0]);
        }
    }
    documents.join("---\n")
}

fn text(text: &str) -> Item {
    literal(&text.into())
}

fn expectation(expectation: &Expectation) -> Item {
    let mut entries: Vec<(Name, Item)> = Vec::new();
    let mut add = |key: &str, item: Item| entries.push((key.into(), item));
    if let Some(name) = &expectation.name {
        add("name", text(name));
    }
    for (key, ends) in [("from", &expectation.from), ("to", &expectation.to)] {
        add(key, Item::one_or_many(ends.iter().map(end).collect()));
    }
    let services = expectation.services.iter().map(|it| text(&it.to_string()));
    add(
        expectation.claim.key(),
        Item::one_or_many(services.collect()),
    );
    match expectation.family {
        Some(Family::V4) => add("family", "ipv4".into()),
        Some(Family::V6) => add("family", "ipv6".into()),
        None => {}
    }
    Item::Map(entries)
}

fn end(end: &End) -> Item {
    if end.members.is_empty() {
        return text(&end.label);
    }
    let members = end.members.iter();
    Item::Map(members.map(|(key, it)| (key.clone(), text(it))).collect())
}

fn check(check: &Check) -> Item {
    let mut entries: Vec<(Name, Item)> = Vec::new();
    let mut add = |key: &str, item: Item| entries.push((key.into(), item));
    if let Some(name) = &check.name {
        add("name", text(name));
    }
    match &check.test {
        Test::Standard if check.name.is_none() && check.within.is_none() => {
            return "standard".into();
        }
        Test::Standard => add("standard", "true".into()),
        Test::Ping { target, from } => {
            add("ping", text(target));
            if let Some(from) = from {
                add("from", text(&from.to_string()));
            }
        }
        Test::Resolve(name) => add("resolve", text(name)),
        Test::Rows(rows) => {
            add("menu", text(&rows.menu));
            for (key, conditions) in [("where", &rows.pick), ("expect", &rows.expect)] {
                if !conditions.is_empty() {
                    add(key, Item::Map(conditions.iter().map(condition).collect()));
                }
            }
            if let Some(count) = rows.count {
                add("count", text(&count.to_string()));
            }
        }
    }
    if let Some(within) = check.within {
        add("within", text(&scalar::show_duration(within)));
    }
    Item::Map(entries)
}

fn condition(condition: &Condition) -> (Name, Item) {
    let item = |typed: &Option<Text>| typed.as_ref().map_or(Item::Null, literal);
    let items = condition.typed().iter().map(item).collect();
    (condition.field.clone(), Item::one_or_many(items))
}

/// The owned menus, or `all` and the exceptions if that is shorter.
fn owned(desired: &Desired) -> Item {
    let mut exceptions = vec![Item::from("all")];
    for path in catalog::configurable_paths() {
        if !desired.owned.contains_key(path) {
            exceptions.push(Item::Text(format!("!{path}")));
        }
    }
    match exceptions.len() {
        1 => "all".into(),
        count if count < desired.owned.len() => Item::List(exceptions),
        _ => Item::List(
            desired
                .owned
                .keys()
                .map(|path| path.as_str().into())
                .collect(),
        ),
    }
}

/// `None` if there are none.
fn kept(fields: &[KeptField]) -> Option<Item> {
    let names = fields.iter().map(|field| field.name.as_str().into());
    (!fields.is_empty()).then(|| Item::List(names.collect()))
}

fn sections(declared: &DesiredMenu, menu: &Menu) -> Vec<Item> {
    if declared.is_settings {
        return declared
            .rows
            .iter()
            .map(|declared| row(declared, menu))
            .collect();
    }
    let (mut sections, mut section_of) = (Vec::<(Vec<(Name, Item)>, Vec<Item>)>::new(), Vec::new());
    for ownership in declared.blocks.iter().map(|block| ownership(block, menu)) {
        if sections.last().is_none_or(|(last, _)| *last != ownership) {
            sections.push((ownership, Vec::new()));
        }
        section_of.push(sections.len() - 1);
    }
    for declared in &declared.rows {
        sections[section_of[declared.block]]
            .1
            .push(row(declared, menu));
    }
    if let Some((_, rows)) = sections.last_mut() {
        let mark = [("$absent".into(), "true".into())];
        rows.extend(
            declared
                .absent
                .iter()
                .map(|absent| Item::Map([&terms(absent, menu)[..], &mark].concat())),
        );
    }
    let section = |(mut ownership, rows): (Vec<_>, _)| {
        if ownership.is_empty() {
            return Item::List(rows);
        }
        ownership.push(("rows".into(), Item::List(rows)));
        Item::Map(ownership)
    };
    sections.into_iter().map(section).collect()
}

fn ownership(block: &Block, menu: &Menu) -> Vec<(Name, Item)> {
    let ignore: Vec<_> = block
        .ignore
        .iter()
        .map(|ignore| Item::Map(terms(ignore, menu)))
        .collect();
    let max_remove = block.max_remove.map(|limit| match limit {
        MaxRemove::Rows(rows) => rows.to_string(),
        MaxRemove::Percent(percent) => format!("{percent}%"),
    });
    let entries = [
        (
            "prune",
            block.prune.map(|prune| Item::Text(prune.to_string())),
        ),
        (
            "scope",
            block
                .scope
                .as_ref()
                .map(|scope| Item::Map(terms(scope, menu))),
        ),
        ("ignore", (!ignore.is_empty()).then_some(Item::List(ignore))),
        ("keep", kept(&block.keep)),
        ("max-remove", max_remove.map(Item::Text)),
    ];
    entries
        .into_iter()
        .filter_map(|(key, item)| Some((key.into(), item?)))
        .collect()
}

fn row(row: &DesiredRow, menu: &Menu) -> Item {
    let fields = row.fields.iter().map(|field| {
        let item = match &field.value {
            Wanted::Unset => Item::Null,
            Wanted::Text(text) if !is_hidden(menu, &field.name) => literal(&text.shown()),
            Wanted::Withheld {
                around: Some(gapped),
                ..
            } if !is_hidden(menu, &field.name) => {
                literal(&Text::join(&gapped.pieces, HIDDEN).shown())
            }
            _ => HIDDEN.into(),
        };
        (field.name.clone(), item)
    });
    let anchors = [
        ("$was", &row.was),
        ("$before", &row.before),
        ("$after", &row.after),
    ];
    let anchors = anchors
        .into_iter()
        .filter_map(|(key, anchor)| Some((key.into(), Item::Map(terms(anchor.as_ref()?, menu)))));
    let replaces = row.replaces.then(|| ("$replace".into(), "true".into()));
    let is_new = row.is_new.then(|| ("$was".into(), Item::Null));
    let keep = kept(&row.keep).map(|names| ("$keep".into(), names));
    Item::Map(
        fields
            .chain(keep)
            .chain(is_new)
            .chain(anchors)
            .chain(row.issuance.as_deref().map(issuance))
            .chain(replaces)
            .collect(),
    )
}

fn issuance(issuance: &Issuance) -> (Name, Item) {
    match issuance {
        Issuance::Sign { authority: None } => ("$sign".into(), "self".into()),
        Issuance::Sign {
            authority: Some(name),
        } => (
            "$sign".into(),
            Item::Map(vec![("ca".into(), literal(name))]),
        ),
        Issuance::Import(import) => {
            let mut members = vec![("file".into(), Item::Text(import.file.clone()))];
            if import.key != KeySource::None {
                members.push(("key".into(), HIDDEN.into()));
            }
            ("$import".into(), Item::Map(members))
        }
    }
}

fn terms(selector: &Selector, menu: &Menu) -> Vec<(Name, Item)> {
    let term = |term: &super::Term| {
        let items = term.any_of.iter().map(|pattern| match pattern {
            Some(_) if is_hidden(menu, &term.name) => HIDDEN.into(),
            Some(pattern) => literal(&pattern.text.shown()),
            None => Item::Null,
        });
        (term.name.clone(), Item::one_or_many(items.collect()))
    };
    selector.terms.iter().map(term).collect()
}
