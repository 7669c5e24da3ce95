//! The rows that several files declare for one menu, as one list.
//!
//! Declarations with the same identity are *namesakes*. Across blocks they merge into one row, so a
//! site's file can add `mtu` to the base file's bridge. Within a block they stay two rows if the
//! router can hold both, as with two identical firewall rules.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::absent::{AbsentRows, plain_term};
use super::agreement::{absorb, disagreement, has_key, identity_of, must_be_one};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::{Menu, MenuTrait};
use crate::desired::syntax::reader::invalid;
use crate::desired::{Block, DesiredMenu, DesiredRow, Selector};
use crate::error::{Code, Error, Result, Span};
use crate::model::{By, Fields, RowIndex};

/// How a declaration stands towards earlier ones.
#[derive(Clone, Copy)]
pub struct Layering {
    /// It says `$override: true`.
    pub overrides: bool,
    /// It comes from an `$each`.
    pub is_fed: bool,
}

pub struct Incoming<'a> {
    pub row: DesiredRow,
    /// Where to keep the row's identity, if it is the same for every router.
    pub identity: Option<&'a OnceLock<Option<Text>>>,
    pub layering: Layering,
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
    namesake: Option<usize>,
    /// A later `$absent` overrode it.
    is_dropped: bool,
}

pub struct Merger {
    menu: Arc<Menu>,
    is_settings: bool,
    blocks: Vec<Block>,
    rows: Vec<Kept>,
    rows_added: usize,
    /// Some block has rows in its file, whether or not they are switched on.
    has_written_rows: bool,
    /// The last row with each identity.
    latest: HashMap<Text, usize>,
    absent: AbsentRows,
    index: RowIndex<usize>,
}

impl Merger {
    pub fn new(menu: Arc<Menu>, is_settings: bool) -> Self {
        Self {
            menu,
            is_settings,
            blocks: Vec::new(),
            rows: Vec::new(),
            rows_added: 0,
            has_written_rows: false,
            latest: HashMap::default(),
            absent: AbsentRows::default(),
            index: RowIndex::default(),
        }
    }

    pub fn menu(&self) -> &Menu {
        &self.menu
    }

    /// The rows that follow belong to `block`.
    pub fn open(&mut self, block: Block, is_settings: bool) -> Result<()> {
        if is_settings != self.is_settings
            && let Some(first) = self.blocks.first()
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

    pub fn note_written_rows(&mut self) {
        self.has_written_rows = true;
    }

    /// How many rows have been added, those that merged with another included.
    pub fn rows_added(&self) -> usize {
        self.rows_added
    }

    pub fn finish(mut self, is_owned: bool) -> DesiredMenu {
        if self.is_settings {
            self.blocks.truncate(1);
        } else {
            self.fold_repeated_blocks();
        }
        let is_empty = self.rows.iter().all(|kept| kept.is_dropped) && self.absent.is_empty();
        DesiredMenu {
            path: self.menu.path.clone(),
            is_settings: self.is_settings,
            is_switched_off: is_empty && self.has_written_rows,
            is_owned,
            blocks: self.blocks,
            rows: self
                .rows
                .into_iter()
                .filter(|kept| !kept.is_dropped)
                .map(|kept| kept.row)
                .collect(),
            absent: self.absent.into_selectors(),
        }
    }

    /// Makes one block of those that a module opens for each item and that own the same rows. The planner holds
    /// every live row against every block, so a thousand VLANs would otherwise cost a million comparisons.
    fn fold_repeated_blocks(&mut self) {
        let mut folded: Vec<Block> = Vec::new();
        let mut latest_from: HashMap<String, usize> = HashMap::default();
        let mut new_number = Vec::new();
        for block in std::mem::take(&mut self.blocks) {
            if block.place.used_at().is_some() {
                let latest = latest_from.entry(block.place.to_string());
                let latest = latest.or_insert(folded.len());
                if let Some(earlier) = folded.get_mut(*latest)
                    && own_the_same(earlier, &block)
                {
                    earlier.has_empty_feed |= block.has_empty_feed;
                    new_number.push(*latest);
                    continue;
                }
                *latest = folded.len();
            }
            new_number.push(folded.len());
            folded.push(block);
        }
        for kept in &mut self.rows {
            kept.row.block = new_number[kept.row.block];
        }
        self.blocks = folded;
    }

    pub fn add(&mut self, incoming: Incoming) -> Result<()> {
        let Incoming {
            mut row, layering, ..
        } = incoming;
        row.block = self.blocks.len() - 1;
        self.rows_added += 1;
        let identity = match incoming.identity {
            _ if self.is_settings => Some(Text::default()),
            Some(known) => known.get_or_init(|| identity_of(&self.menu, &row)).clone(),
            None => identity_of(&self.menu, &row),
        };
        let contradicted = self.absent.fitting(&self.menu, &row);
        if !layering.overrides
            && let Some(absent) = contradicted.first().and_then(|it| self.absent.get(*it))
        {
            return Err(absent_and_declared(&row.place, &absent.place));
        }
        if let Some(identity) = &identity
            && let Some(earlier) = self.earlier(identity, &row, layering)?
        {
            return self.merge_into(earlier, row, layering);
        }
        if layering.overrides && !self.is_settings {
            let revives = !contradicted.is_empty();
            if !has_key(&self.menu, &row) && (!revives || self.amends_a_rule(&row)) {
                let rule = self.overridden_rule(&row)?;
                return self.merge_into(rule, row, layering);
            }
            // A feed may hold new rows beside its exceptions.
            if !layering.is_fed && !revives {
                return Err(nothing_to_override(&row.place, &self.menu.key));
            }
        }
        self.absent.withdraw(&contradicted);
        let number = self.rows.len();
        let namesake = identity.and_then(|identity| self.latest.insert(identity, number));
        let (block, origin) = (row.block, incoming.origin.cloned());
        self.rows.push(Kept {
            row,
            block,
            is_fed: layering.is_fed,
            origin,
            namesake,
            is_dropped: false,
        });
        self.reindex(number);
        self.check_ownership(number, &self.rows[number].row.place)
    }

    fn merge_into(&mut self, number: usize, row: DesiredRow, layering: Layering) -> Result<()> {
        let place = row.place.clone();
        self.rows[number].block = row.block;
        absorb(&mut self.rows[number].row, row);
        // An override gives only some fields, so it takes the whole row to tell which `$absent` it wins over.
        if layering.overrides {
            let overridden = self.absent.fitting(&self.menu, &self.rows[number].row);
            self.absent.withdraw(&overridden);
        }
        self.reindex(number);
        self.check_ownership(number, &place)
    }

    fn reindex(&mut self, number: usize) {
        if self.index.is_in_use() {
            self.index
                .note(&self.menu, number, &self.rows[number].row.values());
        }
    }

    /// The row that `row` declares again, or `None` if it is a row of its own.
    fn earlier(
        &self,
        identity: &Text,
        row: &DesiredRow,
        layering: Layering,
    ) -> Result<Option<usize>> {
        /// So many rows with one key come from a feed, and comparing them all would take quadratic time.
        const MOST_NAMESAKES: usize = 64;
        let Some(&latest) = self.latest.get(identity) else {
            return Ok(None);
        };
        let namesakes = std::iter::successors(Some(latest), |number| self.rows[*number].namesake);
        let namesakes = namesakes
            .take(MOST_NAMESAKES)
            .filter(|number| !self.rows[*number].is_dropped);
        let (in_this_block, mut elsewhere): (Vec<usize>, Vec<usize>) =
            namesakes.partition(|number| self.rows[*number].block == row.block);
        elsewhere.reverse();
        // `$was: null` asks for a row of its own, beside those of other files, as far as the router can hold both.
        if row.is_new && !layering.overrides && !layering.is_fed {
            elsewhere.retain(|number| must_be_one(&self.menu, &self.rows[*number].row, row));
        }

        if let Some(&number) = elsewhere.iter().find(|number| self.agrees(**number, row)) {
            return Ok(Some(number));
        }
        for number in in_this_block {
            if self.repeats(number, row, layering)? {
                return self.joining(number, row, layering).map(Some);
            }
        }
        match elsewhere[..] {
            [first, second, ..] if layering.overrides => Err(ambiguous(
                row,
                &self.rows[first].row,
                &self.rows[second].row,
            )),
            [number, ..] => self.joining(number, row, layering).map(Some),
            [] => Ok(None),
        }
    }

    fn agrees(&self, number: usize, row: &DesiredRow) -> bool {
        disagreement(&self.menu, &self.rows[number].row, row).is_none()
    }

    /// Whether `row` is its namesake of the same block once more. A feed often lists an address twice,
    /// while a row that is typed twice is a slip.
    fn repeats(&self, number: usize, row: &DesiredRow, layering: Layering) -> Result<bool> {
        if layering.overrides {
            return Ok(true);
        }
        let other = &self.rows[number];
        let is_one_row = must_be_one(&self.menu, &other.row, row);
        if layering.is_fed || other.is_fed {
            return Ok(is_one_row
                || (other.row.fields.len() == row.fields.len() && self.agrees(number, row)));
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
        Ok(false)
    }

    /// `number`, if `row` may be merged into that row: it agrees with it, or overrides it.
    fn joining(&self, number: usize, row: &DesiredRow, layering: Layering) -> Result<usize> {
        let kept = &self.rows[number];
        match disagreement(&self.menu, &kept.row, row) {
            Some(found) if !layering.overrides => {
                let message = format!(
                    "two declarations of one row disagree on `{}`",
                    Printable(found.about)
                );
                let remedy = "Make them agree, or add `$override: true` to the later row.";
                Err(conflict(
                    found.later,
                    message,
                    kept.origin.as_ref().unwrap_or(found.earlier),
                    remedy,
                ))
            }
            _ => Ok(number),
        }
    }

    /// The rules with the comment of `row`, and in its chain if it names one. Those that are dropped count too.
    fn rules_with_comment_of(&mut self, row: &DesiredRow) -> Vec<usize> {
        let mut found = self.rows_with(&"comment".into(), row.text("comment"));
        found.retain(|number| {
            let kept = &self.rows[*number];
            let is_same = |name: &str| {
                row.text(name)
                    .is_none_or(|text| kept.row.text(name) == Some(text))
            };
            is_same("comment") && self.menu.group.as_deref().is_none_or(is_same)
        });
        found
    }

    /// For an override that fits an `$absent`: whether it changes a rule that is still there, or else is a whole rule.
    /// It may fit only by what it leaves out, and as a rule of its own it would then accept everything.
    fn amends_a_rule(&mut self, row: &DesiredRow) -> bool {
        let found = self.rules_with_comment_of(row);
        let mut rules = found.iter().map(|number| &self.rows[*number]);
        let is_restated = |kept: &Kept| {
            let mut fields = kept.row.fields.iter();
            kept.is_dropped && fields.all(|field| row.get(&field.name).is_some())
        };
        !row.is_new && !rules.clone().any(is_restated) && rules.any(|kept| !kept.is_dropped)
    }

    /// A rule has no key, so `$override` finds it by its comment.
    fn overridden_rule(&mut self, row: &DesiredRow) -> Result<usize> {
        let mut found = self.rules_with_comment_of(row);
        found.retain(|number| !self.rows[*number].is_dropped);
        match found[..] {
            [number] => Ok(number),
            [first, second, ..] => Err(ambiguous(
                row,
                &self.rows[first].row,
                &self.rows[second].row,
            )),
            // Added as it stands, a part of a rule would match more than the whole did.
            [] => {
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

    /// A row must be owned by the block that first declared it, and by the one that last did.
    fn check_ownership(&self, number: usize, place: &Span) -> Result<()> {
        let Kept { row, block, .. } = &self.rows[number];
        check_owned_by(&self.menu, &self.blocks[row.block], row, place)?;
        if *block != row.block {
            check_owned_by(&self.menu, &self.blocks[*block], row, place)?;
        }
        Ok(())
    }

    /// The rows whose field `name` has one of these values, or had before an override.
    fn rows_with<'t>(
        &mut self,
        name: &Name,
        values: impl IntoIterator<Item = &'t Text>,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for value in values {
            let wanted = Fields::from([(name.clone(), value.clone())]);
            let all_rows = self.rows.iter().map(|kept| kept.row.values()).enumerate();
            found.extend_from_slice(self.index.find(
                &self.menu,
                &By::field(name),
                &wanted,
                all_rows,
            ));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The rows that have all of these values, or had before an override.
    fn rows_with_all(&mut self, wanted: &Fields) -> Vec<usize> {
        let by = By::Fields(wanted.iter().map(|(name, _)| name.clone()).collect());
        let all_rows = self.rows.iter().map(|kept| kept.row.values()).enumerate();
        let mut found = self.index.find(&self.menu, &by, wanted, all_rows).to_vec();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// That of the block being read.
    pub fn scope(&self) -> Option<&Selector> {
        self.blocks.last()?.scope.as_ref()
    }

    pub fn add_absent(&mut self, selector: Selector, layering: Layering) -> Result<()> {
        let wanted = selector.plain_values(&self.menu);
        let mut earlier = match plain_term(&self.menu, &selector) {
            // One field of a rule, such as `action`, may be that of nearly all of them.
            _ if wanted.iter().count() > 1 => self.rows_with_all(&wanted),
            Some((name, values)) => self.rows_with(name, values),
            None => (0..self.rows.len()).collect(),
        };
        earlier.retain(|number| selector.matches(&self.menu, &self.rows[*number].row.values()));
        if layering.overrides && !layering.is_fed && earlier.is_empty() {
            return Err(nothing_to_override(&selector.place, &[]));
        }
        for number in earlier {
            let kept = &mut self.rows[number];
            if !layering.overrides && !kept.is_dropped {
                return Err(absent_and_declared(&selector.place, &kept.row.place));
            }
            kept.is_dropped = true;
        }
        self.absent.add(&self.menu, selector);
        Ok(())
    }
}

/// For two blocks of one form, which differ at most in the values of their selectors.
fn own_the_same(one: &Block, other: &Block) -> bool {
    let of_one = one.scope.iter().chain(&one.ignore);
    let of_other = other.scope.iter().chain(&other.ignore);
    of_one.zip(of_other).all(|(a, b)| a.says_the_same(b))
}

fn check_owned_by(menu: &Menu, block: &Block, row: &DesiredRow, place: &Span) -> Result<()> {
    if block.scope.is_none() && block.ignore.is_empty() {
        return Ok(());
    }
    let values = row.values();
    for term in block.scope.iter().flat_map(|scope| &scope.terms) {
        // A name that the menu lacks is for the planner to report.
        let is_known = menu.field(&term.name).is_some()
            || menu.is_identity(&term.name)
            || menu.is(MenuTrait::Inspected);
        if is_known && !term.matches(menu, &values) {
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
    Ok(())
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
///
/// A `key` of several fields is named, since it is not plain that an address on another interface is another row.
fn nothing_to_override(place: &Span, key: &[Name]) -> Error {
    let mut remedy = "Name the row as an earlier file does, or remove `$override`.".to_owned();
    if key.len() > 1 {
        remedy += &format!(
            " A row here is known by `{}`. To change one of those, give the earlier row `$absent: true` and \
             `$override: true`, and declare the new one beside it.",
            key.join("` and `")
        );
    }
    let message = "there is no earlier row to override";
    Error::new(Code::RowNotFound, message, remedy).at(place)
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
