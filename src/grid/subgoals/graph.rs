//! Finding the subgoals of a view, and the edges between them.
//!
//! A subgoal is an open cell with a blocked diagonal neighbour whose two shared side cells are open.
//! Two are joined if they are direct-h-reachable: they reach each other at octile distance with no
//! other subgoal on any such path, so every such path between them is clear.

use bevy::{math::U16Vec2, prelude::*};

use crate::{
    grid::{
        bits::Bits,
        jps::{Axis, JumpBitmaps, octile},
        movement::direction_of,
        view::GridView,
    },
    index::{Adjacency, EdgeLists, NodeSubset},
    search::Node,
    task::yield_now,
};

/// Numbers a view's subgoals in memory order.
pub(super) struct Subgoals {
    pub nodes: NodeSubset,
    positions: Vec<U16Vec2>,
}

impl Subgoals {
    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.len() * 4
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline(always)]
    pub fn position(&self, subgoal: u32) -> UVec2 {
        self.positions[subgoal as usize].as_uvec2()
    }

    #[inline(always)]
    pub fn number(&self, node: Node) -> Option<u32> {
        self.nodes.number(node)
    }

    pub async fn of(view: &GridView) -> Self {
        let mut subgoals = Self {
            nodes: NodeSubset::with_capacity(view.lattice.nodes()),
            positions: Vec::new(),
        };
        for first in (0..view.lattice.nodes()).step_by(32) {
            let bits = subgoal_bits(&view.open, first, view.lattice.stride) as u32;
            subgoals.nodes.push(bits);
            subgoals.positions.extend(
                Bits::ones(bits.into())
                    .map(|bit| view.lattice.position((first + bit) as Node).as_u16vec2()),
            );
            if first % 65_536 == 0 {
                yield_now().await;
            }
        }
        subgoals
    }

    pub async fn edges(&self, view: &GridView, bitmaps: &JumpBitmaps) -> EdgeLists {
        let scanner = Scanner {
            view,
            subgoals: self,
            across: stops(&view.open, view.lattice.nodes(), bitmaps.across.stride).await,
            up: stops(
                &bitmaps.open_by_column,
                view.lattice.nodes(),
                bitmaps.up.stride,
            )
            .await,
        };
        let (mut edges, mut found) = (Adjacency::default(), Vec::new());
        for subgoal in 0..self.len() as u32 {
            let from = self.position(subgoal);
            scanner.neighbours(from.as_ivec2(), &mut found);
            edges.push(
                found
                    .drain(..)
                    .map(|to| (to, octile(from, self.position(to)).into())),
            );
            if subgoal % 32 == 0 {
                yield_now().await;
            }
        }
        EdgeLists(vec![edges])
    }
}

fn subgoal_bits(open: &Bits, first: usize, stride: u32) -> u64 {
    let at = |offset| open.window(first, offset);
    let stride = stride as isize;
    let diagonals = [(-1, -stride), (1, -stride), (-1, stride), (1, stride)];
    at(0)
        & diagonals
            .iter()
            .fold(0, |any, &(x, y)| any | at(x) & at(y) & !at(x + y))
}

/// An axis whose jumps stop at every wall and every subgoal.
async fn stops(open: &Bits, nodes: usize, stride: u32) -> Axis {
    let mut stops = Bits::full(nodes);
    for (index, (first, len)) in Bits::windows(0..nodes).enumerate() {
        stops.write(
            first,
            len,
            !open.upward(first) | subgoal_bits(open, first, stride),
        );
        if index % 2048 == 0 {
            yield_now().await;
        }
    }
    Axis::stopping_at(stops, stride)
}

struct Scanner<'a> {
    view: &'a GridView,
    subgoals: &'a Subgoals,
    across: Axis,
    up: Axis,
}

impl Scanner<'_> {
    fn node(&self, position: IVec2) -> Node {
        self.view.lattice.node_at(position.as_uvec2())
    }

    /// Scans along a straight `step` as far as `limit` cells, and notes a subgoal that it stops at.
    /// Returns how many cells are free before the stop, `limit` at most.
    fn scan(&self, from: IVec2, step: IVec2, limit: u32, found: &mut Vec<u32>) -> u32 {
        let by_column = from.x as u32 * self.up.stride + from.y as u32;
        let distance = match (step.x, step.y) {
            (1, _) => self.across.jump::<true>(self.node(from)),
            (-1, _) => self.across.jump::<false>(self.node(from)),
            (_, 1) => self.up.jump::<true>(by_column),
            _ => self.up.jump::<false>(by_column),
        };
        if distance <= limit {
            found.extend(
                self.subgoals
                    .number(self.node(from + step * distance as i32)),
            );
        }
        limit.min(distance - 1)
    }

    fn neighbours(&self, subgoal: IVec2, found: &mut Vec<u32>) {
        let [west, east, south, north] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y]
            .map(|step| self.scan(subgoal, step, u32::MAX, found));
        for (x, across) in [(-1, west), (1, east)] {
            for (y, up) in [(-1, south), (1, north)] {
                // A subgoal farther out than an earlier row's stop has a path past that stop.
                let (mut at, mut across, mut up) = (subgoal, across, up);
                while self.view.steps[self.node(at) as usize] >> direction_of(x, y) & 1 == 1 {
                    at += IVec2::new(x, y);
                    if let Some(number) = self.subgoals.number(self.node(at)) {
                        found.push(number);
                        break;
                    }
                    across = self.scan(at, IVec2::new(x, 0), across, found);
                    up = self.scan(at, IVec2::new(0, y), up, found);
                }
            }
        }
    }
}
