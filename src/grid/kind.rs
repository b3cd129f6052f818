//! The grid as a kind of map.

use std::f32::consts::SQRT_2;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    cached::CachedGrid, footprint::Footprint, geometry::Geometry, lattice::Lattice,
    movement::DiagonalCost, nav_grid::NavGrid, path_builder::CellPath, planner::GridPlanner,
    surface::GridSurface,
};
use crate::{
    index::ViewKey,
    model::{
        CellCost, GridCell, InvalidValue, LinkId, MapError, MapExtent, NavPath, NavProfile,
        NavTerrain, Nodes, Numbering, Place, Traveller,
    },
    plan::{Hop, MapKind, PathShape, SearchContext},
    search::{Heuristic, Node},
};

impl MapKind for NavGrid {
    type Surface<'a> = GridSurface<'a>;
    type View = CachedGrid;
    type Planner<'a> = GridPlanner<'a>;

    #[inline]
    fn surface<'a>(
        &'a self,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<GridSurface<'a>, InvalidValue> {
        GridSurface::new(self, traveller, profile, start)
    }

    /// The size class is the footprint's width. A narrow body shares a point's view, unless it must
    /// keep further from corners.
    #[inline]
    fn view_key(&self, surface: &GridSurface) -> ViewKey {
        let moves_as_point =
            surface.footprint == Footprint::ONE_CELL && surface.movement == self.movement;
        ViewKey {
            profile: surface.profile_id,
            size_class: if moves_as_point {
                0
            } else {
                surface.footprint.width().into()
            },
        }
    }

    #[inline]
    fn planner<'a>(
        context: SearchContext<'a, Self>,
        surface: &'a GridSurface<'a>,
    ) -> GridPlanner<'a> {
        GridPlanner::new(context, surface)
    }

    #[inline]
    fn extent(&self) -> MapExtent {
        MapExtent::Grid(self.size())
    }

    fn node_count(&self) -> usize {
        (self.size().element_product() * self.floors()) as usize
    }

    #[inline]
    fn place_of(&self, node: Node) -> Place {
        self.geometry.lattice.cell(node).into()
    }

    #[inline]
    fn quick_anchors(&self, place: Place, radius: f32) -> Option<Nodes> {
        if radius > 0.0 && !matches!(place, Place::Cell(_)) {
            return None;
        }
        let footprint = self.footprint(radius);
        // A ledge or a door may part a cell from some of its corners.
        if footprint.is_even() && self.has_edges() {
            return None;
        }
        let nodes = footprint.nodes_on(self.cell_at(place)?);
        Some(
            nodes
                .filter_map(|node| self.geometry.lattice.node(node))
                .collect(),
        )
    }

    #[inline]
    fn shares_nodes(&self, radius: f32) -> bool {
        self.footprint(radius).is_even()
    }

    fn places_sharing(&self, node: Node, radius: f32) -> SmallVec<[Place; 4]> {
        let under = self
            .footprint(radius)
            .cells_under(self.geometry.lattice.cell(node));
        under.map(Place::Cell).collect()
    }

    fn has_same_places_as(&self, other: &Self) -> bool {
        let lattice = self.geometry.lattice;
        self.geometry
            == Geometry {
                lattice,
                ..other.geometry
            }
            && self.floors() == other.floors()
            && self.movement == other.movement
    }

    #[inline]
    fn numbering(&self) -> Numbering {
        Numbering {
            first: self.first_cell(),
            size: self.size(),
        }
    }

    fn renumber<'a>(&self, old: Numbering, nodes: impl Iterator<Item = &'a mut Node>) {
        let old = Lattice::new(old.size, self.floors()).starting_at(old.first);
        for node in nodes.filter(|node| **node != Lattice::NOWHERE) {
            *node = (self.geometry.lattice.node(old.cell(*node))).unwrap_or(Lattice::NOWHERE);
        }
    }

    #[inline]
    fn origin(&self) -> Vec3 {
        self.geometry.origin
    }

    fn is_moved(&self, old: &Self, offset: Vec3) -> bool {
        self.has_moved_from(old, offset)
    }

    fn put_back(&mut self, origin: Vec3) {
        self.world_origin = Some(self.geometry.origin);
        self.geometry.origin = origin;
    }

    fn least_cost_per_length(&self, profile: &NavProfile) -> f32 {
        let costs = (0..=u8::MAX).filter_map(|terrain| profile.cost(NavTerrain(terrain)));
        let is_diagonal_short =
            self.movement.has_diagonals() && self.movement.diagonal == DiagonalCost::One;
        let longest_step =
            self.cell_size().max_element() * if is_diagonal_short { SQRT_2 } else { 1.0 };
        let on_foot = costs.fold(f32::MAX, f32::min) / longest_step;
        // A link may skip any length of ground.
        if self.links().next().is_some() {
            0.0
        } else {
            on_foot
        }
    }

    fn check_floor(&self, floor: i32) -> Result<(), MapError> {
        let cell = GridCell {
            floor,
            ..self.first_cell().into()
        };
        self.node(cell).map(drop)
    }

    fn can_overestimate(&self, heuristic: Heuristic) -> bool {
        let movement = self.movement;
        match heuristic {
            Heuristic::Auto => false,
            Heuristic::Euclidean => {
                movement.has_diagonals() && movement.diagonal == DiagonalCost::One
            }
            Heuristic::Manhattan => movement.has_diagonals(),
        }
    }

    fn build_path(
        &self,
        surface: &GridSurface,
        first: Node,
        hops: Vec<Hop>,
        [start, goal]: [Vec3; 2],
        shape: PathShape,
    ) -> NavPath {
        CellPath::taut(surface, surface.step_costs(), first, hops, shape)
            .into_path(surface, start, goal, shape)
    }

    fn can_hop(&self, surface: &GridSurface, ends: [Place; 2], link: Option<LinkId>) -> bool {
        let [Place::Cell(from), Place::Cell(to)] = ends else {
            return false;
        };
        match link {
            Some(link) => self.link(link).is_some() && surface.is_open(to),
            None => surface.line_cost(from, to).is_some(),
        }
    }
}

impl NavGrid {
    /// For a radius in world units that this grid has accepted.
    #[inline]
    fn footprint(&self, radius: f32) -> Footprint {
        if radius == 0.0 {
            return Footprint::ONE_CELL;
        }
        let in_cells = f64::from(radius) / self.geometry.least_scale();
        Footprint::of(in_cells, self.layout()).expect("checked by the caller")
    }

    /// The surface that a view copies: the inverse of [`MapKind::view_key`].
    pub(super) fn surface_of_view(&self, key: ViewKey) -> GridSurface<'_> {
        let mut surface = GridSurface {
            grid: self,
            profile_id: key.profile,
            profile: self
                .profiles
                .get(key.profile)
                .expect("checked by the caller"),
            movement: self.movement,
            footprint: Footprint::ONE_CELL,
            radius: 0.0,
            overrides: default(),
            steering_limit: CellCost::MAX,
        };
        if key.size_class > 0 {
            surface.footprint = Footprint::of_width(key.size_class as u8);
            surface.movement = self.movement.for_body(f64::from(key.size_class) / 2.0);
        }
        surface
    }
}
