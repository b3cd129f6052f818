//! A mesh as one traveller meets it, with nothing carved: its own walls and the obstacles' true shapes.

mod clearance;
mod lines;
mod nodes;
mod paths;
mod steering;

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    NavMesh,
    geometry::{Bounds, Line, Sweep, clipped},
    placement::Placement,
    radius::RadiusClass,
    terrain::{LocalTerrain, Stamp},
    tiling::{PolygonId, Polygons, Spot},
};
use crate::{
    model::{
        InvalidValue, LinkId, NavProfile, NavShape, NavTerrain, Nodes, Obstacle, ObstacleId, Place,
        ProfileId, Sight, Surface, TacticalSurface, Traveller, distance_to_polygon, edges,
    },
    search::{Node, NodeMap},
};
pub(super) use paths::Stop;

pub(crate) struct MeshSurface<'a> {
    pub(super) mesh: &'a NavMesh,
    pub(super) profile_id: ProfileId,
    pub(super) profile: &'a NavProfile,
    pub(super) radius: f64,
    pub(super) class: RadiusClass,
    pub(super) ignored: Vec<ObstacleId>,
    /// A square wall on each place that it avoids.
    pub(super) avoided: Vec<Obstacle>,
    /// What it costs more to cross the square of a node.
    pub(super) prices: NodeMap<f32>,
    /// See [`SteeringSurface::limit_ground_cost`](crate::model::SteeringSurface::limit_ground_cost).
    steering_limit: f32,
}

/// What lies in a [`Sweep`], on one storey.
pub(super) struct Vicinity<'a> {
    pub terrain: LocalTerrain<'a>,
    /// The mesh's own, with the ground on their left.
    pub walls: SmallVec<[Line; 4]>,
    /// At least the obstacles that touch it and are walls to everyone.
    pub solids: SmallVec<[&'a NavShape; 4]>,
}

impl<'a> MeshSurface<'a> {
    /// For a traveller that has no places or obstacles of its own.
    #[inline]
    pub(super) fn plain(
        mesh: &'a NavMesh,
        profile_id: ProfileId,
        profile: &'a NavProfile,
        radius: f32,
    ) -> Self {
        Self {
            mesh,
            profile_id,
            profile,
            radius: radius.into(),
            class: RadiusClass::of(radius),
            ignored: Vec::new(),
            avoided: Vec::new(),
            prices: NodeMap::default(),
            steering_limit: f32::INFINITY,
        }
    }

    /// `start` is exempt from the traveller's avoided places.
    #[inline]
    pub(super) fn new(
        mesh: &'a NavMesh,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<Self, InvalidValue> {
        traveller.check()?;
        let mut surface = Self::plain(mesh, traveller.profile, profile, traveller.radius);
        let ignored = traveller.ignored_obstacles();
        (surface.ignored).extend(ignored.filter(|&id| mesh.obstacles.get(id).is_some()));
        for &(place, price) in &traveller.priced {
            if let Some(node) = surface.node_of(place) {
                *surface.prices.entry(node, 0.0) += price;
            }
        }
        for &place in &traveller.avoided {
            surface.avoid(place, mesh.spacing(), start);
        }
        Ok(surface)
    }

    /// Puts a square wall of this width on a place, unless that would cover `start`.
    fn avoid(&mut self, place: Place, width: f32, start: Option<Place>) {
        let (mesh, Some(point)) = (self.mesh, self.locate(place)) else {
            return;
        };
        let at = mesh.drawn(point);
        let shape = NavShape::from(Rectangle::from_length(width)).at(at.as_vec2());
        let start = start.and_then(|start| mesh.point_of(start));
        if start.is_some_and(|start| shape.signed_distance_to(mesh.drawn(start)) <= 0.0) {
            return;
        }
        let is_below = |&spot: &Spot| {
            mesh.base.height(&mesh.base.tiling, spot)
                < mesh.height_of(point) - mesh.base.frame().max_step
        };
        let storeys = (!mesh.base.is_flat).then(|| mesh.base.storeys(at));
        self.avoided.push(Obstacle {
            id: ObstacleId::Fixed(u32::MAX),
            shape,
            terrain: NavTerrain::BLOCKED,
            floor: storeys.into_iter().flatten().filter(is_below).count() as i32,
            heights: Obstacle::ANY_HEIGHT,
        });
    }

    /// The surface of the eye of `traveller`, which is this one's, when it looks at `target`.
    pub(super) fn viewer_of(&self, traveller: &Traveller, target: Vec3) -> Self {
        let mesh = self.mesh;
        let solids = (mesh.obstacles).solids_at(mesh.drawn(target).as_vec2(), self.profile);
        Self::new(mesh, &traveller.as_viewer_of(solids), self.profile, None)
            .expect("a viewer has no numbers to refuse")
    }

    /// Whether its walls are those of all travellers of its profile and size.
    #[inline]
    pub(super) fn has_shared_walls(&self) -> bool {
        self.ignored.is_empty() && self.avoided.is_empty()
    }

    #[inline]
    pub(super) fn slack(&self) -> f64 {
        self.mesh.base.frame().slack
    }

    /// Those of any storey whose bounds touch `bounds`.
    #[inline]
    pub(super) fn obstacles_in(&self, bounds: Bounds) -> impl Iterator<Item = &Obstacle> {
        let is_near = move |avoided: &&Obstacle| bounds.touches(avoided.shape.bounds().into());
        let placed = self.mesh.obstacles.near(bounds.into(), &self.ignored);
        placed.chain(self.avoided.iter().filter(is_near))
    }

    /// What lies in a sweep that starts at `from`, a spot of the mesh's own ground. It stops at walls.
    pub(super) fn vicinity(&self, from: Spot, sweep: &Sweep) -> Vicinity<'_> {
        let (base, mut walls) = (&*self.mesh.base, SmallVec::new());
        let tiling = &base.tiling;
        let polygons = tiling.flood(from.polygon, |polygon, edge, line| {
            let is_near = sweep.touches(line);
            if is_near && edge.is_wall() && !self.is_speck(polygon, line) {
                walls.push(line);
            }
            is_near
        });
        let (mut solids, mut stamps) = (SmallVec::new(), Vec::new());
        // The outline of a round stamp lies a little outside its bounds.
        let margin = self.mesh.widest_rounding * 0.03;
        let has_any = !self.mesh.obstacles.is_empty() || !self.avoided.is_empty();
        let obstacles = has_any.then(|| self.obstacles_in(sweep.bounds.grown(margin)));
        for obstacle in obstacles.into_iter().flatten() {
            let bounds = Bounds::from(obstacle.shape.bounds()).grown(margin);
            let is_on_storey = || self.meets_on_storey(obstacle, bounds, &polygons, sweep);
            if sweep.may_touch(bounds) && (base.is_flat || is_on_storey()) {
                match obstacle.terrain {
                    NavTerrain::BLOCKED => solids.push(&obstacle.shape),
                    _ => stamps.push(Stamp::of(obstacle)),
                }
            }
        }
        let terrain = LocalTerrain {
            tiling,
            polygons,
            stamps,
        };
        Vicinity {
            terrain,
            walls,
            solids,
        }
    }

    /// Whether a sweep over `polygons` is on an obstacle's storey anywhere that it is by that obstacle's `bounds`.
    fn meets_on_storey(
        &self,
        obstacle: &Obstacle,
        bounds: Bounds,
        polygons: &Polygons,
        sweep: &Sweep,
    ) -> bool {
        let (base, margin) = (&*self.mesh.base, sweep.reach + self.slack() * 4.0);
        let meets = |&polygon: &PolygonId| {
            let sides = edges(bounds.corners().into_iter());
            let near = clipped(base.tiling.outline(polygon), sides, margin);
            !near.is_empty() && distance_to_polygon(edges(near.into_iter()), sweep.line) <= margin
        };
        (base.storey_of(obstacle, sweep.reach)).is_some_and(|storey| {
            polygons
                .iter()
                .any(|polygon| storey.has(*polygon) && meets(polygon))
        })
    }

    #[inline]
    fn is_speck(&self, polygon: PolygonId, line: Line) -> bool {
        let tiling = &self.mesh.base.tiling;
        line[0].distance_squared(line[1]) < self.slack().powi(2)
            && (tiling.sides(polygon).position(|(_, side)| side == line))
                .is_some_and(|at| tiling.is_speck((polygon, at)))
    }

    /// The world point at `at`, on the storey of `near`.
    #[inline]
    pub(super) fn beside(&self, near: Vec3, at: DVec2) -> Vec3 {
        let plane = self.mesh.plane();
        crate::model::MapGeometry::project(
            self.mesh,
            plane.to_world(at.as_vec2(), plane.to_map(near).1),
        )
    }
}

impl Surface for MeshSurface<'_> {
    /// A hole is on the map, as a grid's walls are.
    fn locate(&self, place: Place) -> Option<Vec3> {
        let (mesh, point) = (self.mesh, self.mesh.point_of(place)?);
        let is_in_hole = || mesh.base.frame().bounds.contains(mesh.drawn(point));
        match mesh.placement(point) {
            Some(Placement::On(ground)) => Some(mesh.settled(point, ground)),
            Some(Placement::Inside(point)) => is_in_hole().then_some(point),
            None => is_in_hole().then(|| self.beside(point, mesh.drawn(point))),
        }
    }

    fn anchors(&self, place: Place) -> Nodes {
        Nodes::from_iter(self.locate(place).and_then(|point| self.anchor_at(point)))
    }

    fn node_under(&self, point: Vec3) -> Option<Node> {
        Some(self.mesh.site_at(point))
    }

    fn position(&self, node: Node) -> Vec3 {
        self.stance(node)
            .unwrap_or_else(|| self.mesh.site_point(node))
    }

    fn place_of(&self, node: Node) -> Place {
        self.position(node).into()
    }

    fn node_of(&self, place: Place) -> Option<Node> {
        Some(self.mesh.site_at(self.locate(place)?))
    }

    fn exact_place(&self, place: Place) -> Place {
        place
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.ground_cost([from, to], self.radius).is_some()
    }

    fn way_out(&self, point: Vec3, toward: Option<Vec3>) -> Option<(Place, Vec3)> {
        if self.has_room(point) {
            return None;
        }
        let fit = match self.pushed_clear(point, self.start_reach()) {
            // It only brushes a wall, and any path that it has leads away from that.
            Some(_) if toward.is_some() => return None,
            Some(fit) => fit,
            None => self.nearest_room(point, toward.unwrap_or(point))?,
        };
        Some((fit.into(), fit))
    }

    fn link_teleports(&self, link: LinkId) -> Option<bool> {
        Some(self.mesh.link(link)?.teleports)
    }

    fn shared_radius(&self) -> Option<f32> {
        Some(self.class.radius())
    }
}

impl TacticalSurface for MeshSurface<'_> {
    fn nodes_covering(&self, place: Place) -> Nodes {
        let Some(point) = self.locate(place) else {
            return Nodes::new();
        };
        let (mesh, own) = (self.mesh, self.mesh.site_at(point));
        let covered = mesh
            .sites
            .within(Bounds::around(mesh.drawn(point), self.radius));
        let covers = |&(node, centre): &(Node, DVec2)| {
            node == own
                || centre.distance(mesh.drawn(point)) < self.radius
                    && node == mesh.site_in(mesh.sites.square(node), mesh.height_of(point))
        };
        covered.filter(covers).map(|(node, _)| node).collect()
    }

    /// The wall is narrowed by the body, so that it keeps just the centre out of the node's square.
    fn keep_off(&mut self, node: Node) {
        let width = self.mesh.spacing() * 0.95 - self.radius as f32 * 2.0;
        self.avoid(self.mesh.site_point(node).into(), width.max(0.0), None);
    }

    fn sight_of(&self, traveller: &Traveller, target: Vec3) -> Sight<'_> {
        let viewer = self.viewer_of(traveller, target);
        let wall_reach = viewer.wall_reach(target);
        Box::new(move |from| viewer.sees(from, target, wall_reach))
    }
}
