//! `/console/inspect`, by which a router describes its own menus.
//!
//! A *node* is a menu (`dir`), one of its verbs (`cmd`) or an argument of that (`arg`). A path such as
//! `ip,pool,add` names one.

use std::collections::BTreeSet;

use super::Device;
use super::menus::verbs;
use crate::lab::command::{Reply, Trap};
use crate::model::Fields;

/// The name and the kind of each node below another.
type Children = BTreeSet<(String, &'static str)>;

impl Device {
    pub(super) fn inspect(&self, arguments: &Fields) -> Result<Reply, Trap> {
        if arguments.str("request") != "child" {
            return Err(Trap::says("failure: the lab answers only request=child"));
        }
        let path = arguments.str("path");
        let words: Vec<&str> = path.split(',').filter(|word| !word.is_empty()).collect();
        let mut reply = Reply::default();
        if !path.contains('/')
            && let Some((kind, children)) = self.node(&words)
        {
            reply
                .rows
                .push(node_row(words.last().unwrap_or(&""), kind, "self"));
            for (name, kind) in children {
                reply.rows.push(node_row(&name, kind, "child"));
            }
        }
        Ok(reply)
    }

    /// The kind and the children of the node that `words` name.
    fn node(&self, words: &[&str]) -> Option<(&'static str, Children)> {
        let path = menu_path(words);
        if self.is_folder(&path) {
            let mut children: Children = self
                .words_below(&path)
                .map(|word| (word.to_owned(), "dir"))
                .collect();
            if let Some(menu) = self.installed(&path) {
                children.extend(verbs(&menu).map(|verb| (verb.to_owned(), "cmd")));
            }
            return Some(("dir", children));
        }
        if let Some(arguments) = self.arguments_of(words) {
            return Some(("cmd", arguments));
        }
        let (name, command) = words.split_last()?;
        let is_argument = self
            .arguments_of(command)?
            .iter()
            .any(|(known, _)| known == name);
        is_argument.then(|| ("arg", Children::new()))
    }

    /// `None` unless `words` name a verb. Only the arguments of `add` and `set` are listed.
    fn arguments_of(&self, words: &[&str]) -> Option<Children> {
        let (verb, above) = words.split_last()?;
        let menu = self.installed(&menu_path(above))?;
        if !verbs(&menu).any(|known| known == *verb) {
            return None;
        }
        if !matches!(*verb, "add" | "set") {
            return Some(Children::new());
        }
        Some(
            self.parameters(&menu, verb)
                .into_iter()
                .map(|name| (name.to_owned(), "arg"))
                .collect(),
        )
    }
}

fn menu_path(words: &[&str]) -> String {
    words.iter().flat_map(|word| ["/", word]).collect()
}

fn node_row(name: &str, kind: &str, relation: &str) -> Fields {
    Fields::from([("name", name), ("node-type", kind), ("type", relation)])
}
