//! `routers`: all of routers.yaml, as an expression sees it.

use std::sync::Arc;

use minijinja::Value;

use super::value::{List, Record, from_json};
use crate::config::Routers;

/// Made once for a fleet, so that what one router computes from it is remembered for the others.
#[derive(Clone, Default)]
pub struct Inventory {
    value: Option<Value>,
    members: Arc<[(String, Vec<String>)]>,
}

impl Inventory {
    pub fn new(routers: &Routers) -> Self {
        let mut items = Vec::new();
        for router in routers.iter() {
            let tags = router.tags.iter().map(Value::from).collect();
            let fields = [
                ("id".into(), Value::from(&router.id)),
                ("host".into(), Value::from(&router.host)),
                ("tags".into(), List::value(tags)),
                ("vars".into(), from_json(&router.vars.clone().into())),
            ];
            items.push(Record::value(None, fields));
        }
        let members = routers.iter().map(|it| (it.id.clone(), it.tags.clone()));
        Self {
            value: Some(List::value(items)),
            members: members.collect(),
        }
    }

    /// The id and the tags of each router.
    pub fn members(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.members.iter().map(|(id, tags)| (&**id, &**tags))
    }

    pub(super) fn value(&self) -> Value {
        self.value
            .clone()
            .unwrap_or_else(|| List::value(Vec::new()))
    }
}
