//! What a list or a mapping keeps of earlier work on it. `memo` and `index` fill and use these.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use minijinja::Value;

use crate::base::mutex::lock;
use crate::base::text::Name;

/// Results that differ for each item, as those of a lookup do, pass through and are forgotten.
const REMEMBERED: usize = 16;

#[derive(Debug)]
pub struct Memo {
    /// Stands for the owner where that is an argument. Unlike an address, it is never used again.
    pub id: u64,
    /// The latest to be used is first.
    results: Mutex<VecDeque<(String, Value)>>,
}

impl Default for Memo {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            results: Mutex::default(),
        }
    }
}

impl Memo {
    pub fn recall(&self, key: &str) -> Option<Value> {
        let mut results = lock(&self.results);
        let position = results.iter().position(|(known, _)| known == key)?;
        let entry = results.remove(position)?;
        let result = entry.1.clone();
        results.push_front(entry);
        Some(result)
    }

    pub fn keep(&self, key: String, result: Value) {
        let mut results = lock(&self.results);
        results.truncate(REMEMBERED - 1);
        results.push_front((key, result));
    }
}

/// Equal values have the same key. So do some others, such as `007` and `7`, so each find is checked.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The bits of a float. True and false are 1 and 0.
    Number(u64),
    Text(Name),
    Other,
}

pub type Index = HashMap<Key, Vec<usize>>;

/// Those of one list, by attribute. Each is built when first needed; `None` if some item has no key.
#[derive(Debug, Default)]
pub struct Indexes(pub Mutex<HashMap<Name, Option<Arc<Index>>>>);
