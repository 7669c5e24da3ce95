//! Keeps the references of a field that is written anew.
//!
//! A new, unset variable in place of a reference that works would plan empty for ever, and no rotation would reach the
//! router. So a secret keeps its reference while the router has it as before, and otherwise the field is not pulled.

use std::ops::Range;

use bstr::ByteSlice;

use crate::base::text::Text;
use crate::catalog::Menu;
use crate::desired::show::literal;
use crate::desired::{Declared, Reference, Wanted};
use crate::import::{with_all_secrets, with_likely_secrets};
use crate::plan::fill_gaps;
use crate::yaml::Item;

/// Why a field cannot be pulled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    Changed,
    /// The secret is computed, comes from a file, or has the same value as another.
    NoReference,
    /// Its variable is not set, and nothing shows which part of the router's text it is.
    NotFound,
}

impl Obstacle {
    /// What follows "comes from a secret," in a warning, and the hint.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Changed => (
                "which the router has changed",
                "Change the secret where it is kept, or the text around it by hand, or apply to take the change back.",
            ),
            Self::NoReference => (
                "which a pull cannot name again",
                "Edit the files by hand, or apply.",
            ),
            Self::NotFound => (
                "which is not set, and the router's text does not show where it stands",
                "Set it, or edit the files by hand.",
            ),
        }
    }
}

/// The router's text with all that is secret in it marked, and the expression for each part that has a reference.
pub struct Kept {
    pub text: Text,
    pub expressions: Vec<(Range<usize>, String)>,
}

pub struct References<'a>(pub &'a [Reference]);

impl References<'_> {
    /// The reference for a field that is one secret and nothing else. `None` for any other.
    pub fn for_whole(&self, declared: &Declared) -> Option<Result<Item, Obstacle>> {
        let reference = match &declared.value {
            Wanted::Text(text) if text.is_all_secret() => self.with_value(text.as_bytes()),
            Wanted::Withheld {
                variable,
                around: None,
            } => self.unset(variable),
            _ => return None,
        };
        Some(reference.map(|reference| {
            let mut entries = vec![(
                reference.function.into(),
                literal(&reference.name.as_str().into()),
            )];
            if reference.is_optional {
                entries.push(("optional".into(), "true".into()));
            }
            Item::Map(entries)
        }))
    }

    /// For a field with secrets inside its text, where the router has `live`.
    pub fn for_parts(
        &self,
        menu: &Menu,
        declared: &Declared,
        live: Option<&Text>,
    ) -> Result<Kept, Obstacle> {
        let (name, live) = (&declared.name, live.ok_or(Obstacle::Changed)?);
        let (before, references) = self.parts_of(menu, declared, live)?;
        let (text, places) = if before == *live {
            (before.clone(), before.secret_ranges().to_vec())
        } else if menu.is_script(name) {
            let places = places_in(&with_likely_secrets(menu, name, live), &before)?;
            (
                with_marks_at(&with_all_secrets(menu, name, live), &places, &before)?,
                places,
            )
        } else {
            // Other text is too short to tell an edit beside the secret from a new secret.
            return Err(Obstacle::Changed);
        };
        // Two secrets with nothing between them are marked as one, and `{hex:}` cannot hold an expression.
        if references.len() != places.len() || text.as_str().is_none() {
            return Err(Obstacle::NoReference);
        }
        let mut expressions = Vec::new();
        for (place, reference) in places.into_iter().zip(references) {
            expressions.push((place, expression(reference?)));
        }
        Ok(Kept { text, expressions })
    }

    /// The declared text, with the router's parts for the secrets that are not set, and the reference of each part.
    fn parts_of(
        &self,
        menu: &Menu,
        declared: &Declared,
        live: &Text,
    ) -> Result<(Text, Vec<Found<'_>>), Obstacle> {
        let in_text =
            |text: &Text| Vec::from_iter(text.secret_parts().map(|part| self.with_value(part)));
        match &declared.value {
            Wanted::Text(text) if !text.is_all_secret() => Ok((text.clone(), in_text(text))),
            Wanted::Withheld {
                around: Some(gapped),
                ..
            } => {
                let filled = fill_gaps(menu, declared, gapped, Some(live))
                    .map_err(|_| Obstacle::NotFound)?;
                let mut references = Vec::new();
                for (number, piece) in gapped.pieces.iter().enumerate() {
                    references.extend(in_text(piece));
                    references.extend(gapped.variables.get(number).map(|name| self.unset(name)));
                }
                Ok((filled, references))
            }
            _ => Err(Obstacle::Changed),
        }
    }

    fn with_value(&self, value: &[u8]) -> Found<'_> {
        self.only(|it| {
            it.value
                .as_ref()
                .is_some_and(|text| text.as_bytes() == value)
        })
    }

    fn unset(&self, name: &str) -> Found<'_> {
        self.only(|it| it.value.is_none() && it.name == name)
    }

    fn only(&self, fits: impl Fn(&Reference) -> bool) -> Found<'_> {
        let mut fitting = self.0.iter().filter(|it| fits(it));
        let first = fitting.next().ok_or(Obstacle::NoReference)?;
        if fitting.all(|other| other == first) {
            Ok(first)
        } else {
            Err(Obstacle::NoReference)
        }
    }
}

type Found<'a> = Result<&'a Reference, Obstacle>;

fn expression(reference: &Reference) -> String {
    let name = serde_json::Value::from(reference.name.as_str());
    let optional = if reference.is_optional {
        ", optional=true"
    } else {
        ""
    };
    format!("{}({name}{optional})", reference.function)
}

/// Where each secret of `before` stands in the edited script, whose marks are the guesses of an import.
fn places_in(script: &Text, before: &Text) -> Result<Vec<Range<usize>>, Obstacle> {
    let (new, old) = (script.as_bytes(), before.as_bytes());
    let mut places = Vec::new();
    for part in before.secret_ranges() {
        // That the bytes are there proves nothing: `winter` is also in `winter2`.
        let is_whole = |place: &Range<usize>| {
            script.secret_ranges().contains(place)
                || surroundings(new, place) == surroundings(old, part)
        };
        let place = new
            .find_iter(&old[part.clone()])
            .map(|start| start..start + part.len())
            .find(|place| !places.contains(place) && is_whole(place));
        places.push(place.ok_or(Obstacle::Changed)?);
    }
    Ok(places)
}

/// What stands before and after `part`, up to the next space. A secret may hold spaces, so on a side where nothing
/// else closes it, that is the rest of its line.
fn surroundings<'t>(text: &'t [u8], part: &Range<usize>) -> [&'t [u8]; 2] {
    let ends = |next: Option<&u8>| {
        if next.is_some_and(u8::is_ascii_whitespace) {
            "\r\n"
        } else {
            "\r\n\t "
        }
    };
    let (before, after) = (&text[..part.start], &text[part.end..]);
    let start = before
        .rfind_byteset(ends(before.last()))
        .map_or(0, |at| at + 1);
    let end = after
        .find_byteset(ends(after.first()))
        .unwrap_or(after.len());
    [&before[start..], &after[..end]]
}

/// `script` with exactly `places` marked where its own marks reach into them. That uncovers only what `before` has too.
fn with_marks_at(script: &Text, places: &[Range<usize>], before: &Text) -> Result<Text, Obstacle> {
    let mut marks = places.to_vec();
    for mark in script.secret_ranges() {
        if !places
            .iter()
            .any(|it| it.start <= mark.end && mark.start <= it.end)
        {
            marks.push(mark.clone());
        } else if !before
            .as_bytes()
            .contains_str(&script.as_bytes()[mark.clone()])
        {
            return Err(Obstacle::Changed);
        }
    }
    Ok(script.exposed().hiding(marks))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_stands_as_before_only_between_the_same_neighbours() {
        for (before, after, stands) in [
            ("$n \"winter\" 1", ":put 1\n$m \"winter\" 2", true),
            ("$n winter\n:put 1", "$n winter\n:put 2", true),
            ("$n a/winter/b", "$n a/winter/b; :put 2", false),
            ("$n \"winter\"", "$n \"winter2\"", false),
            ("$n \"winter\"", "$n \"2winter\"", false),
            ("$n \"winter\"", "$n \"winter 2\"", false),
            ("$n \"a winter b\"", "$n \"a winter 2 b\"", false),
            ("$n me:winter@host", "$n me:winter@2@host", false),
            (
                "$n \"winter\"\n$n \"winter\"",
                "$n \"winter\"\n$n \"summer\"",
                false,
            ),
        ] {
            let before = Text::from(before).hiding_each([&b"winter"[..]].into_iter());
            assert_eq!(places_in(&after.into(), &before).is_ok(), stands, "{after}");
        }
    }
}
