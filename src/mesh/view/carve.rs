//! Cutting one tile of a view out of the mesh: all that a body's centre may be on, by terrain.

use std::cmp::Reverse;

use bevy::math::DVec2;

use crate::{
    mesh::{
        base::{Base, Storey},
        geometry::{Bounds, Line, Sweep},
        inflate::{Inflation, inflate, inflated_reach},
        overlay::{Contour, difference, enclosed, intersection, shapes_left},
        surface::MeshSurface,
        terrain::{LocalTerrain, Stamp},
        tiling::{Area, Patch, PolygonId, Polygons, Spot},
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

/// An obstacle that is not a wall to everyone, and what it covers of a layer.
struct Cover<'a> {
    stamp: Stamp,
    /// `None` on a flat mesh.
    storey: Option<Storey<'a>>,
    contours: Vec<Contour>,
}

impl Carver<'_> {
    fn add_areas(&self, regions: &[(NavTerrain, Vec<Contour>)], areas: &mut Vec<Area>) {
        let frame = self.base.frame();
        let (mut removed, mut covers) = (Vec::new(), Vec::new());
        for (obstacle, reach) in self.obstacles() {
            let storey = (!self.base.is_flat)
                .then(|| self.base.storey_of(obstacle, reach))
                .flatten();
            let near = || self.polygons_in(Bounds::from(obstacle.shape.bounds()).grown(reach));
            let own_part = |contours| match &storey {
                Some(storey) => self.part_on(|it| storey.has(it), near(), contours),
                None => contours,
            };
            if obstacle.terrain == NavTerrain::BLOCKED {
                let mut contours = Vec::new();
                inflate(frame, &obstacle.shape, self.radius, &mut contours);
                removed.extend(own_part(contours));
            } else {
                let stamp = Stamp::of(obstacle);
                let contours = own_part(enclosed(frame.contour(&stamp.outline)));
                covers.push(Cover {
                    stamp,
                    storey,
                    contours,
                });
            }
        }
        for exclusion in self
            .exclusions
            .iter()
            .filter(|it| it.bounds().touches(self.tile))
        {
            let (bounds, contours) = (exclusion.bounds(), vec![frame.contour(&exclusion.outline)]);
            removed.extend(match exclusion.ground.filter(|_| !self.base.is_flat) {
                Some(ground) => {
                    let storey = self.base.storey_around(ground, bounds);
                    self.part_on(|it| storey.has(it), self.polygons_in(bounds), contours)
                }
                None => contours,
            });
        }
        covers.sort_by_key(|cover| Reverse(cover.stamp.terrain.rank()));
        if self.radius > 0.0 {
            let polygons = self.base.tiling.polygons_in(self.surroundings);
            self.add_walls(&polygons, &mut removed);
            self.add_shores(polygons, &covers, &mut removed);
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
        covers.retain(|cover| !cover.contours.is_empty());
        for alike in covers.chunk_by(|a, b| a.stamp.terrain == b.stamp.terrain) {
            let covered: Vec<_> = alike
                .iter()
                .flat_map(|cover| cover.contours.clone())
                .collect();
            let ground: Vec<_> = regions.iter().flat_map(|region| region.1.clone()).collect();
            add(
                alike[0].stamp.terrain,
                &intersection(&ground, &covered),
                &removed,
            );
            removed.extend(covered);
        }
        for (terrain, ground) in regions {
            add(*terrain, ground, &removed);
        }
    }

    /// Those of any storey, each with how far it reaches outside its bounds.
    fn obstacles(&self) -> impl Iterator<Item = (&Obstacle, f64)> {
        let frame = self.base.frame();
        // The outline of a round shape lies a little outside its bounds.
        let widest = self
            .surroundings
            .grown(self.surface.mesh.widest_rounding * 0.1);
        self.surface
            .obstacles_in(widest)
            .filter_map(move |obstacle| {
                let reach = inflated_reach(frame, &obstacle.shape, self.radius);
                let bounds = Bounds::from(obstacle.shape.bounds()).grown(reach);
                bounds.touches(self.tile).then_some((obstacle, reach))
            })
    }

    /// At least those of the layer's own that touch `bounds`.
    fn polygons_in(&self, bounds: Bounds) -> Polygons {
        let tiling = &self.base.tiling;
        let mut polygons = tiling.polygons_in(bounds);
        polygons.retain(|&mut id| (id.tile, tiling.polygon(id).layer) == self.layer);
        polygons
    }

    /// `contours`, less the ground of other storeys among the `polygons` that they lie on.
    fn part_on(
        &self,
        is_on_storey: impl Fn(PolygonId) -> bool,
        polygons: Polygons,
        contours: Vec<Contour>,
    ) -> Vec<Contour> {
        let others = Vec::from_iter(polygons.iter().filter(|&&polygon| !is_on_storey(polygon)));
        let outline = |&polygon| {
            self.base
                .frame()
                .contour(&self.base.tiling.outline(polygon))
        };
        match others.len() {
            count if count == polygons.len() => Vec::new(),
            0 => contours,
            _ => difference(&contours, &Vec::from_iter(others.into_iter().map(outline))),
        }
    }

    /// Adds the `margin` that a body keeps from a line of a polygon.
    fn add_margin(
        &self,
        polygon: PolygonId,
        line: Line,
        margin: &dyn Fn() -> Contour,
        removed: &mut Vec<Contour>,
    ) {
        let (base, tile) = (self.base, self.layer.0);
        if base.is_flat || polygon.tile == tile && base.layers[tile as usize].len() == 1 {
            return removed.push(margin());
        }
        let sweep = Sweep::new(line, self.radius * 1.1 + base.frame().slack * 12.0);
        let joined = base.joined_along(polygon, &sweep);
        let mut near = self.polygons_in(sweep.bounds);
        near.retain(|&mut polygon| base.tiling.meets(polygon, &sweep));
        let mut own = near.iter().filter(|it| joined.contains(it)).peekable();
        if own.peek().is_none() {
            return;
        }
        let is_short = line[0].distance(line[1]) <= base.frame().max_step.max(self.radius / 4.0);
        if is_short || !own.any(|&other| base.overhangs(polygon, line, other)) {
            return removed.extend(self.part_on(|it| joined.contains(&it), near, vec![margin()]));
        }
        // Only a part of the line is on that polygon's storey.
        for half in line.map(|end| [end, line[0].midpoint(line[1])]) {
            self.add_margin(polygon, half, &|| self.margin_round(half), removed);
        }
    }

    fn margin_round(&self, line: Line) -> Contour {
        let frame = self.base.frame();
        frame.contour(&Inflation::new(frame, self.radius, 0.0).around_convex(&line))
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
                // Walls in a row take their shared vertex from the same one, since a seam may part its copies.
                let [before, after] = tiling.walls_beside(wall).map(|it| Some(tiling.line(it?)));
                let row = before.zip(after).map(|(before, after)| {
                    let beyond =
                        tiling.walls_beside(wall)[1].and_then(|it| tiling.walls_beside(it)[1]);
                    let last = beyond.map_or(after[1], |it| tiling.line(it)[0]);
                    [last, after[0], start, before[0]]
                });
                let margin = || match row.filter(|row| row.array_windows().all(|[a, b]| a != b)) {
                    Some(row) => inflation.beside_wall(frame, row),
                    None => self.margin_round([start, end]),
                };
                self.add_margin(polygon, [start, end], &margin, removed);
            }
        }
    }

    fn add_shores(&self, polygons: Polygons, covers: &[Cover], removed: &mut Vec<Contour>) {
        let (tiling, frame) = (&self.base.tiling, self.base.frame());
        let is_open = |kind| self.surface.profile.cost(kind).is_some();
        let kinds = polygons
            .iter()
            .map(|&polygon| tiling.polygon(polygon).terrain);
        if kinds
            .chain(covers.iter().map(|cover| cover.stamp.terrain))
            .all(is_open)
        {
            return;
        }
        let margin = |shore| self.margin_round(shore);
        let around = Sweep::new(
            [self.tile.centre(); 2],
            self.surroundings.size().length() / 2.0,
        );
        let shores_among = |polygons: Polygons| {
            let lies_here =
                |cover: &&Cover| cover.storey.as_ref().is_none_or(|it| it.has(polygons[0]));
            let stamps = covers
                .iter()
                .filter(lies_here)
                .map(|cover| cover.stamp.clone())
                .collect();
            LocalTerrain {
                tiling,
                polygons,
                stamps,
            }
            .shores(&around, is_open)
        };
        if self.base.is_flat {
            return removed.extend(shores_among(polygons).into_iter().map(margin));
        }
        // Ground may overlap, so it is read a polygon at a time, with those beside that.
        for polygon in polygons {
            for shore in shores_among(tiling.flood(polygon, |from, _, _| from == polygon)) {
                if tiling.meets(polygon, &Sweep::new(shore, frame.slack * 4.0)) {
                    self.add_margin(polygon, shore, &|| margin(shore), removed);
                }
            }
        }
    }
}
