//! What differs between two snapshots of a grid.

use super::nav_grid::NavGrid;
use crate::{
    model::{Changes, CostChange, NavTerrain, TileMask},
    search::Node,
};

impl NavGrid {
    /// What has changed since `old`, whose cells lie where these do. All floors share one mask.
    pub(crate) fn changes_since(&self, old: &Self) -> Changes {
        if (old.links.revision, &old.profiles) != (self.links.revision, &self.profiles) {
            return Changes::ANYWHERE;
        }
        let lattice = &self.geometry.lattice;
        if *lattice != old.geometry.lattice {
            return Changes::ANYWHERE;
        }
        let mut increases = TileMask::new(lattice.first, lattice.size);
        let (mut any_increase, mut any_decrease) = (false, false);
        let mut change = TerrainChange::default();
        for (first, before, after) in self.stamped_terrain.differences(&old.stamped_terrain) {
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
                    if change.terrains != [before, after] {
                        change = TerrainChange::of(self, [before, after]);
                    }
                    any_decrease |= change.decreases_some_cost;
                    if change.increases_some_cost {
                        increases.mark(lattice.cell(node as Node).xy());
                        any_increase = true;
                    }
                }
            }
        }
        for (node, terrains) in self.edges.differences(&old.edges) {
            for (_, profile) in self.profiles.iter() {
                match profile.edge_cost_change(terrains) {
                    CostChange::Unchanged => {}
                    CostChange::Decreased => any_decrease = true,
                    CostChange::Increased => {
                        increases.mark(lattice.cell(node).xy());
                        any_increase = true;
                    }
                }
            }
        }
        Changes {
            any_increase,
            any_decrease,
            is_another_map: false,
            increases: Some(increases),
        }
    }
}

/// How many cells from its own a traveller can touch. `radius` is in cells.
pub(super) fn reach_in_cells(radius: f64) -> i32 {
    if radius == 0.0 {
        1
    } else {
        (radius.min(64.0) * 1.2) as i32 + 2
    }
}

/// What one terrain's turning into another means to a grid's profiles.
#[derive(Default)]
struct TerrainChange {
    terrains: [u8; 2],
    increases_some_cost: bool,
    decreases_some_cost: bool,
}

impl TerrainChange {
    fn of(grid: &NavGrid, terrains: [u8; 2]) -> Self {
        let [old, new] = terrains.map(NavTerrain);
        let affects_some = |cost_change| {
            (grid.profiles.iter()).any(|(_, each)| each.cost_change(old, new) == cost_change)
        };
        Self {
            terrains,
            increases_some_cost: affects_some(CostChange::Increased),
            decreases_some_cost: affects_some(CostChange::Decreased),
        }
    }
}
