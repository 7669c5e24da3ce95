//! The rows that several files declare for one menu, as one list.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::base::text::{Name, Printable, Text};
use crate::catalog::{Kind, Menu, MenuTrait};
use crate::desired::syntax::document::invalid;
use crate::desired::{Block, Declared, DesiredMenu, DesiredRow, Selector, Wanted};
use crate::error::{Code, Error, Result, Span};
use crate::model::{Fields, UniqueKeys, identity};

pub struct Incoming<'a> {
    pub row: DesiredRow,
    /// Where to keep the row's identity, if it is the same for every router.
    pub identity: Option<&'a OnceLock<Option<Text>>>,
    pub overrides: bool,
    /// It comes from an `$each`.
    pub is_fed: bool,
    /// Where its item was written.
    pub origin: Option<&'a Span>,
}

struct Kept {
    row: DesiredRow,
    /// The last block that declared it.
    block: usize,
    is_fed: bool,
    origin: Option<Span>,
    /// The row before it with the same identity.
    twin: Option<usize>,
    /// A later `$absent` overrode it.
    is_dropped: bool,
}

pub struct Merger {
    menu: Arc<Menu>,
    is_settings: bool,
    blocks: Vec<Block>,
    rows: Vec<Kept>,
    rows_added: usize,
    /// The last row with each identity.
    latest: HashMap<Text, usize>,
    absent: Vec<Option<Selector>>,
    /// Both are filed by field and meaning, so that long lists of each are not compared pair by pair.
    absent_by_value: HashMap<Option<(Name, Text)>, Vec<usize>>,
    rows_by_value: HashMap<Name, (usize, HashMap<Text, Vec<usize>>)>,
}

impl Merger {
    pub fn new(menu: Arc<Menu>, is_settings: bool) -> Self {
        Self {
            menu,
            is_settings,
            blocks: Vec::new(),
            rows: Vec::new(),
            rows_added: 0,
            latest: HashMap::default(),
            absent: Vec::new(),
            absent_by_value: HashMap::default(),
            rows_by_value: HashMap::default(),
        }
    }

    pub fn menu(&self) -> &Menu {
        &self.menu
    }

    /// The rows that follow belong to `block`.
    pub fn open(&mut self, block: Block, is_settings: bool) -> Result<()> {
        if let Some(first) = self
            .blocks
            .first()
            .filter(|_| is_settings != self.is_settings)
        {
            let message = format!(
                "`{}` is a list in one place and a mapping in another",
                self.menu.path
            );
            return Err(conflict(
                &block.place,
                message,
                &first.place,
                "Write both the same way.",
            ));
        }
        self.blocks.push(block);
        Ok(())
    }

    /// Records that an `$each` of the block being read gave no rows.
    pub fn note_empty_feed(&mut self) {
        if let Some(block) = self.blocks.last_mut() {
            block.has_empty_feed = true;
        }
    }

    /// How many rows have been added, those that merged with another included.
    pub fn rows_added(&self) -> usize {
        self.rows_added
    }

    pub fn finish(mut self) -> DesiredMenu {
        self.blocks
            .truncate(if self.is_settings { 1 } else { usize::MAX });
        DesiredMenu {
            path: self.menu.path.clone(),
            is_settings: self.is_settings,
            blocks: self.blocks,
            rows: self
                .rows
                .into_iter()
                .filter(|kept| !kept.is_dropped)
                .map(|kept| kept.row)
                .collect(),
            absent: self.absent.into_iter().flatten().collect(),
        }
    }

    pub fn add(
        &mut self,
        Incoming {
            mut row,
            identity,
            overrides,
            is_fed,
            origin,
        }: Incoming,
    ) -> Result<()> {
        let block = self.blocks.len() - 1;
        row.block = block;
        self.rows_added += 1;
        let key = match identity {
            _ if self.is_settings => Some(Text::default()),
            Some(known) => known.get_or_init(|| key_of(&self.menu, &row)).clone(),
            None => key_of(&self.menu, &row),
        };
        let revives = self.check_absent(&row, overrides)?;
        let earlier = match &key {
            Some(key) => self.earlier(key, &row, overrides, is_fed)?,
            None => None,
        };
        let at = match earlier {
            Some(at) => at,
            None if overrides && !has_key(&self.menu, &row) && !self.is_settings => {
                self.overridden_rule(&row)?
            }
            // A feed may hold new rows beside its exceptions.
            None if overrides && !self.is_settings && !is_fed && !revives => {
                return Err(nothing_to_override(&row.place));
            }
            None => {
                let twin = key.and_then(|key| self.latest.insert(key, self.rows.len()));
                self.rows.push(Kept {
                    row,
                    block,
                    is_fed,
                    origin: origin.cloned(),
                    twin,
                    is_dropped: false,
                });
                return self.check_ownership(self.rows.len() - 1, None);
            }
        };
        let place = row.place.clone();
        absorb(&mut self.rows[at].row, row);
        for (name, (_, by_value)) in self
            .rows_by_value
            .iter_mut()
            .filter(|(_, (filed, _))| at < *filed)
        {
            let shelf = by_value
                .entry(
                    self.menu
                        .canonical_or_default(name, self.rows[at].row.text(name)),
                )
                .or_default();
            shelf.extend((shelf.last() != Some(&at)).then_some(at));
        }
        self.rows[at].block = block;
        self.check_ownership(at, Some(&place))
    }

    /// The row that `row` declares again, or `None` if it is a row of its own.
    fn earlier(
        &self,
        key: &Text,
        row: &DesiredRow,
        overrides: bool,
        is_fed: bool,
    ) -> Result<Option<usize>> {
        /// So many rows with one key come from a feed, and comparing them all would take quadratic time.
        const MAX_TWINS: usize = 64;
        let Some(latest) = self.latest.get(key) else {
            return Ok(None);
        };
        let twins = std::iter::successors(Some(*latest), |at| self.rows[*at].twin).take(MAX_TWINS);
        let (here, mut elsewhere): (Vec<_>, Vec<_>) = twins
            .filter(|at| !self.rows[*at].is_dropped)
            .partition(|at| self.rows[*at].block == row.block);
        elsewhere.reverse();
        let clash = |at: &usize| disagreement(&self.menu, &self.rows[*at], row);

        if let Some(at) = elsewhere.iter().find(|at| clash(at).is_none()) {
            return Ok(Some(*at));
        }
        for at in here {
            let other = &self.rows[at];
            let is_one_row = self.must_be_one(&other.row, row);
            let is_repeat = || other.row.fields.len() == row.fields.len() && clash(&at).is_none();
            if overrides || (is_fed || other.is_fed) && (is_one_row || is_repeat()) {
                return clash(&at).filter(|_| !overrides).map_or(Ok(Some(at)), Err);
            }
            if is_one_row {
                let message = format!("this row is declared twice, first at {}", other.row.place);
                let error = Error::new(
                    Code::DuplicateRow,
                    message,
                    "Remove one of them, or join the two.",
                );
                return Err(error.at(&row.place).with("otherSource", &other.row.place));
            }
        }
        match elsewhere[..] {
            [first, second, ..] if overrides => Err(ambiguous(
                row,
                &self.rows[first].row,
                &self.rows[second].row,
            )),
            [at, ..] => clash(&at).filter(|_| !overrides).map_or(Ok(Some(at)), Err),
            [] => Ok(None),
        }
    }

    /// Whether the router could not hold both of two rows that have the same key.
    fn must_be_one(&self, first: &DesiredRow, second: &DesiredRow) -> bool {
        let menu = &self.menu;
        let is_certain = |rule: usize| menu.unique.get(rule).is_some_and(|unique| !unique.guessed);
        let claims_clash = || {
            let held = UniqueKeys::of(menu, &first.values()).holds;
            let mut needs = UniqueKeys::of(menu, &second.values()).needs.into_iter();
            needs.any(|claim| {
                (claim.scope != menu.path || is_certain(claim.rule)) && held.contains(&claim)
            })
        };
        menu.kind == Kind::Fixed
            || identity::factory_field(menu, &second.values()).is_some()
            || has_key(menu, second) && claims_clash()
    }

    /// A rule has no key, so `$override` finds it by its comment.
    fn overridden_rule(&mut self, row: &DesiredRow) -> Result<usize> {
        let comment = row
            .text("comment")
            .map(|text| self.menu.canonical("comment", text));
        let suspects = self.suspects(&"comment".into(), comment.as_slice());
        let same = |other: &DesiredRow, name: &str| {
            row.text(name)
                .is_none_or(|text| other.text(name) == Some(text))
        };
        let fits = |other: &DesiredRow| {
            same(other, "comment") && self.menu.group.iter().all(|group| same(other, group))
        };
        let rows = suspects.into_iter().map(|at| (at, &self.rows[at]));
        let mut found = rows.filter(|(_, kept)| !kept.is_dropped && fits(&kept.row));
        match (found.next(), found.next()) {
            (Some((at, _)), None) => Ok(at),
            (Some((_, first)), Some((_, second))) => Err(ambiguous(row, &first.row, &second.row)),
            // Added as it stands, the part of a rule would match more than the whole did.
            (None, _) => {
                let remedy = "Give it the `comment` of an earlier row in the same chain, or remove `$override`.";
                Err(Error::new(
                    Code::RowNotFound,
                    "there is no earlier row to override",
                    remedy,
                )
                .at(&row.place))
            }
        }
    }

    fn check_ownership(&self, at: usize, place: Option<&Span>) -> Result<()> {
        let Kept { row, block, .. } = &self.rows[at];
        let (menu, place) = (&*self.menu, place.unwrap_or(&row.place));
        let blocks = std::iter::once(row.block).chain((*block != row.block).then_some(*block));
        for block in blocks
            .map(|at| &self.blocks[at])
            .filter(|block| block.scope.is_some() || !block.ignore.is_empty())
        {
            let values = row.values();
            // A name that the menu lacks is for the planner to report.
            let is_known = |name: &str| {
                menu.field(name).is_some()
                    || menu.is_identity(name)
                    || menu.is(MenuTrait::Inspected)
            };
            let mut terms = block
                .scope
                .iter()
                .flat_map(|scope| &scope.terms)
                .filter(|term| is_known(&term.name));
            if let Some(term) = terms.find(|term| !term.matches(menu, &values)) {
                let message = format!(
                    "the row's `{}` is outside the `scope` at {}",
                    Printable(&term.name),
                    term.place
                );
                return Err(invalid(
                    place,
                    message,
                    "Change the row or the scope, or move the row to another block.",
                ));
            }
            if let Some(ignore) = block
                .ignore
                .iter()
                .find(|ignore| ignore.matches(menu, &values))
            {
                let message = format!(
                    "the row is declared, but also matches the `ignore` at {}",
                    ignore.place
                );
                return Err(invalid(
                    place,
                    message,
                    "Remove the row, or narrow what is ignored.",
                ));
            }
        }
        Ok(())
    }

    /// The field and the meanings that a row must have to match `selector`, if it spells them out.
    fn filing(&self, selector: &Selector) -> Option<(Name, Vec<Text>)> {
        let terms = selector
            .terms
            .iter()
            .filter_map(|term| Some((&term.name, term.literals()?)));
        let (name, texts) = terms.min_by_key(|(name, _)| self.menu.group.as_ref() == Some(name))?;
        Some((
            name.clone(),
            texts
                .into_iter()
                .map(|text| self.menu.canonical(name, text))
                .collect(),
        ))
    }

    /// The rows whose field `name` has one of these meanings, or had before an override.
    fn suspects(&mut self, name: &Name, meanings: &[Text]) -> Vec<usize> {
        let (filed, by_value) = self.rows_by_value.entry(name.clone()).or_default();
        for (at, kept) in self.rows.iter().enumerate().skip(*filed) {
            by_value
                .entry(self.menu.canonical_or_default(name, kept.row.text(name)))
                .or_default()
                .push(at);
        }
        *filed = self.rows.len();
        let mut rows: Vec<_> = meanings
            .iter()
            .filter_map(|meaning| by_value.get(meaning))
            .flatten()
            .copied()
            .collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// That of the block being read.
    pub fn scope(&self) -> Option<&Selector> {
        self.blocks.last()?.scope.as_ref()
    }

    pub fn add_absent(&mut self, selector: Selector, overrides: bool, is_fed: bool) -> Result<()> {
        let filing = self.filing(&selector);
        let suspects = match &filing {
            Some((name, meanings)) => self.suspects(name, meanings),
            None => (0..self.rows.len()).collect(),
        };
        let mut has_earlier_row = false;
        for at in suspects {
            let kept = &mut self.rows[at];
            if selector.matches(&self.menu, &kept.row.values()) {
                has_earlier_row = true;
                if !overrides && !kept.is_dropped {
                    return Err(absent_and_declared(&selector.place, &kept.row.place));
                }
                kept.is_dropped = true;
            }
        }
        if overrides && !has_earlier_row && !is_fed {
            return Err(nothing_to_override(&selector.place));
        }
        let shelves = filing.map_or(vec![None], |(name, all)| {
            all.into_iter()
                .map(|one| Some((name.clone(), one)))
                .collect()
        });
        for shelf in shelves {
            self.absent_by_value
                .entry(shelf)
                .or_default()
                .push(self.absent.len());
        }
        self.absent.push(Some(selector));
        Ok(())
    }

    /// True if `row` overrides an earlier `$absent`.
    fn check_absent(&mut self, row: &DesiredRow, overrides: bool) -> Result<bool> {
        if self.absent.is_empty() {
            return Ok(false);
        }
        let values = row.values();
        let shelves = self
            .rows_by_value
            .keys()
            .map(|name| Some((name.clone(), values.canonical(&self.menu, name))));
        let mut suspects: Vec<_> = shelves
            .chain([None])
            .filter_map(|shelf| self.absent_by_value.get(&shelf))
            .flatten()
            .collect();
        suspects.sort_unstable();
        let mut revives = false;
        for at in suspects {
            match &self.absent[*at] {
                Some(selector) if !selector.matches(&self.menu, &values) => {}
                Some(selector) if !overrides => {
                    return Err(absent_and_declared(&row.place, &selector.place));
                }
                _ => revives |= self.absent[*at].take().is_some(),
            }
        }
        Ok(revives)
    }
}

/// The fields that say which row `row` is; `None` if only its whole content does.
fn key_fields<'a>(menu: &'a Menu, row: &Fields) -> Option<Vec<&'a str>> {
    let is_declared = |name: &Name| row.get(name).is_some();
    let other = || {
        menu.other_keys
            .iter()
            .find(|key| key.first().is_some_and(is_declared))
    };
    let own = Some(&menu.key)
        .filter(|key| key.iter().any(is_declared))
        .or_else(other);
    let by_name =
        || (menu.is(MenuTrait::Inspected) && row.get("name").is_some()).then(|| vec!["name"]);
    // Several stock rows of one menu can say `default`, so a key is the better guide.
    match identity::factory_field(menu, row) {
        Some(name) if name == "default-name" || own.is_none() => Some(vec![name]),
        _ => own
            .map(|key| key.iter().map(Name::as_str).collect())
            .or_else(by_name),
    }
}

fn has_key(menu: &Menu, row: &DesiredRow) -> bool {
    key_fields(menu, &row.values()).is_some()
}

/// Equal for rows that are the same row. `None` where a withheld value hides that.
fn key_of(menu: &Menu, row: &DesiredRow) -> Option<Text> {
    let values = row.values();
    let names = key_fields(menu, &values).unwrap_or_else(|| {
        let mut names: Vec<_> = row.fields.iter().map(|field| field.name.as_str()).collect();
        names.sort_unstable();
        names
    });
    let mut key = Vec::with_capacity(64);
    for name in names {
        let source = menu
            .source_of(name)
            .map_or(name, |field| field.name.as_str());
        if let Some(Declared {
            value: Wanted::Withheld { .. },
            ..
        }) = row.get(source)
        {
            return None;
        }
        for part in [name.as_bytes(), values.canonical(menu, name).as_bytes()] {
            key.extend_from_slice(part);
            key.push(0);
        }
    }
    Some(key.into())
}

fn disagreement(menu: &Menu, kept: &Kept, second: &DesiredRow) -> Option<Error> {
    const REMEDY: &str = "Make them agree, or add `$override: true` to the later row.";
    let first = &kept.row;
    let differing = second.fields.iter().find_map(|field| {
        let other = first.get(&field.name)?;
        let agrees = match (&field.value, &other.value) {
            (Wanted::Text(a), Wanted::Text(b)) => {
                menu.canonical(&field.name, a) == menu.canonical(&field.name, b)
            }
            (a, b) => a == b,
        };
        (!agrees).then_some((field.name.as_str(), &field.value_place, &other.value_place))
    });
    let anchors = [
        ("$was", &second.was, &first.was),
        ("$before", &second.before, &first.before),
        ("$after", &second.after, &first.after),
    ];
    let (name, place, other) = differing.or_else(|| {
        anchors.into_iter().find_map(|(name, own, other)| {
            let (own, other) = (own.as_ref()?, other.as_ref()?);
            (!own.says_the_same(other)).then_some((name, &own.place, &other.place))
        })
    })?;
    let message = format!(
        "two declarations of one row disagree on `{}`",
        Printable(name)
    );
    Some(conflict(
        place,
        message,
        kept.origin.as_ref().unwrap_or(other),
        REMEDY,
    ))
}

/// Later fields win; the row keeps its place in the list.
fn absorb(kept: &mut DesiredRow, later: DesiredRow) {
    for field in later.fields {
        match kept
            .fields
            .iter_mut()
            .find(|known| known.name == field.name)
        {
            Some(known) => {
                // Repeating a secret's value in the clear does not lift its marks.
                if field.secret || !known.secret || known.value != field.value {
                    *known = field;
                }
            }
            None => kept.fields.push(field),
        }
    }
    if later.was.is_some() || later.is_new {
        (kept.was, kept.is_new) = (later.was, later.is_new);
    }
    if later.before.is_some() || later.after.is_some() {
        (kept.before, kept.after) = (later.before, later.after);
    }
}

fn conflict(place: &Span, message: String, other: &Span, remedy: &str) -> Error {
    Error::new(
        Code::ConflictingRows,
        format!("{message}; the other is at {other}"),
        remedy,
    )
    .at(place)
    .with("otherSource", other)
}

/// With a mistyped name, the row that was meant would stay as it is.
fn nothing_to_override(place: &Span) -> Error {
    let remedy = "Name the row as an earlier file does, or remove `$override`.";
    Error::new(
        Code::RowNotFound,
        "there is no earlier row to override",
        remedy,
    )
    .at(place)
}

fn absent_and_declared(place: &Span, other: &Span) -> Error {
    let remedy = "Remove one of them, or add `$override: true` to the later one.";
    conflict(
        place,
        "one row is both declared and `$absent`".into(),
        other,
        remedy,
    )
}

fn ambiguous(row: &DesiredRow, first: &DesiredRow, second: &DesiredRow) -> Error {
    let message = format!(
        "`$override` fits the rows at both {} and {}",
        first.place, second.place
    );
    Error::new(
        Code::AmbiguousMatch,
        message,
        "Give each of them a comment of its own, and repeat one here.",
    )
    .at(&row.place)
}
