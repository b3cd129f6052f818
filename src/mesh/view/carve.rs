//! Cutting one tile of a view out of the mesh: all that a body's centre may be on, by terrain.

use std::cmp::Reverse;

use bevy::math::DVec2;

use crate::{
    mesh::{
        base::Base,
        geometry::{Bounds, Sweep},
        inflate::{Inflation, inflate, inflated_reach},
        overlay::{Contour, enclosed, intersection, shapes_left},
        surface::MeshSurface,
        terrain::{LocalTerrain, Stamp},
        tiling::{Area, Patch, Polygons, Spot},
    },
    model::{NavTerrain, Obstacle},
};

/// Ground that one search keeps the centre of a body off. It is not grown by the radius.
#[derive(Clone)]
pub(in crate::mesh) struct Exclusion {
    /// Anticlockwise.
    pub outline: Vec<DVec2>,
    /// The mesh's own ground on its storey. With none, it is on all.
    pub ground: Option<Spot>,
}

impl Exclusion {
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::of(self.outline.iter().copied())
    }
}

/// One layer of one tile, as a surface's traveller meets it.
struct Carver<'a> {
    surface: &'a MeshSurface<'a>,
    exclusions: &'a [Exclusion],
    base: &'a Base,
    layer: (u32, u8),
    radius: f64,
    tile: Bounds,
    /// Nothing outside these bounds is within the radius of the tile.
    surroundings: Bounds,
}

pub(super) fn carve(surface: &MeshSurface, tile: u32, exclusions: &[Exclusion]) -> Patch {
    let (base, radius) = (&*surface.mesh.base, f64::from(surface.class.radius()));
    let (frame, mut areas) = (base.frame(), Vec::new());
    let layers = base.layers[tile as usize].iter();
    for (number, layer) in (0..=u8::MAX).zip(layers) {
        if !layer.regions.is_empty() && radius * 2.0 <= frame.bounds.size().min_element() {
            let carver = Carver {
                surface,
                exclusions,
                base,
                layer: (tile, number),
                radius,
                tile: frame.tile_bounds(tile),
                surroundings: frame
                    .tile_bounds(tile)
                    .grown(radius * 1.1 + frame.slack * 12.0),
            };
            carver.add_areas(&layer.regions, &mut areas);
        }
    }
    Patch::new(frame, tile, &areas)
}

impl Carver<'_> {
    fn add_areas(&self, regions: &[(NavTerrain, Vec<Contour>)], areas: &mut Vec<Area>) {
        let frame = self.base.frame();
        let (mut removed, mut stamps) = (Vec::new(), Vec::new());
        for obstacle in self.obstacles() {
            match obstacle.terrain {
                NavTerrain::BLOCKED => inflate(frame, &obstacle.shape, self.radius, &mut removed),
                _ => stamps.push(Stamp::of(obstacle)),
            }
        }
        for exclusion in self.exclusions {
            let bounds = exclusion.bounds();
            let is_on_storey = |ground| self.base.shares_storey(ground, bounds, self.layer);
            if bounds.touches(self.tile) && exclusion.ground.is_none_or(is_on_storey) {
                removed.push(frame.contour(&exclusion.outline));
            }
        }
        stamps.sort_by_key(|stamp| Reverse(stamp.terrain.rank()));
        let terrain = LocalTerrain {
            tiling: &self.base.tiling,
            polygons: self.ground_around(),
            stamps,
        };
        if self.radius > 0.0 {
            self.add_walls(&terrain.polygons, &mut removed);
            self.add_shores(&terrain, &mut removed);
        }
        let mut add = |terrain, ground: &[Contour], removed: &[Contour]| {
            if self.surface.profile.cost(terrain).is_some() {
                areas.push(Area {
                    layer: self.layer.1,
                    terrain,
                    shapes: shapes_left(ground, removed),
                });
            }
        };
        for alike in terrain.stamps.chunk_by(|a, b| a.terrain == b.terrain) {
            let covered = alike
                .iter()
                .flat_map(|stamp| enclosed(frame.contour(&stamp.outline)));
            let covered: Vec<_> = covered.collect();
            let ground: Vec<_> = regions.iter().flat_map(|region| region.1.clone()).collect();
            add(alike[0].terrain, &intersection(&ground, &covered), &removed);
            removed.extend(covered);
        }
        for (terrain, ground) in regions {
            add(*terrain, ground, &removed);
        }
    }

    fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        let frame = self.base.frame();
        // The outline of a round shape lies a little outside its bounds.
        let widest = self
            .surroundings
            .grown(self.surface.mesh.widest_rounding * 0.1);
        self.surface.obstacles_in(widest).filter(move |obstacle| {
            let reach = inflated_reach(frame, &obstacle.shape, self.radius);
            Bounds::from(obstacle.shape.bounds())
                .grown(reach)
                .touches(self.tile)
                && self.base.bears(obstacle, reach, self.layer)
        })
    }

    /// The mesh's own polygons on this storey, which only a body with a radius needs to know of.
    fn ground_around(&self) -> Polygons {
        if self.radius == 0.0 {
            return Polygons::new();
        }
        let tiling = &self.base.tiling;
        let mut polygons = tiling.polygons_in(self.surroundings);
        if !self.base.is_flat {
            polygons.retain(|&mut polygon| {
                let at = tiling.nearest_in(polygon, self.tile.centre());
                let bounds = Bounds::around(at, self.radius * 2.0);
                self.base
                    .shares_storey(Spot { polygon, at }, bounds, self.layer)
            });
        }
        polygons
    }

    fn add_walls(&self, polygons: &Polygons, removed: &mut Vec<Contour>) {
        let (tiling, frame) = (&self.base.tiling, self.base.frame());
        let inflation = Inflation::new(frame, self.radius, 0.0);
        for &polygon in polygons {
            for (at, (edge, [start, end])) in tiling.sides(polygon).enumerate() {
                let (wall, bounds) = ((polygon, at), Bounds::of([start, end]));
                if !edge.is_wall() || !bounds.touches(self.surroundings) || tiling.is_speck(wall) {
                    continue;
                }
                let middle = Spot {
                    polygon,
                    at: bounds.centre(),
                };
                if !self
                    .base
                    .shares_storey(middle, bounds.grown(self.radius), self.layer)
                {
                    continue;
                }
                // Walls in a row take their shared vertex from the same one, since a seam may part its copies.
                let [before, after] = tiling.walls_beside(wall).map(|it| Some(tiling.line(it?)));
                let row = before.zip(after).map(|(before, after)| {
                    let beyond =
                        tiling.walls_beside(wall)[1].and_then(|it| tiling.walls_beside(it)[1]);
                    let last = beyond.map_or(after[1], |it| tiling.line(it)[0]);
                    [last, after[0], start, before[0]]
                });
                removed.push(
                    match row.filter(|row| row.array_windows().all(|[a, b]| a != b)) {
                        Some(row) => inflation.beside_wall(frame, row),
                        None => frame.contour(&inflation.around_convex(&[start, end])),
                    },
                );
            }
        }
    }

    fn add_shores(&self, terrain: &LocalTerrain, removed: &mut Vec<Contour>) {
        let frame = self.base.frame();
        let inflation = Inflation::new(frame, self.radius, 0.0);
        let around = Sweep::new(
            [self.tile.centre(); 2],
            self.surroundings.size().length() / 2.0,
        );
        let shores = terrain.shores(&around, |kind| self.surface.profile.cost(kind).is_some());
        removed.extend(
            shores
                .iter()
                .map(|shore| frame.contour(&inflation.around_convex(shore))),
        );
    }
}
