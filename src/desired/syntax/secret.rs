//! A reference to a secret as it is written: `{env: NAME}`, `{file: path}` or `{secret: "source:key"}`.

use super::reader::{Reader, flag, misshapen, unknown_key};
use crate::desired::expr::Template;
use crate::error::Result;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Variable,
    File,
    /// A secret source of routers.yaml.
    Source,
}

pub const STORES: [(&str, Store); 3] = [
    ("env", Store::Variable),
    ("file", Store::File),
    ("secret", Store::Source),
];

pub struct Secret {
    pub store: Store,
    pub name: Template,
    pub optional: bool,
}

impl Reader {
    /// `None` if `node` is no such reference.
    pub(super) fn secret(&mut self, node: &Node) -> Result<Option<Secret>> {
        let entries = node.as_map().unwrap_or_default();
        let found = entries.iter().find_map(|entry| {
            let (_, store) = STORES.iter().find(|(key, _)| entry.key == *key)?;
            Some((entry, *store))
        });
        let Some((main, store)) = found else {
            return Ok(None);
        };
        let keys = [main.key.as_str(), "optional"];
        if let Some(stray) = entries
            .iter()
            .find(|entry| !keys.contains(&entry.key.as_str()))
        {
            return Err(unknown_key(stray, &keys));
        }
        let name = main
            .node
            .as_str()
            .ok_or_else(|| misshapen(main, "a single value", "Write it after the colon."))?;
        self.compiler
            .allow_outside(&format!("{{{}:}}", main.key))
            .map_err(|error| error.at(&main.place))?;
        let optional = entries.iter().find(|entry| entry.key == "optional");
        Ok(Some(Secret {
            store,
            name: Template::parse(name, &main.node.place, &mut self.compiler)?,
            optional: optional.map_or(Ok(false), flag)?,
        }))
    }
}
