//! A mesh for all travellers of one profile and size: the ground that their centres may be on.

mod beam;
mod carve;
mod crossings;
#[cfg(feature = "gizmos")]
mod drawing;
mod graph;
mod links;
mod visibility;

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    NavMesh,
    radius::RadiusClass,
    search::{CornerGraph, Sightlines},
    surface::MeshSurface,
    tiling::{PolygonId, Spot, Tiling},
};
use crate::{
    index::{Components, Network, NoRepair, Source, UnionFind, View, ViewKey},
    model::{CostChange, NavProfile, Obstacle, Revision, SteeringSurface},
    search::Node,
    task::yield_now,
};
pub(super) use beam::{Beam, Cone, Observer};
pub(super) use carve::Exclusion;
#[cfg(feature = "gizmos")]
pub(crate) use drawing::EdgeKind;
pub(super) use links::{Approaches, ByPolygon, Ways};

#[derive(Clone)]
pub(crate) struct MeshView {
    /// The snapshot that it shows.
    pub(super) mesh: NavMesh,
    key: ViewKey,
    pub(super) tiling: Tiling,
    /// By tile, the node of its first corner, and at last the number of corners. These are the nodes of
    /// the view's own graph, and not the mesh's sites.
    first_nodes: Vec<Node>,
    /// By tile, the number of its first part among all.
    first_parts: Vec<u32>,
    components: Arc<Components>,
    pub(super) ways: Arc<Ways>,
    /// Of its cheapest ground and its most expensive.
    pub(super) costs: [f32; 2],
    /// Whether it was made by [`Self::without`].
    pub(super) has_exclusions: bool,
}

/// The mesh as the widest traveller that shares a view meets it.
fn shared_surface(mesh: &NavMesh, key: ViewKey) -> MeshSurface<'_> {
    let profile = mesh
        .profiles
        .get(key.profile)
        .expect("checked by the caller");
    MeshSurface::plain(
        mesh,
        key.profile,
        profile,
        RadiusClass(key.size_class).radius(),
    )
}

impl View for MeshView {
    type Map = NavMesh;
    type Reduction = CornerGraph;
    type Repairable = NoRepair;

    #[inline]
    fn revision(mesh: &NavMesh) -> Revision {
        mesh.revision
    }

    async fn of(mesh: NavMesh, key: ViewKey, source: Source<Self>) -> Self {
        let surface = shared_surface(&mesh, key);
        let (mut view, tiles) = match source.take(|old| old.has_ground_of(&mesh)) {
            Some(old) => {
                let changed = mesh
                    .obstacle_changes(&old.mesh)
                    .map(|(obstacle, _)| obstacle);
                let reach = f64::from(RadiusClass(key.size_class).radius()) * 1.1
                    + mesh.base.frame().slack * 16.0;
                let around = |tile| {
                    old.tiling
                        .frame
                        .tiles_in(old.tiling.frame.tile_bounds(tile).grown(reach))
                };
                let rebaked = mesh
                    .base
                    .tiles_changed_since(&old.mesh.base)
                    .flat_map(around);
                let tiles = sorted(rebaked.chain(old.tiles_under(changed)));
                (old, tiles)
            }
            None => {
                let tiles = 0..mesh.base.frame().tile_count() as u32;
                (Self::blank(&mesh, key), tiles.collect())
            }
        };
        view.mesh = mesh.clone();
        view.carve(&surface, tiles, &[]).await;
        view
    }

    fn terrain_only(mesh: &NavMesh, key: ViewKey) -> NavMesh {
        let (surface, mut bare) = (shared_surface(mesh, key), mesh.clone());
        bare.obstacles = default();
        bare.revision = Revision::fresh();
        for obstacle in mesh
            .obstacles
            .iter()
            .filter(|it| surface.can_cross(it.terrain))
        {
            bare.replace_obstacle(obstacle.id, Some(obstacle.clone()));
        }
        bare
    }

    fn bytes(&self) -> usize {
        self.tiling.bytes() + self.components.bytes() + self.ways.bytes()
    }

    /// For a body, whose corners are rounded.
    #[inline]
    fn estimated_bytes(mesh: &NavMesh) -> usize {
        mesh.base.bytes * 2 + mesh.obstacles.iter().size_hint().0 * 2048
    }

    fn cost_change_since(&self, indexed: &Self) -> CostChange {
        if !indexed.has_ground_of(&self.mesh) || !Arc::ptr_eq(&indexed.mesh.base, &self.mesh.base) {
            return CostChange::Decreased;
        }
        let of_obstacle = |(obstacle, is_placed): (&Obstacle, bool)| match is_placed
            && self.profile().cost(obstacle.terrain).is_none()
        {
            true => CostChange::Increased,
            false => CostChange::Decreased,
        };
        let of_obstacles =
            CostChange::worst(self.mesh.obstacle_changes(&indexed.mesh).map(of_obstacle));
        of_obstacles.max(self.ways.cost_change_since(&indexed.ways))
    }

    /// A view always has them.
    async fn build_components(&self) {}

    async fn network<'a>(&'a self, _: &'a NavMesh) -> impl Network {
        Sightlines(self)
    }
}

impl MeshView {
    fn blank(mesh: &NavMesh, key: ViewKey) -> Self {
        Self {
            mesh: mesh.clone(),
            key,
            tiling: Tiling::empty(*mesh.base.frame()),
            first_nodes: Vec::new(),
            first_parts: Vec::new(),
            components: Arc::new(UnionFind::default().finish(Vec::new())),
            ways: default(),
            costs: [1.0; 2],
            has_exclusions: false,
        }
    }

    fn profile(&self) -> &NavProfile {
        self.mesh
            .profiles
            .get(self.key.profile)
            .expect("it was made for it")
    }

    #[inline]
    pub(super) fn is_for_points(&self) -> bool {
        self.key.size_class == 0
    }

    /// Whether only obstacles, links and the ground of some tiles can make `mesh` differ from its own.
    fn has_ground_of(&self, mesh: &NavMesh) -> bool {
        let profile = mesh.profiles.get(self.key.profile);
        self.mesh.has_ground_of(mesh)
            && profile.is_some_and(|profile| profile.cell_costs() == self.profile().cell_costs())
    }

    fn tiles_under<'a>(&self, obstacles: impl Iterator<Item = &'a Obstacle>) -> Vec<u32> {
        let (frame, radius) = (
            &self.tiling.frame,
            RadiusClass(self.key.size_class).radius(),
        );
        let areas = obstacles.map(|obstacle| self.mesh.reach_of(obstacle, radius));
        let on_mesh = areas.filter(|area| area.touches(frame.bounds));
        sorted(on_mesh.flat_map(|area| frame.tiles_in(area)))
    }

    /// The view of one traveller that ignores obstacles or avoids places. It shares all other tiles.
    pub(super) async fn patched(&self, surface: &MeshSurface<'_>) -> Self {
        let ignored = surface
            .ignored
            .iter()
            .filter_map(|&id| self.mesh.obstacles.get(id));
        let tiles = self.tiles_under(ignored.chain(&surface.avoided));
        let mut view = self.clone();
        view.carve(surface, tiles, &[]).await;
        view
    }

    /// This view of `surface`, with some more ground taken out.
    pub(super) async fn without(
        &self,
        surface: &MeshSurface<'_>,
        exclusions: &[Exclusion],
    ) -> Self {
        let tiles = exclusions
            .iter()
            .flat_map(|it| self.tiling.frame.tiles_in(it.bounds()));
        let mut view = self.clone();
        view.has_exclusions = true;
        view.carve(surface, sorted(tiles), exclusions).await;
        view
    }

    /// Makes these tiles again, and then all that depends on them.
    async fn carve(
        &mut self,
        surface: &MeshSurface<'_>,
        tiles: Vec<u32>,
        exclusions: &[Exclusion],
    ) {
        let mesh = surface.mesh;
        let mut changed = Vec::new();
        for tile in tiles {
            self.tiling
                .replace_patch(tile, carve::carve(surface, tile, exclusions));
            changed.extend(self.tiling.dependants(tile));
            yield_now().await;
        }
        let changed = sorted(changed.into_iter());
        for &tile in &changed {
            self.tiling.stitch(tile, &mesh.base.are_level());
            yield_now().await;
        }
        for &tile in &changed {
            self.tiling
                .survey(tile, surface.profile, mesh.sites.size, &[]);
            yield_now().await;
        }
        self.count_tiles();
        self.ways = Arc::new(Ways::of(self, surface).await);
        self.components = Arc::new(self.find_components().await);
    }

    fn count_tiles(&mut self) {
        let tiles = &self.tiling.tiles;
        let firsts = |count: fn(&super::tiling::Tile) -> u32| {
            let sums = tiles.iter().scan(0, |sum, tile| {
                *sum += count(tile);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        };
        self.first_nodes = firsts(|tile| tile.corners.len() as u32);
        self.first_parts = firsts(|tile| tile.parts);
        self.costs = (tiles.iter()).fold([f32::MAX, 0.0], |[least, most], tile| {
            [least.min(tile.costs[0]), most.max(tile.costs[1])]
        });
    }

    async fn find_components(&self) -> Components {
        let mut sets = UnionFind::default();
        sets.grow_to(self.first_parts[self.tiling.tiles.len()] as usize);
        for (number, tile) in self.tiling.tiles.iter().enumerate() {
            for &(part, beyond) in &tile.seams {
                sets.merge(self.first_parts[number] + part, self.part(beyond));
            }
            if number % 256 == 255 {
                yield_now().await;
            }
        }
        let mut one_way = Vec::new();
        for way in &self.ways.list {
            let [from, to] = way.ends.map(|end| self.part(end.polygon));
            match way.is_one_way {
                true => one_way.push((from, to)),
                false => sets.merge(from, to),
            }
        }
        sets.finish(one_way)
    }

    #[inline]
    fn part(&self, polygon: PolygonId) -> u32 {
        self.first_parts[polygon.tile as usize] + self.tiling.polygon(polygon).part
    }

    /// The test of whether any path leads from `start` to a polygon.
    #[inline]
    pub(super) fn reach_from(&self, start: PolygonId) -> impl Fn(PolygonId) -> bool + Send + Sync {
        let reaches = self.components.reach_from(self.part(start));
        move |polygon| reaches(self.part(polygon))
    }

    /// The mesh as the widest traveller that shares it meets it.
    pub(super) fn surface(&self) -> MeshSurface<'_> {
        shared_surface(&self.mesh, self.key)
    }

    /// The cost of all its ground, if that has just one.
    #[inline]
    pub(super) fn uniform_cost(&self) -> Option<f32> {
        (self.costs[0] == self.costs[1]).then_some(self.costs[0])
    }

    #[inline(always)]
    pub(super) fn point(&self, spot: Spot) -> Vec3 {
        self.mesh.world_point(&self.tiling, spot)
    }

    /// Where the traveller of `surface` stands for a point of the mesh's ground: there or, if it has no
    /// room, the nearest place within `reach` that nothing lies before.
    #[inline]
    pub(super) fn stand(&self, surface: &MeshSurface, point: Vec3, reach: f64) -> Option<Spot> {
        let (mesh, at) = (&self.mesh, self.mesh.drawn(point));
        let is_on_storey = |&spot: &Spot| {
            let rise = || (mesh.base.height(&self.tiling, spot) - mesh.height_of(point)).abs();
            mesh.base.is_flat || rise() <= self.tiling.frame.max_step
        };
        self.tiling.under(at).find(is_on_storey).or_else(|| {
            if mesh.is_between_storeys(point) {
                return None;
            }
            let mut near = self.tiling.near(at, reach).into_iter();
            near.find(|&spot| {
                let there = self.point(spot);
                (is_on_storey(&spot) || spot.at != at) && surface.is_centre_clear(point, there)
            })
        })
    }
}

fn sorted(tiles: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut tiles: Vec<_> = tiles.collect();
    tiles.sort_unstable();
    tiles.dedup();
    tiles
}
