//! Positions among the declared rows and among the live rows of one menu, as types that cannot be
//! mixed up.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// The position of a row in the files, in file order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclaredIdx(pub usize);

/// The position of a row on the router, in table order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LiveIdx(pub usize);

pub trait Position: Copy + 'static {
    fn new(number: usize) -> Self;
    fn number(self) -> usize;
}

impl Position for DeclaredIdx {
    fn new(number: usize) -> Self {
        Self(number)
    }

    fn number(self) -> usize {
        self.0
    }
}

impl Position for LiveIdx {
    fn new(number: usize) -> Self {
        Self(number)
    }

    fn number(self) -> usize {
        self.0
    }
}

/// One value for each declared row, or for each live row.
pub struct Per<P, T>(Vec<T>, PhantomData<P>);

impl<P: Position, T> Per<P, T> {
    pub fn positions(&self) -> impl DoubleEndedIterator<Item = P> + use<P, T> {
        (0..self.0.len()).map(P::new)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn into_values(self) -> std::vec::IntoIter<T> {
        self.0.into_iter()
    }

    pub fn iter(&self) -> impl Iterator<Item = (P, &T)> {
        self.positions().zip(&self.0)
    }

    /// The same `value` for each of these rows.
    pub fn each_with<U: Clone>(&self, value: U) -> Per<P, U> {
        Per(vec![value; self.0.len()], PhantomData)
    }
}

impl<P, T> FromIterator<T> for Per<P, T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().collect(), PhantomData)
    }
}

impl<P: Position, T> Index<P> for Per<P, T> {
    type Output = T;

    fn index(&self, position: P) -> &T {
        &self.0[position.number()]
    }
}

impl<P: Position, T> IndexMut<P> for Per<P, T> {
    fn index_mut(&mut self, position: P) -> &mut T {
        &mut self.0[position.number()]
    }
}
