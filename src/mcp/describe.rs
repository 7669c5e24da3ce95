//! `describe_menu`: what the catalog knows of a menu.

use serde_json::{Value, json};

use super::call::Call;
use super::reply::Reply;
use super::steps;
use crate::catalog::{self, Field, Menu, Trait};
use crate::desired::menu_path;
use crate::error::{Error, Result};

/// The traits that bear on how a value is written.
const SHOWN_TRAITS: [Trait; 9] = [
    Trait::Required,
    Trait::Expected,
    Trait::List,
    Trait::Set,
    Trait::Pair,
    Trait::Negatable,
    Trait::NegatableItems,
    Trait::Secret,
    Trait::CreateOnly,
];

pub fn unknown_menu(path: &str) -> Error {
    let mut error = catalog::unknown_menu(path, "describe_menu");
    if catalog::is_status(path) {
        error.remedy = "`read_status` prints it.".into();
    }
    error
}

fn described(field: &Field) -> Value {
    let traits: Vec<_> = SHOWN_TRAITS
        .iter()
        .filter(|shown| field.is(**shown))
        .collect();
    let refers: Vec<_> = field.refers.iter().map(|target| &target.menu).collect();
    let mut all = json!({
        "type": field.kind, "or": field.or, "words": field.words, "range": field.range, "syntax": field.syntax,
        "aliases": field.aliases, "unit": field.unit, "evidence": field.evidence,
        "default": field.default, "refersTo": refers, "since": field.since, "until": field.until, "is": traits,
    });
    if let Value::Object(all) = &mut all {
        all.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
    }
    all
}

fn reference(menu: &Menu, below: &[&str]) -> Reply {
    let fields: Value = menu
        .fields
        .values()
        .map(|field| (field.name.as_str(), described(field)))
        .collect();
    let tools = steps::all().filter(|tool| tool.menus().contains(&menu.path));
    let tools: Value = tools
        .map(|tool| (tool.name.as_str(), tool.schema(false).clone()))
        .collect();
    let data = json!({
        "menu": menu.path, "kind": menu.kind, "key": menu.key, "fields": fields, "readOnly": menu.state,
        "stepTools": tools, "menus": below,
    });
    Reply::new(data.to_string(), data)
}

impl Call {
    pub fn describe_menu(&self) -> Result<Reply> {
        self.identity.check_tool(self.tool.name())?;
        let typed = self.text("menu").unwrap_or_default();
        if let Some(tool) = steps::find(typed) {
            let tools = json!({&tool.name: tool.schema(false)});
            let data = json!({"menus": tool.menus(), "stepTools": tools});
            return Ok(Reply::new(data.to_string(), data));
        }
        let path = menu_path(typed);
        if let Some(menu) = catalog::menu(&path) {
            let below: Vec<&str> = catalog::paths()
                .filter(|other| catalog::is_below(other, &path))
                .collect();
            return Ok(reference(menu, &below));
        }
        if let Some(menu) = catalog::status_menu(&path) {
            let data = json!({
                "menu": path, "kind": "status", "readOnly": menu.state, "menus": [],
                "note": "It only reports, and `read_status` prints it. Its rows may have more fields than these.",
            });
            return Ok(Reply::new(data.to_string(), data));
        }
        let fits = |menu: &&str| menu.contains(path.trim_start_matches('/'));
        let menus: Vec<&str> = catalog::paths().filter(fits).collect();
        let status_menus: Vec<&str> = catalog::status_paths().filter(fits).collect();
        if menus.is_empty() && status_menus.is_empty() {
            return Err(unknown_menu(&path));
        }
        let mut text = menus.join("\n");
        for menu in &status_menus {
            text += &format!("\n{menu} (only for `read_status`)");
        }
        let data = json!({"menus": menus, "statusMenus": status_menus});
        Ok(Reply::new(text.trim_start(), data))
    }
}
