//! The corner graph of a plain view (a subgoal graph: Uras, Koenig and Hernández, 2013).
//!
//! A corner is an open cell with a blocked diagonal neighbour whose two shared side cells are open.
//! Two are joined if they reach each other at octile distance with no other corner on any such
//! route, so every such route between them is clear.

use bevy::{math::U16Vec2, prelude::*};

use crate::{
    grid::{
        bits::Bits,
        jps::{Axis, JumpBitmaps, octile},
        movement::direction_of,
        view::GridView,
    },
    index::{Adjacency, Network},
    search::Node,
    task::yield_now,
};

/// Numbers a view's corners in memory order.
pub(crate) struct Subgoals {
    /// For each 32 nodes: which are corners, and how many corners come before.
    blocks: Vec<[u32; 2]>,
    positions: Vec<U16Vec2>,
}

impl Subgoals {
    pub fn bytes(&self) -> usize {
        self.blocks.len() * 8 + self.len() * 4
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline(always)]
    pub fn position(&self, corner: u32) -> UVec2 {
        self.positions[corner as usize].as_uvec2()
    }

    #[inline(always)]
    pub fn number(&self, node: Node) -> Option<u32> {
        let [bits, before] = self.blocks[node as usize / 32];
        let from_here_down = bits << (31 - node % 32);
        (from_here_down >> 31 == 1).then(|| before + from_here_down.count_ones() - 1)
    }

    pub async fn of(view: &GridView) -> Self {
        let mut corners = Self {
            blocks: Vec::new(),
            positions: Vec::new(),
        };
        for first in (0..view.lattice.nodes()).step_by(32) {
            let bits = corner_bits(&view.open, first, view.lattice.stride) as u32;
            corners.blocks.push([bits, corners.len() as u32]);
            corners.positions.extend(
                Bits::ones(bits.into())
                    .map(|bit| view.lattice.position((first + bit) as Node).as_u16vec2()),
            );
            if first % 65_536 == 0 {
                yield_now().await;
            }
        }
        corners
    }

    pub async fn network(&self, view: &GridView, bitmaps: &JumpBitmaps) -> Network {
        let scanner = Scanner {
            view,
            corners: self,
            across: stops(&view.open, view.lattice.nodes(), bitmaps.across.stride).await,
            up: stops(
                &bitmaps.open_by_column,
                view.lattice.nodes(),
                bitmaps.up.stride,
            )
            .await,
        };
        let (mut edges, mut found) = (Adjacency::default(), Vec::new());
        for corner in 0..self.len() as u32 {
            let from = self.position(corner);
            scanner.neighbours(from.as_ivec2(), &mut found);
            edges.push(
                found
                    .drain(..)
                    .map(|to| (to, octile(from, self.position(to)).into())),
            );
            if corner % 32 == 0 {
                yield_now().await;
            }
        }
        Network(vec![edges])
    }
}

fn corner_bits(open: &Bits, first: usize, stride: u32) -> u64 {
    let at = |offset| open.window(first, offset);
    let stride = stride as isize;
    let diagonals = [(-1, -stride), (1, -stride), (-1, stride), (1, stride)];
    at(0)
        & diagonals
            .iter()
            .fold(0, |any, &(x, y)| any | at(x) & at(y) & !at(x + y))
}

/// An axis whose jumps stop at every wall and every corner.
async fn stops(open: &Bits, nodes: usize, stride: u32) -> Axis {
    let mut stops = Bits::full(nodes);
    for (index, (first, len)) in Bits::windows(0..nodes).enumerate() {
        stops.write(
            first,
            len,
            !open.upward(first) | corner_bits(open, first, stride),
        );
        if index % 2048 == 0 {
            yield_now().await;
        }
    }
    Axis::stopping_at(stops, stride)
}

struct Scanner<'a> {
    view: &'a GridView,
    corners: &'a Subgoals,
    across: Axis,
    up: Axis,
}

impl Scanner<'_> {
    fn node(&self, position: IVec2) -> Node {
        self.view.lattice.node_at(position.as_uvec2())
    }

    /// Looks along a straight `step` as far as `limit` cells, and notes a corner that it stops at.
    /// Returns how many cells are free before the stop, `limit` at most.
    fn look(&self, from: IVec2, step: IVec2, limit: u32, found: &mut Vec<u32>) -> u32 {
        let by_column = from.x as u32 * self.up.stride + from.y as u32;
        let distance = match (step.x, step.y) {
            (1, _) => self.across.jump::<true>(self.node(from)),
            (-1, _) => self.across.jump::<false>(self.node(from)),
            (_, 1) => self.up.jump::<true>(by_column),
            _ => self.up.jump::<false>(by_column),
        };
        if distance <= limit {
            found.extend(
                self.corners
                    .number(self.node(from + step * distance as i32)),
            );
        }
        limit.min(distance - 1)
    }

    fn neighbours(&self, corner: IVec2, found: &mut Vec<u32>) {
        let [west, east, south, north] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y]
            .map(|step| self.look(corner, step, u32::MAX, found));
        for (x, across) in [(-1, west), (1, east)] {
            for (y, up) in [(-1, south), (1, north)] {
                // A corner farther out than an earlier row's stop has a route past that stop.
                let (mut at, mut across, mut up) = (corner, across, up);
                while self.view.steps[self.node(at) as usize] >> direction_of(x, y) & 1 == 1 {
                    at += IVec2::new(x, y);
                    if let Some(number) = self.corners.number(self.node(at)) {
                        found.push(number);
                        break;
                    }
                    across = self.look(at, IVec2::new(x, 0), across, found);
                    up = self.look(at, IVec2::new(0, y), up, found);
                }
            }
        }
    }
}
