//! Which live rows the files own, and the two refusals that follow from that.

use crate::base::words::count;
use crate::catalog::{Menu, MenuTrait};
use crate::desired::{Block, DesiredMenu, MaxRemove};
use crate::error::{Code, Error, Hint};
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
    /// `prune: true`.
    Pruned(usize),
}

impl Owner {
    pub fn for_row(menu: &Menu, declared: &DesiredMenu, row: &Fields) -> Self {
        let mut ignores = declared.blocks.iter().flat_map(|block| &block.ignore);
        if ignores.any(|selector| selector.matches(menu, row)) {
            return Self::Ignored;
        }
        // Of the blocks that cover the row, the first that prunes wins, then one that keeps.
        let mut owner = Self::OutOfScope;
        for (number, block) in declared.blocks.iter().enumerate() {
            if !covers(block, menu, row) {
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
        if owner == Self::OutOfScope {
            owner
        } else if row.is_stock(menu) || row.is_routers_own() {
            Self::Stock
        } else if menu.is(MenuTrait::Inspected) {
            // In a menu that the catalog lacks, we cannot tell the router's own rows from the user's.
            Self::Kept
        } else {
            owner
        }
    }

    pub fn is_in_scope(self) -> bool {
        !matches!(self, Self::Ignored | Self::OutOfScope)
    }
}

pub(crate) fn covers(block: &Block, menu: &Menu, row: &Fields) -> bool {
    block
        .scope
        .as_ref()
        .is_none_or(|scope| scope.matches(menu, row))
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

/// Refuses the removals that a wrong or damaged file would cause. Rows that are added excuse nothing:
/// the wrong customer list removes a hundred accounts and adds a hundred others.
pub(crate) fn mass_removal(menu: &Menu, block: &Block, shrinkage: &Shrinkage) -> Option<Error> {
    const FEWEST_ROWS: usize = 4;
    const LEAST_PERCENT: usize = 30;
    let &Shrinkage {
        before,
        removed,
        after,
        has_empty_feed,
    } = shrinkage;
    let is_too_many = match block.max_remove {
        Some(MaxRemove::Rows(limit)) => removed > limit,
        Some(MaxRemove::Percent(limit)) => removed as f64 * 100.0 > limit * before as f64,
        None => removed >= FEWEST_ROWS && removed * 100 > before * LEAST_PERCENT,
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
