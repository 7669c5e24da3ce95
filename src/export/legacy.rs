//! The commands of older releases as the catalog's would have them, where the meaning is certain.

use super::statement::{Statement, Verb};
use crate::base::text::{Name, Text};
use crate::catalog::{self, Version};
use crate::model::Fields;

/// The fields that name a routing table, which RouterOS 6 made on first use.
const TABLE_FIELDS: [&str; 4] = ["routing-table", "routing-mark", "new-routing-mark", "table"];

/// Follows the two menus that changed shape within RouterOS 7. Returns the release that the result needs.
pub fn modernize(statement: &mut Statement) -> Option<Version> {
    if let Some(rest) = statement.path.strip_prefix("/interface/wifiwave2") {
        statement.path = ["/interface/wifi", rest].concat().into();
        return Some(Version::new(7, 13));
    }
    if statement.path != "/interface/ovpn-server/server"
        || statement.verb != Verb::Set
        || statement.pick.is_some()
    {
        return None;
    }
    let fields = &mut statement.fields;
    fields.set(
        "disabled",
        if fields.is_true("enabled") {
            "no"
        } else {
            "yes"
        },
    );
    fields.set("name", "ovpn-server1");
    fields.remove("enabled");
    statement.verb = Verb::Add;
    Some(Version::new(7, 17))
}

/// For RouterOS 6. Returns the fields that had to be left out, or why the whole command must be.
pub fn translate(statement: &mut Statement) -> Result<Vec<Name>, String> {
    if let Some(menu) = catalog::moved_from(&statement.path) {
        statement.path = menu.path.clone();
    }
    let Statement {
        path,
        fields,
        verb,
        unset,
        ..
    } = statement;
    let menu = catalog::menu(path).filter(|menu| !menu.routeros_6.differs);
    let menu = menu.ok_or("RouterOS 7 configures this differently")?;
    for (old, new) in &menu.routeros_6.renamed {
        if let Some(text) = fields
            .remove(old)
            .filter(|text| !text.is_empty() && text != "0.0.0.0")
        {
            let text = if *old == "start-tls" {
                tls(&text)
            } else {
                text
            };
            let items: Vec<_> = fields
                .get(new)
                .into_iter()
                .chain([&text])
                .map(Text::as_bytes)
                .collect();
            fields.set(new.clone(), items.join(&b','));
        }
    }
    if path == "/ip/route" {
        match fields.remove("type") {
            Some(kind) if kind == "blackhole" => fields.set("blackhole", ""),
            Some(kind) if kind != "unicast" => {
                return Err("RouterOS 7 has no routes of this type".into());
            }
            _ => {}
        }
    }
    if *verb == Verb::Add && menu.routeros_6.started_disabled && !fields.has("disabled") {
        fields.set("disabled", "yes");
    }
    if *verb == Verb::Add && path == "/user/group" {
        let policies = fields
            .str("policy")
            .split(',')
            .filter(|word| !word.ends_with("dude") && !word.ends_with("tikapp"));
        fields.set("policy", policies.collect::<Vec<_>>().join(","));
    }
    unset.retain(|name| menu.field(name).is_some());
    let mut lost = Vec::new();
    fields.retain(|name, text| {
        let field = menu
            .field(name)
            .filter(|field| field.exists_in(Version::CATALOG));
        let fits = field.map_or(menu.is_identity(name), |field| {
            field.read_back(text).err().is_none_or(|bad| !bad.sure)
        });
        lost.extend((!fits && !text.is_empty()).then(|| Name::from(name)));
        fits
    });
    match lost.first() {
        // With a matcher missing, the rule would match more.
        Some(name) if menu.holds_rules() => Err(format!("RouterOS 7 does not take its `{name}`")),
        _ => Ok(lost),
    }
}

fn tls(start_tls: &Text) -> Text {
    match start_tls.as_bytes() {
        b"yes" => "starttls".into(),
        b"tls-only" => "yes".into(),
        _ => start_tls.clone(),
    }
}

/// The `add` of each routing table that `statements` use.
pub fn routing_tables(statements: &[Statement]) -> Vec<Statement> {
    let mut seen = foldhash::HashSet::from_iter([Text::from("main"), Text::default()]);
    let uses = statements
        .iter()
        .filter(|statement| statement.path.starts_with("/ip") || statement.path == "/routing/rule");
    let uses = uses.flat_map(|statement| {
        TABLE_FIELDS
            .iter()
            .filter_map(move |name| Some((statement, statement.fields.get(name)?)))
    });
    uses.map(|(statement, name)| {
        (
            statement,
            Text::from(
                name.as_bytes()
                    .strip_prefix(b"!")
                    .unwrap_or(name.as_bytes()),
            ),
        )
    })
    .filter(|(_, name)| seen.insert(name.clone()))
    .map(|(statement, name)| Statement {
        place: statement.place.clone(),
        path: "/routing/table".into(),
        verb: Verb::Add,
        pick: None,
        before: None,
        fields: Fields::from([("name", name), ("fib", Text::default())]),
        unset: Vec::new(),
    })
    .collect()
}
