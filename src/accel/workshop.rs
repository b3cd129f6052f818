//! Everything that a map and its snapshots share to answer questions.

use super::{
    FastGraph, FastGrid,
    views::{Ready, Source, ViewKey, Views},
};
use crate::{
    map::{Footprint, Ground, Movement, Roads, Traveller},
    search::{Pool, Search},
};

#[derive(Default)]
pub(crate) struct Workshop {
    grids: Views<FastGrid>,
    graphs: Views<FastGraph>,
    pub searches: Pool<Search>,
}

impl Workshop {
    /// The view that `ground` shares with every traveller of its profile and width.
    #[inline]
    pub async fn grid(&self, ground: &Ground<'_>, budget: usize) -> Ready<FastGrid> {
        let key = ViewKey {
            profile: ground.profile_id,
            footprint: ground.footprint,
            movement: ground.movement,
        };
        let make = |source: Source<FastGrid>| {
            let (grid, profile) = (ground.grid.clone(), ground.profile.clone());
            async move {
                let ground = Ground {
                    grid: &grid,
                    profile_id: key.profile,
                    profile: &profile,
                    movement: key.movement,
                    footprint: key.footprint,
                    radius: 0.0,
                    overrides: Default::default(),
                };
                FastGrid::of(&ground, source.take(|old| old.view.can_become(&ground))).await
            }
        };
        self.grids
            .get(key, ground.grid.revision, budget, make)
            .await
    }

    /// The view that `roads` shares with every traveller of its profile.
    #[inline]
    pub async fn graph(&self, roads: &Roads<'_>, budget: usize) -> Ready<FastGraph> {
        let key = ViewKey {
            profile: roads.profile_id,
            footprint: Footprint::ONE_CELL,
            movement: Movement::default(),
        };
        let make = |source: Source<FastGraph>| {
            let (graph, profile) = (roads.graph.clone(), roads.profile.clone());
            async move {
                let roads = Roads::new(&graph, Traveller::point(), &profile, None);
                let roads = roads.expect("a point has nothing to get wrong");
                FastGraph::of(&roads, source.take(|old| old.view.can_become(&roads))).await
            }
        };
        self.graphs
            .get(key, roads.graph.revision, budget, make)
            .await
    }
}
