//! From a step's parameters to the planner's request.

use serde_json::{Map, Value};

use super::table::{Param, ParamTrait as Is, StepTool, ToolTrait};
use crate::base::text::{Name, Printable, Text};
use crate::error::{Category, Code, Error, Result};
use crate::model::{Fields, Id};
use crate::plan::{Intent, Request};

/// One entry of `steps`, with valid parameters.
#[derive(Clone)]
pub struct StepCall {
    pub tool: &'static StepTool,
    pub params: Map<String, Value>,
    pub request: Request,
}

impl StepCall {
    pub fn is_dry_run(&self) -> bool {
        self.params.get("dryRun") == Some(&Value::Bool(true))
    }
}

pub fn unsupported(what: &str) -> Error {
    let message = format!(
        "`{}` changes no configuration, so it cannot be planned or undone",
        Printable(what)
    );
    Error::new(
        Code::UnsupportedStep,
        message,
        "Leave this step out. To look at a router, use `read_status`, `read_log` or `diagnose`.",
    )
}

/// One parameter of one step.
struct Argument<'a> {
    name: &'a Name,
    param: &'a Param,
    /// As RouterOS spells it, or else the default.
    text: Option<String>,
    is_given: bool,
}

fn unencodable(name: &str, why: &str, remedy: &str) -> Error {
    Error::new(Code::InvalidParameter, format!("`{name}` {why}"), remedy).with("parameter", name)
}

fn is_add(action: &str) -> bool {
    matches!(action, "add" | "create")
}

impl<'a> Argument<'a> {
    fn new(
        name: &'a Name,
        param: &'a Param,
        params: &Map<String, Value>,
        action: &str,
    ) -> Result<Self> {
        let is_blank = |value: &Value| value == "" && is_add(action) && !param.is(Is::MayBeEmpty);
        let given = params
            .get(name.as_str())
            .filter(|value| param.is(Is::Required) || !is_blank(value));
        if let (Some(_), Some(instead)) = (given, &param.refused) {
            return Err(unencodable(
                name,
                "has no field in RouterOS 7",
                &format!("Leave it out. {instead}"),
            ));
        }
        let text = given
            .or(param.schema.get("default"))
            .map(|value| match value {
                Value::String(text) if param.is(Is::OneLine) => {
                    text.replace(|c: char| c.is_ascii_control(), "")
                }
                Value::String(text) if param.is(Is::Cidr) && !text.contains('/') => {
                    format!("{text}/32")
                }
                Value::String(text) => param.spelled.get(text).unwrap_or(text).clone(),
                // JSON Schema counts `10.0` as an integer.
                Value::Number(number) => {
                    format!(
                        "{:.0}",
                        number.as_f64().unwrap_or_default() * param.times.unwrap_or(1) as f64
                    )
                }
                other => other.to_string(),
            });
        // An empty identity would pick whichever row happens to lack the field.
        let names_row = param.is(Is::Identity) || param.is(Is::Narrows);
        if param.is(Is::Required) && names_row && text.as_deref() == Some("") {
            return Err(unencodable(
                name,
                "is empty, so it names no row",
                "Give it a value.",
            ));
        }
        let clears_field = !is_add(action) && !names_row && param.needs.is_empty();
        let may_be_empty = param.is(Is::MayBeEmpty) || clears_field;
        Ok(Self {
            name,
            param,
            text: text.filter(|text| may_be_empty || !text.is_empty()),
            is_given: given.is_some(),
        })
    }

    fn wanted(&self) -> (Name, Option<Text>) {
        (
            self.param.field.clone(),
            self.text.as_deref().map(Text::from),
        )
    }

    fn is_sent(&self) -> bool {
        !self.param.is(Is::Submenu) && !self.param.is(Is::Anchor)
    }

    /// The fields that it sends.
    fn fields(&self) -> Result<Vec<(Name, Text)>> {
        let text = match &self.text {
            Some(text) if self.is_sent() => text.as_str(),
            _ => return Ok(Vec::new()),
        };
        let field = self.param.field.clone();
        // More colons than one, with no brackets, make an IPv6 address.
        let split = text
            .rsplit_once(':')
            .filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
        Ok(match (&self.param.port_field, split, &self.param.implies) {
            (Some(_), Some((_, port)), _) if port.parse::<u16>().is_err() => {
                return Err(unencodable(
                    self.name,
                    "does not end in a port",
                    "Write `host`, or `host:port`.",
                ));
            }
            (Some(port_field), Some((host, port)), _) => {
                vec![
                    (field, host.trim_matches(['[', ']']).into()),
                    (port_field.clone(), port.into()),
                ]
            }
            (Some(_), None, _) => vec![(field, text.trim_matches(['[', ']']).into())],
            (_, _, Some(action)) => vec![
                (field, text.into()),
                ("action".into(), action.as_str().into()),
            ],
            _ => vec![(field, text.into())],
        })
    }
}

fn fields<'a>(arguments: impl Iterator<Item = &'a Argument<'a>>) -> Result<Fields> {
    let mut fields = Fields::default();
    for argument in arguments {
        for (name, text) in argument.fields()? {
            if fields.get(&name).is_some() {
                let why = format!(
                    "needs another `{name}` than the parameter before it, and a rule has only one"
                );
                return Err(unencodable(argument.name, &why, "Use one step for each."));
            }
            fields.set(name, text);
        }
    }
    Ok(fields)
}

fn add(arguments: &[Argument], incomplete: Option<Error>) -> Result<Intent> {
    let mut compared = Vec::new();
    for argument in arguments
        .iter()
        .filter(|argument| argument.is_sent() && !argument.param.is(Is::Identity))
    {
        match &argument.text {
            Some(_) if argument.param.is(Is::Countdown) => {
                compared.push(("dynamic".into(), Some("true".into())))
            }
            _ if argument.param.is(Is::Exact) || argument.param.is(Is::Countdown) => {
                compared.push(argument.wanted())
            }
            _ if argument.is_given => {
                compared.extend(
                    argument
                        .fields()?
                        .into_iter()
                        .map(|(name, text)| (name, Some(text))),
                );
            }
            _ => {}
        }
    }
    let anchor = arguments
        .iter()
        .filter(|argument| argument.param.is(Is::Anchor))
        .find_map(|argument| {
            let id = Id::parse(argument.text.as_ref()?.as_bytes());
            let remedy = "Give an id such as `*A`. `read_state` lists them.";
            Some(id.ok_or_else(|| unencodable(argument.name, "is not the id of a rule", remedy)))
        });
    Ok(Intent::Add {
        fields: fields(arguments.iter())?,
        compared,
        before: anchor.transpose()?,
        incomplete,
    })
}

impl StepTool {
    /// `params` must fit the tool's schema.
    pub fn step(&'static self, params: Map<String, Value>) -> Result<StepCall> {
        let action = params
            .get("action")
            .and_then(Value::as_str)
            .unwrap_or("update");
        let arguments = self.arguments(&params, action)?;
        let submenu = arguments
            .iter()
            .find(|argument| argument.param.is(Is::Submenu));
        let names_row = |argument: &&Argument| {
            let narrows =
                argument.param.is(Is::Narrows) && argument.is_given && argument.text.is_some();
            argument.param.is(Is::Identity) || (narrows && !is_add(action))
        };
        let mut identity: Vec<_> = arguments
            .iter()
            .filter(names_row)
            .map(Argument::wanted)
            .collect();
        if identity.iter().all(|(_, text)| text.is_none()) {
            identity.clear();
        }
        let code = |category, name: &Option<Name>, usual| {
            name.clone()
                .map_or(usual, |name| Code::Other(category, name))
        };
        let alternatives = self
            .actions
            .iter()
            .filter(|action| *action == "update" || *action == "remove");
        let mut request = Request {
            menu: match submenu.and_then(|argument| argument.text.as_ref()) {
                Some(submenu) => format!("{}/{submenu}", self.menu).into(),
                None => self.menu.clone(),
            },
            identity,
            intent: self.intent(action, &arguments)?,
            includes_dynamic: self.is(ToolTrait::IncludesDynamic),
            conflict: code(Category::Conflict, &self.conflict, Code::DuplicateRow),
            not_found: code(Category::NotFound, &self.not_found, Code::RowNotFound),
            alternatives: alternatives
                .map(|action| format!("{} with action={action}", self.name))
                .collect(),
            fallback: None,
        };
        if let Some(other) = &self.fallback {
            let renamed = request.renamed(|name| other.fields.get(name).cloned());
            request.fallback = Some(Box::new(Request {
                menu: other.menu.clone(),
                ..renamed
            }));
        }
        Ok(StepCall {
            tool: self,
            params,
            request,
        })
    }

    fn arguments(&self, params: &Map<String, Value>, action: &str) -> Result<Vec<Argument<'_>>> {
        let mut arguments: Vec<Argument> = Vec::new();
        for (name, param) in &self.params {
            let holds = |[name, value]: &[Name; 2]| {
                arguments
                    .iter()
                    .any(|earlier| earlier.name == name && earlier.text.as_deref() == Some(value))
            };
            if param.when.as_ref().is_none_or(holds) {
                arguments.push(Argument::new(name, param, params, action)?);
            }
        }
        Ok(arguments)
    }

    fn intent(&self, action: &str, arguments: &[Argument]) -> Result<Intent> {
        let special = self.special.get(action);
        if special.is_some_and(|special| special.imperative) {
            return Err(unsupported(&format!("{} with action={action}", self.name)));
        }
        let lacking = self.lacking(action, arguments);
        if let Some(error) = &lacking
            && !self.is(ToolTrait::NeedsOnlyToCreate)
        {
            return Ok(Intent::Invalid(error.clone()));
        }
        Ok(match (special, action) {
            (Some(special), _) => {
                let mut sets = fields(
                    arguments
                        .iter()
                        .filter(|argument| special.only.as_ref() == Some(argument.name)),
                )?;
                for (name, text) in &special.sets {
                    sets.set(name.clone(), text.as_str());
                }
                if special.command {
                    Intent::Command {
                        verb: action.into(),
                        effect: sets,
                    }
                } else {
                    Intent::Update(sets)
                }
            }
            _ if is_add(action) => add(arguments, lacking)?,
            (_, "remove") => Intent::Remove,
            (_, "enable") => Intent::Update([("disabled", "no")].into()),
            (_, "disable") => Intent::Update([("disabled", "yes")].into()),
            _ => Intent::Update(fields(
                arguments
                    .iter()
                    .filter(|argument| !argument.param.is(Is::Identity)),
            )?),
        })
    }

    /// What this action needs although the schema, which serves all actions, does not ask for it.
    fn lacking(&self, action: &str, arguments: &[Argument]) -> Option<Error> {
        let error = |code: &Name, what: String| {
            let message = format!("`{}` needs {what} to {action}", self.name);
            Error::new(
                Code::Other(Category::Validation, code.clone()),
                message,
                format!("Add {what} to the step."),
            )
        };
        for argument in arguments {
            if let (None, Some(code)) = (&argument.text, argument.param.needs.get(action)) {
                return Some(error(code, format!("`{}`", argument.name)));
            }
        }
        let needs = self.needs_one.as_ref()?;
        let has_one = arguments
            .iter()
            .any(|argument| argument.text.is_some() && needs.of.contains(argument.name));
        if needs.action != action || has_one {
            return None;
        }
        Some(error(
            &needs.code,
            format!("one of `{}`", needs.of.join("`, `")),
        ))
    }
}
