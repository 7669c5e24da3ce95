//! The one grammar of `scope`, `ignore`, `$was`, `$before`, `$after` and `$absent`.

use wildmatch::WildMatch;

use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Trait};
use crate::error::{Code, Error, Result, Span};
use crate::model::{By, Fields, RowIndex};
use crate::rsc::scanner;

/// Every term must hold.
#[derive(Debug, Clone)]
pub struct Selector {
    pub place: Span,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone)]
pub struct Term {
    pub name: Name,
    pub place: Span,
    /// `None` matches a row where the field is unset.
    pub any_of: Vec<Option<Pattern>>,
    /// Its author is not shown what looks like a password in a comment.
    is_from_caller: bool,
}

#[derive(Debug, Clone)]
pub struct Pattern {
    pub text: Text,
    meaning: Text,
    glob: Option<WildMatch>,
}

impl Term {
    pub fn new(
        menu: &Menu,
        name: Name,
        place: Span,
        any_of: impl IntoIterator<Item = Option<Text>>,
    ) -> Self {
        let pattern = |text: Text| Pattern {
            meaning: match menu.field(&name) {
                Some(field) => Fields::default().meaning(menu, field, &text),
                None => menu.canonical(&name, &text),
            },
            glob: text
                .as_str()
                .filter(|text| text.contains(['*', '?']))
                .map(WildMatch::new),
            text: menu.conceal(&name, &text),
        };
        let any_of = any_of.into_iter().map(|text| text.map(pattern)).collect();
        Self {
            name,
            place,
            any_of,
            is_from_caller: false,
        }
    }

    /// For a term that the caller of a tool has written.
    #[must_use]
    pub fn of_caller(self) -> Self {
        Self {
            is_from_caller: true,
            ..self
        }
    }

    /// A glob does not see the password in a URL, or the rows that it matches would spell that out letter by letter.
    /// Nor does that of a caller see one in other text.
    fn for_globs(&self, menu: &Menu, text: &Text) -> Text {
        // The text's own marks do not count. A glob must fit the same rows whatever else the files keep secret.
        if menu.field_is(&self.name, Trait::Url) {
            menu.conceal(&self.name, &text.as_bytes().into()).shown()
        } else if self.is_from_caller {
            let likely = scanner::find_in_prose(text.as_bytes());
            Text::from(text.as_bytes()).hiding(likely).shown()
        } else {
            text.clone()
        }
    }

    pub fn matches(&self, menu: &Menu, row: &Fields) -> bool {
        let (text, meaning) = (row.get(&self.name), row.canonical(menu, &self.name));
        self.any_of.iter().any(|pattern| match pattern {
            None => text.is_none_or(|text| {
                menu.field(&self.name)
                    .map_or(text.is_empty(), |field| field.is_as_absent(text))
            }),
            Some(Pattern {
                meaning: wanted,
                glob,
                text: typed,
            }) => {
                let shown = text.unwrap_or(&meaning);
                *wanted == meaning
                    || typed == shown
                    || (self.has_two_meanings(menu) && *wanted == menu.canonical(&self.name, shown))
                    || glob.as_ref().is_some_and(|glob| {
                        !shown.is_empty() && glob.matches(&self.for_globs(menu, shown).lossy())
                    })
            }
        })
    }

    /// A value that the router completes can be selected as it was written, and as it is shown.
    fn has_two_meanings(&self, menu: &Menu) -> bool {
        menu.field(&self.name)
            .is_some_and(|field| !field.completed_by.is_empty())
    }

    pub fn has_glob(&self) -> bool {
        self.any_of
            .iter()
            .flatten()
            .any(|pattern| pattern.glob.is_some())
    }

    /// The values that it takes, if none is a glob or `null`.
    pub fn literals(&self) -> Option<Vec<&Text>> {
        self.any_of
            .iter()
            .map(|pattern| {
                pattern
                    .as_ref()
                    .filter(|pattern| pattern.glob.is_none())
                    .map(|pattern| &pattern.text)
            })
            .collect()
    }
}

impl Selector {
    pub fn matches(&self, menu: &Menu, row: &Fields) -> bool {
        self.terms.iter().all(|term| term.matches(menu, row))
    }

    /// The terms that name one plain value, by which an index can find rows.
    pub fn plain_values(&self, menu: &Menu) -> Fields {
        let mut wanted = Fields::default();
        for term in &self.terms {
            if let Some(&[text]) = term.literals().as_deref()
                && !term.has_two_meanings(menu)
            {
                wanted.set(term.name.clone(), text.clone());
            }
        }
        wanted
    }

    /// The rows that match, found through `index` if some term names one plain value.
    /// `all_rows` and `row` must give the same rows at every call with this index.
    pub fn select<'a, Handle, Rows>(
        &self,
        menu: &Menu,
        index: &mut RowIndex<Handle>,
        all_rows: impl Fn() -> Rows,
        row: impl Fn(Handle) -> &'a Fields,
    ) -> Vec<Handle>
    where
        Handle: Copy + PartialEq,
        Rows: Iterator<Item = (Handle, &'a Fields)>,
    {
        let wanted = self.plain_values(menu);
        let mut found: Vec<Handle> = if wanted.is_empty() {
            all_rows().map(|(handle, _)| handle).collect()
        } else {
            let by = By::Fields(wanted.iter().map(|(name, _)| name.clone()).collect());
            index.find(menu, &by, &wanted, all_rows()).to_vec()
        };
        found.retain(|handle| self.matches(menu, row(*handle)));
        found
    }

    /// Refuses a value that no row can have. In an `ignore`, such a slip would have rows pruned.
    pub(super) fn check_values(self, menu: &Menu) -> Result<Self> {
        for (term, field) in self
            .terms
            .iter()
            .filter_map(|term| Some((term, menu.field(&term.name)?)))
        {
            let literals = term
                .any_of
                .iter()
                .flatten()
                .filter(|it| it.glob.is_none() && !it.text.is_empty());
            // No router checks a selector, so here even a doubt must stop the plan.
            if let Some(bad) = literals
                .filter(|it| field.is_contradicted_by(&it.text))
                .find_map(|it| field.read_back(&it.text).err())
            {
                let message = format!(
                    "no row can have this `{}`, so nothing would be ignored",
                    term.name
                );
                let remedy = format!("{} A glob is taken as it stands.", bad.remedy);
                return Err(Error::new(Code::InvalidValue, message, remedy).at(&term.place));
            }
        }
        Ok(self)
    }

    /// Held to a block's scope, in the fields that it does not name itself.
    pub(super) fn within(mut self, scope: Option<&Self>) -> Self {
        let terms = scope
            .iter()
            .flat_map(|scope| &scope.terms)
            .filter(|term| self.term(&term.name).is_none());
        let terms: Vec<Term> = terms.cloned().collect();
        self.terms.extend(terms);
        self
    }

    pub(super) fn says_the_same(&self, other: &Self) -> bool {
        let meanings = |term: &Term| -> Vec<_> {
            term.any_of
                .iter()
                .map(|pattern| pattern.as_ref().map(|pattern| pattern.meaning.clone()))
                .collect()
        };
        self.terms.len() == other.terms.len()
            && self
                .terms
                .iter()
                .all(|term| other.term(&term.name).map(meanings) == Some(meanings(term)))
    }

    pub fn term(&self, name: &str) -> Option<&Term> {
        self.terms.iter().find(|term| term.name == name)
    }
}
