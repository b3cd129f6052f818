//! The local queries of [`Surface`] and [`MapGeometry`], on a grid.

mod escape;
mod paths;
mod steering;
mod stepping;

use bevy::prelude::*;

use super::{footprint::Footprint, nav_grid::NavGrid, surface::GridSurface};
use crate::{
    model::{GridCell, LinkId, MapGeometry, NavTerrain, Nodes, Place, Surface},
    search::Node,
};

/// Radii are rounded up to this share of a cell, so that agents of many sizes share a few flow fields.
const RADIUS_STEP: f64 = 0.125;

impl MapGeometry for NavGrid {
    #[inline]
    fn resolution(&self) -> Option<f32> {
        Some(self.geometry.least_scale() as f32)
    }

    #[inline]
    fn floor_of(&self, point: Vec3) -> i32 {
        self.geometry.floor_of(point)
    }

    #[inline]
    fn project(&self, point: Vec3) -> Vec3 {
        let height = self.geometry.height_of(self.floor_of(point));
        self.plane().to_world(self.plane().to_map(point).0, height)
    }

    fn ground_near(&self, point: Vec3) -> Vec3 {
        self.project(point)
    }

    fn is_near_link_from(&self, point: Vec3, floor: i32) -> bool {
        let Some(cell) = self.cell_at(point) else {
            return false;
        };
        let leads_here = |from: GridCell, to: GridCell| {
            from.floor == floor
                && to.floor == cell.floor
                && to.xy().chebyshev_distance(cell.xy()) <= 1
        };
        self.links()
            .any(|(_, link)| leads_here(link.from, link.to) || leads_here(link.to, link.from))
    }

    #[inline]
    fn separation(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        let [start, end] = [from, to].map(|point| self.plane().to_map(point).0);
        (
            self.floor_of(from).abs_diff(self.floor_of(to)),
            start.distance(end),
        )
    }

    fn base_terrain_at(&self, point: Vec3) -> Option<NavTerrain> {
        self.terrain_beneath(self.cell_at(point)?)
    }
}

impl Surface for GridSurface<'_> {
    fn locate(&self, place: Place) -> Option<Vec3> {
        let (cell, point) = self.geometry().locate(place)?;
        self.geometry().lattice.node(cell).map(|_| point)
    }

    fn anchors(&self, place: Place) -> Nodes {
        let located = self.geometry().locate(place);
        located.map_or_else(Nodes::new, |(cell, point)| self.anchor_nodes(cell, point))
    }

    #[inline]
    fn position(&self, node: Node) -> Vec3 {
        self.cell_position(self.geometry().lattice.cell(node))
    }

    #[inline]
    fn place_of(&self, node: Node) -> Place {
        self.geometry().lattice.cell(node).into()
    }

    #[inline]
    fn node_of(&self, place: Place) -> Option<Node> {
        match place {
            Place::Cell(cell) => self.geometry().lattice.node(cell),
            _ => None,
        }
    }

    fn exact_place(&self, place: Place) -> Place {
        match place {
            Place::Cell(node) if self.footprint.is_even() => self.cell_position(node).into(),
            _ => place,
        }
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let floor = self.geometry().floor_of(from);
        floor == self.geometry().floor_of(to) && self.is_clear_on_floor(from, to, floor)
    }

    fn is_fenced_off(&self, from: Vec3, to: Vec3) -> bool {
        let geometry = self.geometry();
        self.grid.has_edges()
            && !self.centre_passes_edges(
                [from, to].map(|end| geometry.unit_of(end)),
                geometry.floor_of(from),
            )
    }

    fn way_out(&self, point: Vec3, toward: Option<Vec3>) -> Option<(Place, Vec3)> {
        let cell = self.grid.cell_at(point)?;
        if let Some(anchor) = self.anchor_cell(cell, point) {
            let brushes = toward.is_none()
                && self.radius > 0.0
                && !self.is_clear_on_floor(point, point, cell.floor);
            let fit = brushes
                .then(|| self.nearest_fit(anchor, point))
                .filter(|&fit| fit != point)?;
            return Some((fit.into(), fit));
        }
        let open = self.escape_from(cell, point, toward.unwrap_or(point))?;
        Some((self.exact_place(open.into()), self.cell_position(open)))
    }

    fn link_teleports(&self, link: LinkId) -> Option<bool> {
        Some(self.grid.link(link)?.teleports)
    }

    fn shared_radius(&self) -> Option<f32> {
        let rounded = (self.radius / RADIUS_STEP).ceil() * RADIUS_STEP;
        let is_alike = Footprint::of(rounded, self.movement.layout) == Ok(self.footprint)
            && self.movement.for_body(rounded).needs_flank == self.movement.needs_flank;
        is_alike.then(|| (rounded * self.geometry().least_scale()) as f32)
    }
}
