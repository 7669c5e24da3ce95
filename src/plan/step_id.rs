//! The position of a step in a list of steps.

use std::ops::{Index, IndexMut};

use super::step::Step;

/// It indexes the steps, and any list that has an item for each step. Before rehearsal it is the position in
/// which the step was made; afterwards it is the `id` that a report shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StepId(pub usize);

impl StepId {
    /// Each step with its id.
    pub fn each(steps: &[Step]) -> impl DoubleEndedIterator<Item = (Self, &Step)> {
        steps
            .iter()
            .enumerate()
            .map(|(number, step)| (Self(number), step))
    }
}

impl From<usize> for StepId {
    fn from(number: usize) -> Self {
        Self(number)
    }
}

impl From<StepId> for usize {
    fn from(id: StepId) -> Self {
        id.0
    }
}

impl<T> Index<StepId> for [T] {
    type Output = T;

    fn index(&self, id: StepId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<StepId> for [T] {
    fn index_mut(&mut self, id: StepId) -> &mut T {
        &mut self[id.0]
    }
}

impl<T> Index<StepId> for Vec<T> {
    type Output = T;

    fn index(&self, id: StepId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<StepId> for Vec<T> {
    fn index_mut(&mut self, id: StepId) -> &mut T {
        &mut self[id.0]
    }
}
