//! `defaults` in routers.yaml: what a router has where its own entry is silent.

use crate::yaml::{Node, Value};

/// The entry of a router, with the keys of `defaults` that it lacks. A mapping such as `vars` or `tls` is filled in
/// key by key. A list is not, so a router's `tags` replace the default ones.
pub(super) fn fill_in(router: &Node, defaults: &Node) -> Node {
    let mut filled = router.clone();
    let Value::Map(entries) = &mut filled.value else {
        return filled;
    };
    for default in defaults.as_map().unwrap_or_default() {
        match entries.iter_mut().find(|own| own.key == default.key) {
            None => entries.push(default.clone()),
            // Credentials from one source have no use for the keys of another.
            Some(own)
                if own.key == "credentials" && has_another_source(&own.node, &default.node) => {}
            Some(own) => add_missing_keys(&mut own.node, &default.node),
        }
    }
    filled
}

fn has_another_source(own: &Node, default: &Node) -> bool {
    let default_source = default.get("source").and_then(Node::as_str);
    own.get("source")
        .is_some_and(|source| source.as_str() != default_source)
}

fn add_missing_keys(own: &mut Node, default: &Node) {
    let Value::Map(entries) = &mut own.value else {
        return;
    };
    for entry in default.as_map().unwrap_or_default() {
        if entries.iter().all(|known| known.key != entry.key) {
            entries.push(entry.clone());
        }
    }
}
