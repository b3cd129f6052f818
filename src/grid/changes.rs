//! What differs between two snapshots of a grid.

use bevy::prelude::*;

use super::nav_grid::NavGrid;
use crate::{
    model::{CostChange, NavTerrain},
    search::Node,
};

/// Where a grid got dearer, roughly, and whether it got cheaper anywhere, for any of its profiles.
#[derive(Clone, Debug)]
pub(crate) struct GridChanges {
    /// The grid is cut into 128×128 tiles, with all floors as one. Each row of tiles is a word.
    dearer: Box<[u128; 128]>,
    first: IVec2,
    shift: UVec2,
    pub any_increase: bool,
    pub any_decrease: bool,
}

impl GridChanges {
    /// `None` if more than terrain differs, so that anything may have changed.
    pub fn between(old: &NavGrid, new: &NavGrid) -> Option<Self> {
        if (
            old.geometry,
            old.movement,
            old.links.revision,
            &old.profiles,
        ) != (
            new.geometry,
            new.movement,
            new.links.revision,
            &new.profiles,
        ) {
            return None;
        }
        let lattice = &new.geometry.lattice;
        let mut changes = Self {
            dearer: Box::new([0; 128]),
            first: lattice.first,
            shift: lattice
                .size
                .map(|side| side.div_ceil(128).next_power_of_two().ilog2()),
            any_increase: false,
            any_decrease: false,
        };
        let mut swap = Swap::default();
        for (first, before, after) in new.stamped_terrain.differences(&old.stamped_terrain) {
            let blocks = before
                .as_chunks::<32>()
                .0
                .iter()
                .zip(after.as_chunks::<32>().0);
            for (first, (before, after)) in (first..).step_by(32).zip(blocks) {
                if before == after {
                    continue;
                }
                for (node, (&before, &after)) in (first..).zip(before.iter().zip(after)) {
                    if before == after {
                        continue;
                    }
                    if swap.terrains != [before, after] {
                        swap = Swap::of(new, [before, after]);
                    }
                    changes.any_decrease |= swap.decreases_some_cost;
                    if swap.increases_some_cost {
                        let tile = changes.tile(lattice.cell(node as Node).xy());
                        changes.dearer[tile.y as usize] |= 1 << tile.x;
                        changes.any_increase = true;
                    }
                }
            }
        }
        Some(changes)
    }

    #[inline]
    fn tile(&self, cell: IVec2) -> UVec2 {
        ((cell - self.first).max(IVec2::ZERO).as_uvec2() >> self.shift).min(UVec2::splat(127))
    }

    /// Whether a cell within `margin` of the line between two cells may have got dearer.
    #[inline]
    pub fn touches_line(&self, from: IVec2, to: IVec2, margin: i32) -> bool {
        let bounds = IRect::from_corners(from, to);
        // A slanting line fills little of its box, so it is tried again in halves.
        self.touches(bounds.inflate(margin))
            && (bounds.size().min_element() <= 2 << self.shift.x
                || self.touches_halves(from, to, margin))
    }

    fn touches_halves(&self, from: IVec2, to: IVec2, margin: i32) -> bool {
        let apart = (to - from).abs();
        // The middle of a diagonal run is on it. That of any other line is up to a cell off.
        let (middle, margin) = (
            from + (to - from) / 2,
            margin + i32::from(apart.x != apart.y),
        );
        self.touches_line(from, middle, margin) || self.touches_line(middle, to, margin)
    }

    /// Whether a cell of this rectangle, corners included, may have got dearer.
    #[inline]
    fn touches(&self, cells: IRect) -> bool {
        let (min, max) = (self.tile(cells.min), self.tile(cells.max));
        let rows = self.dearer[min.y as usize..=max.y as usize].iter();
        rows.fold(0, |any, row| any | row) >> min.x << (127 - (max.x - min.x)) != 0
    }
}

/// What one terrain's turning into another means to a grid's profiles.
#[derive(Default)]
struct Swap {
    terrains: [u8; 2],
    increases_some_cost: bool,
    decreases_some_cost: bool,
}

impl Swap {
    fn of(grid: &NavGrid, terrains: [u8; 2]) -> Self {
        let [old, new] = terrains.map(NavTerrain);
        let is_felt = |cost_change| {
            (grid.profiles.iter()).any(|(_, each)| each.cost_change(old, new) == cost_change)
        };
        Self {
            terrains,
            increases_some_cost: is_felt(CostChange::Increased),
            decreases_some_cost: is_felt(CostChange::Decreased),
        }
    }
}
