//! The sliding puzzle: a graph far too large to store, whose nodes are arrangements of tiles.

use bevy_navgraph::search::StateGraph;

/// A square puzzle of `CELLS` cells. A state lists its tiles row by row, with 0 for the gap.
pub struct SlidingPuzzle<const CELLS: usize>;

impl<const CELLS: usize> SlidingPuzzle<CELLS> {
    const SIDE: usize = CELLS.isqrt();

    /// The tiles in order, and then the gap.
    pub const SOLVED: [u8; CELLS] = {
        let (mut tiles, mut tile) = ([0; CELLS], 1);
        while tile < CELLS {
            tiles[tile - 1] = tile as u8;
            tile += 1;
        }
        tiles
    };

    /// Each arrangement that sliding one tile into the gap gives.
    pub fn moves(tiles: [u8; CELLS]) -> impl Iterator<Item = [u8; CELLS]> {
        let gap = tiles
            .iter()
            .position(|&tile| tile == 0)
            .expect("a puzzle has a gap");
        let (row, column) = (gap / Self::SIDE, gap % Self::SIDE);
        let beside = [
            (row > 0).then(|| gap - Self::SIDE),
            (column > 0).then(|| gap - 1),
            (column + 1 < Self::SIDE).then_some(gap + 1),
            (row + 1 < Self::SIDE).then_some(gap + Self::SIDE),
        ];
        beside.into_iter().flatten().map(move |cell| {
            let mut next = tiles;
            next.swap(gap, cell);
            next
        })
    }

    fn distance(a: usize, b: usize) -> usize {
        (a / Self::SIDE).abs_diff(b / Self::SIDE) + (a % Self::SIDE).abs_diff(b % Self::SIDE)
    }
}

impl<const CELLS: usize> StateGraph for SlidingPuzzle<CELLS> {
    type State = [u8; CELLS];
    type Cost = u32;

    fn successors(&self, tiles: &Self::State) -> impl IntoIterator<Item = (Self::State, u32)> {
        Self::moves(*tiles).map(|next| (next, 1))
    }

    /// The sum of the tiles' Manhattan distances from home. It is admissible, since a move takes
    /// one tile one cell.
    fn estimate(&self, tiles: &Self::State) -> u32 {
        let placed = tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0);
        placed
            .map(|(cell, &tile)| Self::distance(cell, usize::from(tile) - 1) as u32)
            .sum()
    }

    fn is_goal(&self, tiles: &Self::State) -> bool {
        *tiles == Self::SOLVED
    }
}
