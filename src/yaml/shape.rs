//! The first pass: what kind of thing comes where, and whether it stays within the limits once aliases are expanded.
//!
//! The parser gives a scalar's exact text only when asked for a string, so the second pass must know
//! beforehand where the scalars are.

use std::fmt;
use std::sync::Arc;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::limits::{self, MAX_DEPTH, MAX_NODES};
use super::syntax;
use crate::error::{Code, Error, Result, Source};

/// What aliases may add to a file.
const ALIASED_NODES: usize = 1_000_000;
const ALIASED_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Null,
    Scalar,
    List,
    Map,
    /// The end of a list or a mapping.
    End,
    /// Comes before the shape of what it is attached to.
    Tag,
}

struct Scan {
    shapes: Vec<Shape>,
    depth: usize,
    nodes_left: usize,
    bytes_left: usize,
    exceeded: Option<String>,
}

pub fn scan(source: &Arc<Source>) -> Result<Vec<Shape>> {
    let size = source.text().len();
    let mut scan = Scan {
        shapes: Vec::new(),
        depth: 0,
        nodes_left: MAX_NODES.min(size + ALIASED_NODES),
        bytes_left: size + ALIASED_BYTES,
        exceeded: None,
    };
    for document in serde_yaml::Deserializer::from_str(source.text()) {
        if let Err(cause) = scan.deserialize(document) {
            let error = syntax::explain(source, &cause);
            let Some(limit) = scan.exceeded else {
                return Err(error);
            };
            let remedy = "Use fewer aliases and less nesting, or split the file.";
            return Err(Error::new(Code::LimitExceeded, limit, remedy).at(&error.place));
        }
    }
    Ok(scan.shapes)
}

impl Scan {
    fn record<E: de::Error>(&mut self, shape: Shape, bytes: usize) -> Result<(), E> {
        if self.depth > MAX_DEPTH {
            self.exceeded = Some(limits::too_deep());
        } else if self.nodes_left == 0 || self.bytes_left < bytes {
            self.exceeded =
                Some("with its aliases expanded, the file holds too many values".into());
        } else {
            self.nodes_left -= 1;
            self.bytes_left -= bytes;
            self.shapes.push(shape);
            return Ok(());
        }
        Err(E::custom("limit exceeded"))
    }

    fn collection<E: de::Error>(
        &mut self,
        shape: Shape,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        self.depth += 1;
        self.record(shape, 0)?;
        while next(self)? {}
        self.depth -= 1;
        self.shapes.push(Shape::End);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Scan {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident $kind:ty),*) => {
        $(fn $visit<E: de::Error>(self, _: $kind) -> Result<(), E> {
            self.record(Shape::Scalar, 0)
        })*
    };
}

impl<'de> Visitor<'de> for &mut Scan {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.record(Shape::Scalar, text.len())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.record(Shape::Null, 0)
    }

    /// A file with no document at all.
    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.collection(Shape::List, |scan| {
            Ok(items.next_element_seed(scan)?.is_some())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.collection(Shape::Map, |scan| {
            match entries.next_key_seed(&mut *scan)? {
                Some(()) => entries.next_value_seed(scan).map(|()| true),
                None => Ok(false),
            }
        })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        let (tag, content) = tagged.variant::<String>()?;
        self.record(Shape::Tag, tag.len())?;
        content.newtype_variant_seed(self)
    }
}
