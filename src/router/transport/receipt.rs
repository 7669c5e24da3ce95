//! Holds a reply while it comes in, and bounds the memory that a reply with no end can take.
//!
//! A bound on each reply would not do, since a router has many under way at once, and a fleet has many routers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::base::words::Number;

/// What the unfinished replies of one router may hold together. A million address-list entries are about half of it.
const ROUTER_BYTES: usize = 256 << 20;
/// Once those of all routers hold this much, each router is held to [`CROWDED_ROUTER_BYTES`].
const FLEET_BYTES: usize = 384 << 20;
const CROWDED_ROUTER_BYTES: usize = 64 << 20;
/// Below this, replies are unpacked as they come. It is about 100,000 address-list entries.
const LIGHT_FLEET_BYTES: usize = 16 << 20;

/// Over the API each row costs time, however short it is, so rows are counted as well as bytes.
const MAX_ROWS: usize = 2_000_000;

/// One buffer would need room for both its old and its new size each time it doubled.
const BLOCK_BYTES: usize = 1 << 20;

static HELD_BY_FLEET: AtomicUsize = AtomicUsize::new(0);

/// The bytes in the unfinished replies of one router.
#[derive(Clone, Default)]
pub(crate) struct Held(Arc<AtomicUsize>);

pub(crate) enum TooLarge {
    ForRouter,
    ForFleet,
    InRows,
}

impl TooLarge {
    /// What happened, and the remedy.
    pub fn words(&self) -> (String, &'static str) {
        match self {
            Self::ForRouter => (
                format!("it is larger than {} MiB", ROUTER_BYTES >> 20),
                "Narrow the menu with a `scope`.",
            ),
            Self::InRows => (
                format!("it has more than {} rows", Number(MAX_ROWS)),
                "Narrow the menu with a `scope`.",
            ),
            Self::ForFleet => (
                format!(
                    "it is larger than {} MiB, while other routers send large ones too",
                    CROWDED_ROUTER_BYTES >> 20
                ),
                "Lower `--parallel`, or narrow the menu with a `scope`.",
            ),
        }
    }
}

/// A reply so far. It counts towards the bounds until it is dropped.
pub(crate) struct Receipt {
    router: Held,
    counted: usize,
    rows: usize,
    blocks: Vec<Vec<u8>>,
}

impl Receipt {
    pub fn new(router: &Held) -> Self {
        Self {
            router: router.clone(),
            counted: 0,
            rows: 0,
            blocks: Vec::new(),
        }
    }

    /// Whether it holds no bytes yet, and so little is under way that its next row may take ten times its size.
    pub fn is_light(&self) -> bool {
        self.blocks.is_empty() && HELD_BY_FLEET.load(Ordering::Relaxed) < LIGHT_FLEET_BYTES
    }

    /// Counts a row of `size` bytes that the caller keeps.
    pub fn count_row(&mut self, size: usize) -> Result<(), TooLarge> {
        self.rows += 1;
        if self.rows > MAX_ROWS {
            return Err(TooLarge::InRows);
        }
        self.count(size)
    }

    pub fn push_row(&mut self, bytes: &[u8]) -> Result<(), TooLarge> {
        self.count_row(bytes.len())?;
        self.keep(bytes);
        Ok(())
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), TooLarge> {
        self.count(bytes.len())?;
        self.keep(bytes);
        Ok(())
    }

    fn count(&mut self, size: usize) -> Result<(), TooLarge> {
        self.counted += size;
        let router = self.router.0.fetch_add(size, Ordering::Relaxed) + size;
        let fleet = HELD_BY_FLEET.fetch_add(size, Ordering::Relaxed) + size;
        if router > ROUTER_BYTES {
            return Err(TooLarge::ForRouter);
        }
        if fleet > FLEET_BYTES && router > CROWDED_ROUTER_BYTES {
            return Err(TooLarge::ForFleet);
        }
        Ok(())
    }

    fn keep(&mut self, bytes: &[u8]) {
        match self.blocks.last_mut() {
            Some(block) if block.len() + bytes.len() <= BLOCK_BYTES => {
                block.extend_from_slice(bytes)
            }
            Some(_) => {
                let mut block = Vec::with_capacity(BLOCK_BYTES.max(bytes.len()));
                block.extend_from_slice(bytes);
                self.blocks.push(block);
            }
            None => self.blocks.push(bytes.to_vec()),
        }
    }

    /// The whole reply in pieces. What was pushed in one call lies within one piece.
    pub fn into_blocks(mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.blocks)
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.router.0.fetch_sub(self.counted, Ordering::Relaxed);
        HELD_BY_FLEET.fetch_sub(self.counted, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_rows_are_bounded_by_their_number_and_give_their_room_back() {
        let router = Held::default();
        let mut receipt = Receipt::new(&router);
        for _ in 0..MAX_ROWS {
            assert!(receipt.push_row(b"row").is_ok());
        }
        assert!(matches!(receipt.push_row(b"row"), Err(TooLarge::InRows)));
        assert!(receipt.into_blocks().concat() == b"row".repeat(MAX_ROWS));
        assert_eq!(router.0.load(Ordering::Relaxed), 0);
    }
}
