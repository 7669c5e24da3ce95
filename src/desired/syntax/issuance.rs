//! `$import` and `$sign` as they are written.

use super::reader::{Reader, invalid, misshapen, unknown_key};
use super::secret::Secret;
use crate::catalog::{CERTIFICATES, Menu};
use crate::desired::expr::Template;
use crate::error::{Result, Span};
use crate::yaml::{Entry, Node};

/// The row keys that only `/certificate` takes.
pub const CERTIFICATE_KEYS: [&str; 2] = ["$import", "$sign"];

pub struct IssuanceForm {
    pub place: Span,
    pub way: Way,
}

pub enum Way {
    Import { file: Template, key: Option<Secret> },
    Sign { authority: Option<Template> },
}

/// The entries of `entry`'s mapping, which may have only these `keys`, and must have the first.
fn members<'e>(entry: &'e Entry, keys: &[&str], example: &str) -> Result<&'e [Entry]> {
    let remedy = format!("Write it as in {example}.");
    let entries = entry
        .node
        .as_map()
        .ok_or_else(|| misshapen(entry, "a mapping", &remedy))?;
    if let Some(stray) = entries
        .iter()
        .find(|entry| !keys.contains(&entry.key.as_str()))
    {
        return Err(unknown_key(stray, keys));
    }
    if entry.node.get(keys[0]).is_none() {
        return Err(invalid(
            &entry.place,
            format!("`{}` has no `{}`", entry.key, keys[0]),
            remedy,
        ));
    }
    Ok(entries)
}

impl Reader {
    /// `entry` is `$import` or `$sign`.
    pub(super) fn issuance(&mut self, entry: &Entry, menu: &Menu) -> Result<IssuanceForm> {
        if menu.path != CERTIFICATES {
            let message = format!("`{}` is for the rows of {CERTIFICATES}", entry.key);
            let remedy = "Declare the certificate there, and name it here.";
            return Err(invalid(&entry.place, message, remedy));
        }
        let way = if entry.key == "$import" {
            self.import(entry)?
        } else {
            self.sign(entry)?
        };
        Ok(IssuanceForm {
            place: entry.place.clone(),
            way,
        })
    }

    fn name_in(&mut self, entry: &Entry) -> Result<Template> {
        let text = entry.node.as_str().filter(|text| !text.is_empty());
        let text = text.ok_or_else(|| misshapen(entry, "a name", "Write it after the colon."))?;
        Template::parse(text, &entry.node.place, &mut self.compiler)
    }

    fn import(&mut self, entry: &Entry) -> Result<Way> {
        self.compiler
            .allow_outside("$import")
            .map_err(|error| error.at(&entry.place))?;
        let example = "`{file: cert.pem, key: {file: key.pem}}`";
        let (mut file, mut key) = (Template::Fixed(Default::default()), None);
        for member in members(entry, &["file", "key"], example)? {
            if member.key == "file" {
                file = self.name_in(member)?;
            } else {
                key = Some(self.private_key(&member.node)?);
            }
        }
        Ok(Way::Import { file, key })
    }

    fn private_key(&mut self, node: &Node) -> Result<Secret> {
        let secret = self.secret(node)?;
        secret.ok_or_else(|| {
            let remedy = "Write `{file: key.pem}`, `{env: NAME}` or `{secret: \"source:key\"}`.";
            invalid(
                &node.place,
                "the `key` of a certificate must be a secret",
                remedy,
            )
        })
    }

    fn sign(&mut self, entry: &Entry) -> Result<Way> {
        let mut authority = None;
        if entry.node.as_str() != Some("self") {
            for member in members(entry, &["ca"], "`$sign: self` or `$sign: {ca: NAME}`")? {
                authority = Some(self.name_in(member)?);
            }
        }
        Ok(Way::Sign { authority })
    }
}
