//! The form of `table.yaml`, and the schemas that follow from it.

use std::sync::{LazyLock, OnceLock};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::text::Name;
use crate::error::{Category, Code};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct StepTool {
    #[serde(skip)]
    pub name: String,
    pub about: String,
    pub(super) menu: Name,
    /// Where the row is looked for if `menu` lacks it.
    pub(super) fallback: Option<Fallback>,
    #[serde(rename = "is")]
    traits: Vec<ToolTrait>,
    /// With none, the tool has no `action` and always updates.
    pub(super) actions: Vec<Name>,
    /// Actions that do not mean what they usually do.
    pub(super) special: IndexMap<Name, Special>,
    pub(super) conflict: Option<Name>,
    pub(super) not_found: Option<Name>,
    /// The key under which a result holds a row that was already there.
    pub record: Option<String>,
    pub(super) needs_one: Option<NeedsOne>,
    pub(super) params: IndexMap<Name, Param>,
    #[serde(skip)]
    schemas: [OnceLock<Value>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolTrait {
    Destructive,
    NotIdempotent,
    IncludesDynamic,
    /// An add that finds its row may leave out what a new row would need.
    NeedsOnlyToCreate,
    ReturnsPublicKey,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fallback {
    pub menu: Name,
    /// The fields that have another name there.
    pub fields: IndexMap<Name, Name>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Special {
    pub sets: IndexMap<Name, String>,
    /// The action is a RouterOS command, and `sets` only its effect.
    pub command: bool,
    /// An update of this one parameter.
    pub only: Option<Name>,
    pub imperative: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NeedsOne {
    pub action: Name,
    pub of: Vec<Name>,
    pub code: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Param {
    about: Option<String>,
    /// JSON Schema keywords. The type is `string` unless they say otherwise.
    pub schema: Map<String, Value>,
    #[serde(rename = "is")]
    traits: Vec<ParamTrait>,
    /// The RouterOS field. In the file, only if it is not the parameter's name in kebab case.
    pub field: Name,
    /// The actions that cannot do without it, and the code that each raises.
    pub needs: IndexMap<Name, Name>,
    /// It counts only while this parameter has this value.
    pub when: Option<[Name; 2]>,
    /// RouterOS's word for a value; empty if it sends nothing.
    pub spelled: IndexMap<String, String>,
    pub times: Option<u64>,
    /// The field that takes the port of `host:port`.
    pub port_field: Option<Name>,
    /// The rule's `action`, without which the value does nothing.
    pub implies: Option<Name>,
    /// RouterOS has no such field; this is what to do instead.
    pub refused: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ParamTrait {
    Required,
    /// Says which row. If it is omitted, the row must lack it.
    Identity,
    /// If it is given, says which row in every action but an add.
    Narrows,
    /// An add compares it even when it is omitted.
    Exact,
    Cidr,
    /// Loses its control characters.
    OneLine,
    /// An add sends it even when it is empty.
    MayBeEmpty,
    /// Runs down on the router, and makes the row dynamic.
    Countdown,
    /// The last part of the menu's path.
    Submenu,
    /// The id of the row that a new one goes before.
    Anchor,
}

static TABLE: LazyLock<IndexMap<String, StepTool>> = LazyLock::new(|| {
    let mut table: IndexMap<String, StepTool> = serde_yaml::from_str(include_str!("table.yaml"))
        .expect("the table is built in, and tests run every tool");
    for (name, tool) in &mut table {
        tool.name.clone_from(name);
        for (name, param) in &mut tool.params {
            if param.field.is_empty() {
                param.field = kebab_case(name);
            }
        }
    }
    table
});

/// `nextPool` becomes `next-pool`.
fn kebab_case(name: &str) -> Name {
    let mut kebab = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            kebab.push('-');
        }
        kebab.extend(letter.to_lowercase());
    }
    kebab.into()
}

pub fn all() -> impl Iterator<Item = &'static StepTool> {
    TABLE.values()
}

pub fn find(name: &str) -> Option<&'static StepTool> {
    TABLE.get(name)
}

/// The error codes that only step tools return, each with what it means.
pub fn codes() -> Vec<(Code, String)> {
    let mut meanings: IndexMap<Code, Vec<String>> = IndexMap::new();
    let mut add = |category, name: &Name, meaning: String| {
        let known = meanings.entry(Code::Other(category, name.clone()));
        known.or_default().push(meaning);
    };
    for tool in all() {
        let name = &tool.name;
        if let Some(code) = &tool.conflict {
            let meaning = format!("`{name}` was to add a row that exists, with other values.");
            add(Category::Conflict, code, meaning);
        }
        if let Some(code) = &tool.not_found {
            let meaning = format!("`{name}` names a row that the router does not have.");
            add(Category::NotFound, code, meaning);
        }
        if let Some(needs) = &tool.needs_one {
            let choices = needs.of.join("`, `");
            let meaning = format!("`{name}` needs one of `{choices}` to {}.", needs.action);
            add(Category::Validation, &needs.code, meaning);
        }
        for (parameter, param) in &tool.params {
            for (action, code) in &param.needs {
                let meaning = format!("`{name}` needs `{parameter}` to {action}.");
                add(Category::Validation, code, meaning);
            }
        }
    }
    let joined = meanings.into_iter();
    joined.map(|(code, all)| (code, all.join(" "))).collect()
}

impl Param {
    pub fn is(&self, wanted: ParamTrait) -> bool {
        self.traits.contains(&wanted)
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.schema
            .get("enum")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    fn property(&self) -> Value {
        let mut property = Map::from_iter([("type".to_owned(), json!("string"))]);
        property.extend(self.schema.clone());
        let actions: Vec<&str> = self.needs.keys().map(Name::as_str).collect();
        let when = self
            .when
            .as_ref()
            .map(|[name, value]| format!("Only where `{name}` is `{value}`."));
        let needed = (!actions.is_empty()).then(|| format!("Needed for: {}.", actions.join(", ")));
        let refused = self
            .refused
            .as_ref()
            .map(|instead| format!("Refused: RouterOS 7 lacks it. {instead}"));
        let sentences: Vec<String> = [self.about.clone(), when, needed, refused]
            .into_iter()
            .flatten()
            .collect();
        if !sentences.is_empty() {
            property.insert("description".into(), sentences.join(" ").into());
        }
        property.into()
    }
}

impl StepTool {
    pub fn is(&self, wanted: ToolTrait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Every menu that it can write.
    pub fn menus(&self) -> Vec<Name> {
        match self
            .params
            .values()
            .find(|param| param.is(ParamTrait::Submenu))
        {
            Some(param) => param
                .words()
                .map(|word| format!("{}/{word}", self.menu).into())
                .collect(),
            None => [&self.menu]
                .into_iter()
                .chain(self.fallback.as_ref().map(|other| &other.menu))
                .cloned()
                .collect(),
        }
    }

    /// The schema of its parameters. Only as a tool on its own does it take a confirmation token.
    pub fn schema(&self, on_its_own: bool) -> &Value {
        self.schemas[usize::from(on_its_own)].get_or_init(|| self.build_schema(on_its_own))
    }

    fn build_schema(&self, on_its_own: bool) -> Value {
        let mut properties = json!({"routerId": {"type": "string"}});
        let mut required = Vec::new();
        if !self.actions.is_empty() {
            properties["action"] = json!({"type": "string", "enum": self.actions});
            required.push("action");
        }
        for (name, param) in &self.params {
            properties[name.as_str()] = param.property();
            if param.is(ParamTrait::Required) {
                required.push(name);
            }
        }
        properties["dryRun"] = json!({"type": "boolean", "default": false});
        if on_its_own {
            properties["confirmationToken"] = json!({"type": "string"});
        }
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }

    /// The parameters that hold an IPv4 prefix, which the schema does not show.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.params
            .iter()
            .filter(|(_, param)| param.is(ParamTrait::Cidr))
            .map(|(name, _)| name.as_str())
    }
}
