//! Which live rows the files own, and the two refusals that follow from that.

use crate::base::words::count;
use crate::catalog::{Menu, MenuTrait};
use crate::desired::{Block, DesiredMenu, DesiredRow, KeptField, MaxRemove};
use crate::error::{Code, Error, Hint, Span};
use crate::model::{Fields, label};
use crate::plan::report::messages::listed;

/// What happens to a live row that no file declares. The numbers are blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// An `ignore` matches it.
    Ignored,
    /// No block has it in its `scope`.
    OutOfScope,
    /// It came with the router.
    Stock,
    /// `prune: false`.
    Kept,
    /// `prune` is not given, so the plan asks.
    Undecided(usize),
    /// `prune: true`, or `own`.
    Pruned(usize),
}

impl Owner {
    pub fn for_row(menu: &Menu, declared: &DesiredMenu, row: &Fields) -> Self {
        match Self::by_blocks(menu, declared, row) {
            owner @ (Self::Ignored | Self::OutOfScope) => owner,
            _ if row.is_stock(menu) || row.is_routers_own() => Self::Stock,
            // In a menu that the catalog lacks, we cannot tell the router's own rows from the user's.
            _ if menu.is(MenuTrait::Inspected) => Self::Kept,
            Self::Undecided(block) if declared.is_owned => Self::by_own(menu, row, block),
            owner => owner,
        }
    }

    /// What the blocks say, whatever kind of row it is.
    fn by_blocks(menu: &Menu, declared: &DesiredMenu, row: &Fields) -> Self {
        let mut ignores = declared.blocks.iter().flat_map(|block| &block.ignore);
        if ignores.any(|selector| selector.matches(menu, row)) {
            return Self::Ignored;
        }
        // Of the blocks that cover the row, the first that prunes wins, then one that keeps.
        let mut owner = Self::OutOfScope;
        for (number, block) in declared.blocks.iter().enumerate() {
            if !block.covers(menu, row) {
                continue;
            }
            owner = match (block.prune, owner) {
                (_, Self::Pruned(_)) => break,
                (Some(true), _) => Self::Pruned(number),
                (Some(false), _) => Self::Kept,
                (None, Self::OutOfScope) => Self::Undecided(number),
                (None, earlier) => earlier,
            };
        }
        owner
    }

    /// What `own` says where no block has chosen.
    fn by_own(menu: &Menu, row: &Fields, block: usize) -> Self {
        let has_dead_link = row.iter().any(|(name, text)| {
            menu.field(name)
                .is_some_and(|field| field.has_dead_link(text))
        });
        if has_dead_link {
            // No file could declare it, so an import leaves it out.
            Self::Kept
        } else if menu.is(MenuTrait::Irreplaceable) {
            // Removing a container or a disk loses data, so that takes a `prune: true`.
            Self::Undecided(block)
        } else {
            Self::Pruned(block)
        }
    }

    pub fn is_in_scope(self) -> bool {
        !matches!(self, Self::Ignored | Self::OutOfScope)
    }
}

/// Whether `own` has a say in this row: it takes the menu, and no `prune: false`, `scope` or `ignore` leaves the row out.
pub(crate) fn is_owned(menu: &Menu, declared: &DesiredMenu, row: &Fields) -> bool {
    declared.is_owned
        && matches!(
            Owner::by_blocks(menu, declared, row),
            Owner::Pruned(_) | Owner::Undecided(_)
        )
}

/// The fields of a row that someone else manages: its `$keep`, and the `keep` of each block whose scope it is in.
pub(crate) fn kept_fields<'a>(
    menu: &Menu,
    declared: &'a DesiredMenu,
    row: Option<&'a DesiredRow>,
    values: &Fields,
) -> Vec<&'a KeptField> {
    let mut kept: Vec<&KeptField> = row.iter().flat_map(|row| &row.keep).collect();
    for block in &declared.blocks {
        if !block.keep.is_empty() && block.covers(menu, values) {
            kept.extend(&block.keep);
        }
    }
    kept
}

pub(crate) fn undeclared_rows(menu: &Menu, block: &Block, rows: &[&Fields]) -> Error {
    let labels: Vec<String> = rows.iter().take(100).map(|row| label(menu, row)).collect();
    let message = format!(
        "{} has {} that no file declares: {}",
        menu.path,
        count(rows.len(), "row"),
        listed(&labels, rows.len())
    );
    let remedy = "Say what to do with them, at the top of the file or in this menu's block: `prune: true` removes them, `prune: false` leaves them.";
    Error::new(Code::UndeclaredRows, message, remedy)
        .at(&block.place)
        .with("menu", &menu.path)
        .with("rows", labels)
}

/// What a plan does to the rows that one block owns.
pub(crate) struct Shrinkage {
    pub before: usize,
    pub removed: usize,
    /// The rows that are left, with those that the plan adds.
    pub after: usize,
    /// An `$each` that feeds this scope gave no rows.
    pub has_empty_feed: bool,
}

/// The bound where the files set none.
fn is_mass(removed: usize, before: usize) -> bool {
    const FEWEST_ROWS: usize = 4;
    const LEAST_PERCENT: usize = 30;
    removed >= FEWEST_ROWS && removed * 100 > before * LEAST_PERCENT
}

/// The rows that `own` has a say in, over all menus. A file that is lost may take a row or two from each of many.
#[derive(Default)]
pub(crate) struct OwnedRows {
    pub before: usize,
    pub removed: usize,
    /// How many menus lose rows.
    pub menus: usize,
}

impl OwnedRows {
    /// `place` is that of `own`.
    pub fn mass_removal(&self, place: &Span) -> Option<Error> {
        if self.menus < 2 || !is_mass(self.removed, self.before) {
            return None;
        }
        let message = format!(
            "the plan removes {} of the {} that it owns on this router, in {}",
            self.removed,
            count(self.before, "row"),
            count(self.menus, "menu")
        );
        let error = Error::hinted(Code::MassRemoval, message, Hint::AllowMassRemoval).at(place);
        Some(
            error
                .with("removed", self.removed)
                .with("rows", self.before),
        )
    }
}

/// Refuses the removals that a wrong or damaged file would cause. Rows that are added excuse nothing:
/// the wrong customer list removes a hundred accounts and adds a hundred others.
pub(crate) fn mass_removal(menu: &Menu, block: &Block, shrinkage: &Shrinkage) -> Option<Error> {
    let &Shrinkage {
        before,
        removed,
        after,
        has_empty_feed,
    } = shrinkage;
    let is_too_many = match block.max_remove {
        Some(MaxRemove::Rows(limit)) => removed > limit,
        Some(MaxRemove::Percent(limit)) => removed as f64 * 100.0 > limit * before as f64,
        None => is_mass(removed, before),
    };
    let is_emptied_by_feed = has_empty_feed && removed > 0 && after == 0;
    if !is_too_many && !is_emptied_by_feed {
        return None;
    }
    let cause = if is_emptied_by_feed {
        ", since an `$each` gave no rows"
    } else {
        ""
    };
    let message = format!(
        "the plan removes {removed} of the {} that it owns in {}{cause}",
        count(before, "row"),
        menu.path
    );
    let error = Error::hinted(Code::MassRemoval, message, Hint::AllowMassRemoval).at(&block.place);
    Some(
        error
            .with("menu", &menu.path)
            .with("removed", removed)
            .with("rows", before),
    )
}
