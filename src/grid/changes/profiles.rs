//! Where on a grid a change of profile makes a difference.

use std::ops::Range;

use super::BLOCK;
use crate::{
    grid::nav_grid::{CHUNK, NavGrid},
    model::{ChangeLog, Impact, NavTerrain},
};

/// A larger grid would take longer to read than every agent takes to check its moves.
const MAX_NODES: usize = 3 << 20;
/// So would one with more blocks of several terrains than this, or more runs to log.
const MAX_MIXED_BLOCKS: usize = 32_768;
const MAX_RUNS: usize = 16_384;

impl NavGrid {
    /// A change that closes a terrain is worth locating, since each agent that it may concern has to
    /// check its moves until its path has been validated.
    pub(super) fn log_profiles(&self, old: &Self, log: &mut ChangeLog) {
        let anywhere = Impact::of_profiles(&old.profiles, &self.profiles);
        // Edges have terrain too.
        let is_worth_locating = anywhere.closes_something()
            && self.geometry.lattice.nodes() <= MAX_NODES
            && self.edges.is_empty()
            && old
                .profiles
                .iter()
                .all(|(id, _)| self.profiles.get(id).is_some());
        match is_worth_locating
            .then(|| self.runs_changed_by_profiles(old))
            .flatten()
        {
            Some(runs) => {
                (runs.into_iter()).for_each(|(impact, nodes)| self.log_nodes(log, impact, nodes))
            }
            None => log.add_everywhere(anywhere),
        }
    }

    fn runs_changed_by_profiles(&self, old: &Self) -> Option<Vec<(Impact, Range<usize>)>> {
        let impacts: [_; 256] = std::array::from_fn(|terrain| {
            Impact::of_terrain(
                [&old.profiles, &self.profiles],
                [NavTerrain(terrain as u8); 2],
            )
        });
        let is_changed = impacts.map(|impact| impact != Impact::default());
        let chunks = self.stamped_terrain.chunks().map(|(_, terrain)| terrain);
        // An agent meets the terrain under its own obstacle.
        let beneath = (self.base_terrain.iter())
            .flat_map(|base| base.differences(&self.stamped_terrain))
            .map(|(first, _, terrain)| (first, terrain));
        let (mut runs, mut mixed_blocks) = (Vec::<(Impact, Range<usize>)>::new(), 0);
        for (first, terrain) in (0..).step_by(CHUNK).zip(chunks).chain(beneath) {
            for (first, block) in (first..).step_by(BLOCK).zip(terrain.as_chunks::<BLOCK>().0) {
                let (mut impact, mut nodes) =
                    (impacts[usize::from(block[0])], first..first + BLOCK);
                if *block != [block[0]; BLOCK] {
                    mixed_blocks += 1;
                    let has_changed = |&terrain: &u8| is_changed[usize::from(terrain)];
                    let Some(start) = block.iter().position(has_changed) else {
                        continue;
                    };
                    let end = block.iter().rposition(has_changed)? + 1;
                    block[start..end]
                        .iter()
                        .for_each(|&terrain| impact |= impacts[usize::from(terrain)]);
                    nodes = first + start..first + end;
                }
                match runs.last_mut() {
                    _ if impact == Impact::default() => {}
                    Some((last, run)) if *last == impact && run.end == nodes.start => {
                        run.end = nodes.end
                    }
                    _ => runs.push((impact, nodes)),
                }
            }
            if mixed_blocks > MAX_MIXED_BLOCKS || runs.len() > MAX_RUNS {
                return None;
            }
        }
        Some(runs)
    }
}
