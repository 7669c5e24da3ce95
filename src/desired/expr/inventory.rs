//! `routers`: all of routers.yaml, as an expression sees it.

use minijinja::Value;

use super::value::{List, Record, from_json};
use crate::config::Routers;

/// Made once for a fleet, so that what one router computes from it is remembered for the others.
#[derive(Clone, Default)]
pub struct Inventory(Option<Value>);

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
        Self(Some(List::value(items)))
    }

    pub(super) fn value(&self) -> Value {
        self.0.clone().unwrap_or_else(|| List::value(Vec::new()))
    }
}
