//! Decision diagrams whose nodes branch on ranges of a number, not on single bits.
//!
//! A node has a *level*, which stands for one field of a packet or one free variable, and *edges* that divide all
//! numbers among its children. Equal nodes are stored once and needless ones not at all, so two sets are equal just
//! if they are the same node. A rule such as `dst-address=10.0.0.0/8 protocol=tcp dst-port=22` takes three nodes.
//!
//! Work is bounded. Past the bounds the store is *exhausted*: every operation gives the empty set at once, and
//! nothing that it has given since may be believed.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

/// Lower levels are nearer to the root.
pub type Level = u32;

/// At 8 bytes an edge, and with their nodes, some 300 MB.
pub const MOST_EDGES: usize = 24_000_000;

/// Edges visited. That takes a few seconds.
pub const MOST_WORK: usize = 80_000_000;

/// Operations recurse once for each level on a path, and must fit on a small stack.
const DEEPEST: usize = 1500;

/// A search remembers nothing, so past these many steps an operation is the better way.
const LONGEST_GLANCE: usize = 48;

const MOST_REMEMBERED: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    pub const EMPTY: Self = Self(0);
    pub const FULL: Self = Self(1);
}

/// The node that nothing is in, or else the one that nothing is outside of.
fn ruling_out(is_in: bool) -> Node {
    if is_in { Node::EMPTY } else { Node::FULL }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    And,
    Or,
    Without,
}

impl Operation {
    /// The result, if it takes no look inside the operands.
    fn shortcut(self, left: Node, right: Node) -> Option<Node> {
        match (self, left, right) {
            (Self::And, Node::EMPTY, _) | (Self::And, _, Node::EMPTY) => Some(Node::EMPTY),
            (Self::And, Node::FULL, other) | (Self::And, other, Node::FULL) => Some(other),
            (Self::Or, Node::FULL, _) | (Self::Or, _, Node::FULL) => Some(Node::FULL),
            (Self::Or, Node::EMPTY, other) | (Self::Or, other, Node::EMPTY) => Some(other),
            (Self::Without, Node::EMPTY, _) | (Self::Without, _, Node::FULL) => Some(Node::EMPTY),
            (Self::Without, _, Node::EMPTY) => Some(left),
            (Self::Without, ..) if left == right => Some(Node::EMPTY),
            _ if left == right => Some(left),
            _ => None,
        }
    }

    /// The left and the right operand that decide the result, whatever the other is.
    fn deciding(self) -> (Node, Node) {
        match self {
            Self::And => (Node::EMPTY, Node::EMPTY),
            Self::Or => (Node::FULL, Node::FULL),
            Self::Without => (Node::EMPTY, Node::FULL),
        }
    }
}

/// The numbers up to `last` that no earlier edge of the node takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    /// A position in [`Store::bounds`], since few numbers occur and each is four times as large.
    last: u32,
    child: Node,
}

/// The position of `u128::MAX`, where the last edge of every node ends.
const END: u32 = 0;

/// Some levels, a bit for each. The last bit stands for its own level and for all below it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Levels(u16);

impl Levels {
    const NONE: Self = Self(0);

    /// Those of the free variables, which lie below all fields.
    pub const VARIABLES: Self = Self(1 << 15);

    pub fn of(levels: impl IntoIterator<Item = Level>) -> Self {
        Self(levels.into_iter().fold(0, |all, it| all | 1 << it.min(15)))
    }

    fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// What becomes of the nodes at some levels when a diagram is copied without them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Removal {
    /// Each gives way to the union of its children: something is in the set if it was for some number there.
    Join,
    /// Each gives way to this node.
    Replace(Node),
}

struct Header {
    level: Level,
    /// Its own level, and those of all nodes that it leads to.
    tested: Levels,
    edges: Range<u32>,
    /// The previous node with the same hash.
    collision: Option<Node>,
}

pub struct Store {
    headers: Vec<Header>,
    edges: Vec<Edge>,
    bounds: Vec<u128>,
    bound_positions: HashMap<u128, u32>,
    by_hash: HashMap<u64, Node>,
    results: HashMap<(Operation, Node, Node), Node>,
    /// The sets of different interfaces have most of their lower nodes in common, so these are asked for again.
    removals: HashMap<(Levels, Removal, Node), Node>,
    /// The edges of the nodes that are being built, innermost last.
    pending: Vec<Edge>,
    work: usize,
    is_exhausted: bool,
}

impl Store {
    pub fn new() -> Self {
        let terminal = || Header {
            level: Level::MAX,
            tested: Levels::NONE,
            edges: 0..0,
            collision: None,
        };
        Self {
            headers: vec![terminal(), terminal()],
            edges: Vec::new(),
            bounds: vec![u128::MAX],
            bound_positions: HashMap::from_iter([(u128::MAX, END)]),
            by_hash: HashMap::default(),
            results: HashMap::default(),
            removals: HashMap::default(),
            pending: Vec::new(),
            work: 0,
            is_exhausted: false,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// Counts work, also such as is done outside the store.
    pub fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
        self.is_exhausted |= self.work > MOST_WORK;
    }

    pub fn forget_work(&mut self) {
        self.work = 0;
    }

    pub fn level(&self, node: Node) -> Level {
        self.headers[node.0 as usize].level
    }

    /// Whether the set depends on the number at any of `levels`.
    pub fn tests(&self, node: Node, levels: Levels) -> bool {
        self.headers[node.0 as usize].tested.overlap(levels)
    }

    fn positions(&self, node: Node) -> Range<usize> {
        let edges = &self.headers[node.0 as usize].edges;
        edges.start as usize..edges.end as usize
    }

    fn edges(&self, node: Node) -> &[Edge] {
        &self.edges[self.positions(node)]
    }

    fn last(&self, edge: Edge) -> u128 {
        self.bounds[edge.last as usize]
    }

    /// The child that `number` leads to.
    pub fn child_at(&self, node: Node, number: u128) -> Node {
        self.edge_at(node, number).child
    }

    fn edge_at(&self, node: Node, number: u128) -> Edge {
        let edges = self.edges(node);
        edges[edges.partition_point(|edge| self.last(*edge) < number)]
    }

    /// Whether something is in each of the sets that come with `true`, and in none of the others. It makes no node,
    /// and stops at the first find. `None` if that takes more than a glance.
    pub fn glance(&mut self, mut terms: Vec<(Node, bool)>) -> Option<bool> {
        if terms
            .iter()
            .any(|(node, is_in)| *node == ruling_out(*is_in))
        {
            return Some(false);
        }
        let mut steps = 0;
        let found = self.search(&mut terms, 0, &mut steps);
        self.charge(steps);
        found
    }

    /// The terms from `base` on are those that are still to be met.
    fn search(
        &self,
        terms: &mut Vec<(Node, bool)>,
        base: usize,
        steps: &mut usize,
    ) -> Option<bool> {
        let end = terms.len();
        let mut level = Level::MAX;
        for (node, _) in &terms[base..] {
            level = level.min(self.level(*node));
        }
        if level == Level::MAX {
            return Some(true);
        }
        let mut number = 0;
        while *steps < LONGEST_GLANCE {
            *steps += 1;
            let (mut alike_through, mut hopeless_through) = (u128::MAX, None);
            for position in base..end {
                let (mut node, is_in) = terms[position];
                if self.level(node) == level {
                    let edge = self.edge_at(node, number);
                    node = edge.child;
                    alike_through = alike_through.min(self.last(edge));
                    if node == ruling_out(is_in) {
                        hopeless_through = hopeless_through.max(Some(self.last(edge)));
                    }
                }
                if node > Node::FULL {
                    terms.push((node, is_in));
                }
            }
            if hopeless_through.is_none() && self.search(terms, end, steps)? {
                return Some(true);
            }
            terms.truncate(end);
            match hopeless_through.unwrap_or(alike_through).checked_add(1) {
                Some(next) => number = next,
                None => return Some(false),
            }
        }
        None
    }

    /// Adds an edge to the node whose edges start at `base` of `pending`.
    fn push(&mut self, base: usize, last: u32, child: Node) {
        match self.pending[base..].last_mut() {
            Some(previous) if previous.child == child => previous.last = last,
            _ => self.pending.push(Edge { last, child }),
        }
    }

    fn push_up_to(&mut self, base: usize, last: u128, child: Node) {
        let next = self.bounds.len() as u32;
        let position = *self.bound_positions.entry(last).or_insert(next);
        if position == next {
            self.bounds.push(last);
        }
        self.push(base, position, child);
    }

    /// Makes a node of the edges from `base` on, or finds the one that has them.
    fn finish(&mut self, level: Level, base: usize) -> Node {
        let node = match self.pending[base..] {
            [only] => only.child,
            _ => self.intern(level, base),
        };
        self.pending.truncate(base);
        node
    }

    fn intern(&mut self, level: Level, base: usize) -> Node {
        let edges = &self.pending[base..];
        let hash = self.by_hash.hasher().hash_one((level, edges));
        let newest = self.by_hash.get(&hash).copied();
        let mut candidate = newest;
        while let Some(node) = candidate {
            if self.level(node) == level && self.edges(node) == edges {
                return node;
            }
            candidate = self.headers[node.0 as usize].collision;
        }
        let start = self.edges.len();
        // A node costs about as much memory as five edges.
        if start + edges.len() + 5 * self.headers.len() > MOST_EDGES {
            self.is_exhausted = true;
            return Node::EMPTY;
        }
        let mut tested = Levels::of([level]);
        for edge in edges {
            tested.0 |= self.headers[edge.child.0 as usize].tested.0;
        }
        self.edges.extend_from_slice(edges);
        let node = Node(self.headers.len() as u32);
        self.headers.push(Header {
            level,
            tested,
            edges: start as u32..self.edges.len() as u32,
            collision: newest,
        });
        self.by_hash.insert(hash, node);
        node
    }

    /// The set where the number at `level` is in one of `ranges`, which ascend and do not overlap.
    /// Numbers above `highest` go with `highest`, so that no set has members that mean nothing.
    pub fn among(
        &mut self,
        level: Level,
        ranges: impl Iterator<Item = (u128, u128)>,
        highest: u128,
    ) -> Node {
        let base = self.pending.len();
        let mut reached = None;
        for (first, last) in ranges.take_while(|(first, _)| *first <= highest) {
            if first > reached.map_or(0, |reached| reached + 1) {
                self.push_up_to(base, first - 1, Node::EMPTY);
            }
            let last = if last >= highest { u128::MAX } else { last };
            self.push_up_to(base, last, Node::FULL);
            reached = Some(last);
        }
        if reached != Some(u128::MAX) {
            self.push(base, END, Node::EMPTY);
        }
        self.finish(level, base)
    }

    pub fn apply(&mut self, operation: Operation, left: Node, right: Node) -> Node {
        self.apply_at(operation, left, right, 0)
    }

    fn apply_at(&mut self, operation: Operation, left: Node, right: Node, depth: usize) -> Node {
        if let Some(result) = operation.shortcut(left, right) {
            return result;
        }
        self.is_exhausted |= depth > DEEPEST;
        if self.is_exhausted {
            return Node::EMPTY;
        }
        if let Some(result) = self.results.get(&(operation, left, right)) {
            return *result;
        }
        let level = self.level(left).min(self.level(right));
        let (left_decides, right_decides) = operation.deciding();
        let (mut left_edges, mut right_edges) =
            (self.edges_at(left, level), self.edges_at(right, level));
        let base = self.pending.len();
        loop {
            self.charge(1);
            let (one, other) = (
                self.first_edge(left, &left_edges),
                self.first_edge(right, &right_edges),
            );
            let (shorter, longer) = if self.last(one) <= self.last(other) {
                (one, other)
            } else {
                (other, one)
            };
            // Jumping over what cannot matter makes a narrow rule cheap to hold against a large set.
            let through = match (one.child == left_decides, other.child == right_decides) {
                (true, true) => longer,
                (true, false) => one,
                (false, true) => other,
                (false, false) => shorter,
            };
            let child = self.apply_at(operation, one.child, other.child, depth + 1);
            self.push(base, through.last, child);
            if through.last == END {
                break;
            }
            self.skip_through(&mut left_edges, self.last(through));
            self.skip_through(&mut right_edges, self.last(through));
        }
        let result = self.finish(level, base);
        if self.results.len() >= MOST_REMEMBERED {
            self.results.clear();
        }
        self.results.insert((operation, left, right), result);
        result
    }

    /// The positions of a node's edges, or none if it does not branch at `level`.
    fn edges_at(&self, node: Node, level: Level) -> Range<usize> {
        if self.level(node) == level {
            self.positions(node)
        } else {
            0..0
        }
    }

    fn first_edge(&self, node: Node, edges: &Range<usize>) -> Edge {
        if edges.start == edges.end {
            return Edge {
                last: END,
                child: node,
            };
        }
        self.edges[edges.start]
    }

    /// Drops the edges that end at or before `number`. That is mostly none or one.
    fn skip_through(&self, edges: &mut Range<usize>, number: u128) {
        if edges.start == edges.end || self.last(self.edges[edges.start]) > number {
            return;
        }
        edges.start += 1;
        if self.last(self.edges[edges.start]) <= number {
            edges.start +=
                self.edges[edges.clone()].partition_point(|edge| self.last(*edge) <= number);
        }
    }

    /// Copies a diagram without the nodes at `levels`.
    pub fn remove(&mut self, node: Node, levels: Levels, removal: Removal) -> Node {
        if !self.tests(node, levels) || self.is_exhausted {
            return node;
        }
        let (level, base) = (self.level(node), self.pending.len());
        let is_removed = levels.overlap(Levels::of([level]));
        if is_removed && let Removal::Replace(other) = removal {
            return other;
        }
        if let Some(result) = self.removals.get(&(levels, removal, node)) {
            return *result;
        }
        self.charge(self.edges(node).len());
        for position in self.positions(node) {
            let edge = self.edges[position];
            let child = self.remove(edge.child, levels, removal);
            self.push(base, edge.last, child);
        }
        let result = if is_removed {
            let mut children: Vec<Node> =
                self.pending.drain(base..).map(|edge| edge.child).collect();
            children.sort_unstable();
            children.dedup();
            self.union(children)
        } else {
            self.finish(level, base)
        };
        if self.removals.len() >= MOST_REMEMBERED {
            self.removals.clear();
        }
        self.removals.insert((levels, removal, node), result);
        result
    }

    /// Joins neighbours, then their results and so on. One by one, each would copy all that came before.
    pub fn union(&mut self, mut nodes: Vec<Node>) -> Node {
        nodes.retain(|node| *node != Node::EMPTY);
        while nodes.len() > 1 {
            let mut joined = Vec::with_capacity(nodes.len().div_ceil(2));
            for pair in nodes.chunks(2) {
                joined.push(self.apply(Operation::Or, pair[0], pair[pair.len() - 1]));
            }
            nodes = joined;
        }
        nodes.pop().unwrap_or(Node::EMPTY)
    }

    /// The nodes that `root` leads to before it gets below `level`, and the first ones that are below it.
    pub fn nodes_down_to(&self, root: Node, level: Level) -> Vec<Node> {
        let mut seen = HashSet::from_iter([Node::EMPTY, root]);
        let mut nodes = vec![root];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            if self.level(node) <= level {
                let children = self.edges(node).iter().map(|edge| edge.child);
                nodes.extend(children.filter(|child| seen.insert(*child)));
            }
        }
        nodes
    }

    /// The numbers at `level` that some member of the set has, in no order.
    pub fn project(&self, root: Node, level: Level) -> Vec<(u128, u128)> {
        let mut ranges = Vec::new();
        if root == Node::EMPTY {
            return ranges;
        }
        if !self.tests(root, Levels::of([level])) {
            return vec![(0, u128::MAX)];
        }
        let nodes = if self.level(root) == level {
            vec![root]
        } else {
            self.nodes_down_to(root, level - 1)
        };
        for node in nodes {
            if self.level(node) > level {
                return vec![(0, u128::MAX)];
            }
            if self.level(node) == level {
                let mut first = 0;
                for edge in self.edges(node) {
                    if edge.child != Node::EMPTY {
                        ranges.push((first, self.last(*edge)));
                    }
                    first = self.last(*edge).saturating_add(1);
                }
            }
        }
        ranges
    }
}
