//! Mirroring or turning a map and its query gives the same cost, for every radius.

use std::f64::consts::TAU;

use bevy::{
    math::{Affine2, DMat2, DVec2, dvec2},
    prelude::*,
};
use bevy_navgraph::{prelude::*, route::DistanceField};

use crate::support::{
    OnFailure,
    grid_model::{GridKind, GridModel},
    grid_oracle::{GridOracle, cell_of},
    grid_query::{Endpoint, GridQuery},
    rng::{TestRng, for_seeds},
    tiling::{LAYOUTS, Tiling, flatten},
};

/// A linear map of unit space that takes the cells of one tiling to those of another.
#[derive(Clone, Copy, Debug)]
struct Symmetry {
    from: Tiling,
    to: Tiling,
    matrix: DMat2,
}

impl Symmetry {
    /// The 8 of squares, or the 12 of hexagons, each onto any layout of those.
    fn all(from: Tiling, rng: &mut TestRng) -> Vec<Self> {
        let sides = if from.is_hex() { 6 } else { 4 };
        let mut all = Vec::new();
        for (turns, mirror) in (0..sides).flat_map(|turns| [(turns, 1.0), (turns, -1.0)]) {
            let layout = if from.is_hex() {
                rng.pick(&LAYOUTS[2..])
            } else {
                from.layout
            };
            let to = Tiling { layout, ..from };
            let half_turn = if to.is_pointy() == from.is_pointy() {
                0.0
            } else {
                0.5
            };
            let angle = (f64::from(turns) + half_turn) * TAU / f64::from(sides);
            let matrix = DMat2::from_scale_angle(dvec2(mirror, 1.0), angle);
            all.push(Self { from, to, matrix });
        }
        all
    }

    fn cell(&self, cell: GridCell) -> GridCell {
        self.to
            .cell_under(self.matrix * self.from.centre(cell), cell.floor)
    }

    fn place(&self, endpoint: &Endpoint) -> Place {
        match endpoint.place {
            Place::Cell(cell) => self.cell(cell).into(),
            _ => self
                .to
                .world(self.matrix * endpoint.unit, endpoint.cell.floor)
                .into(),
        }
    }

    /// What it does to the map as it is drawn.
    fn on_shapes(&self) -> Affine2 {
        let origin = flatten(self.from.plane, self.from.origin);
        let drawn = DMat2::from_cols(
            self.from.flat(DVec2::X) - origin,
            self.from.flat(DVec2::Y) - origin,
        );
        let matrix = drawn * self.matrix * drawn.inverse();
        Affine2::from_mat2_translation(matrix.as_mat2(), (origin - matrix * origin).as_vec2())
    }

    /// Walls fill the rectangle round the turned cells.
    fn map(&self, model: &GridModel) -> NavGraph {
        let (old, cells) = (model.grid(), || self.from.cells());
        let bounds = cells().fold(IRect::EMPTY, |all, cell| {
            all.union_point(self.cell(cell).xy())
        });
        let size = bounds.size().as_uvec2() + 1;
        let mut grid = NavGrid::from_floors(size, old.floors(), |_| NavTerrain::BLOCKED)
            .unwrap()
            .with_first_cell(bounds.min)
            .with_layout(self.to.layout)
            .with_cell_extent(old.cell_size())
            .with_origin(old.origin())
            .with_floor_height(old.floor_height())
            .with_plane(old.plane())
            .with_neighbourhood(old.neighbourhood())
            .with_corner_rule(old.corner_rule())
            .with_diagonal_cost(old.diagonal_cost());
        for mut link in model.links.values().cloned() {
            link.from = self.cell(link.from);
            link.to = self.cell(link.to);
            grid.add_link(link).unwrap();
        }
        for (from, to, terrain) in model.edge_steps() {
            grid.set_edge_one_way(self.cell(from), self.cell(to), terrain)
                .unwrap();
        }
        let mut nav = NavGraph::from(grid);
        for cell in cells() {
            nav.set_terrain(self.cell(cell), old.terrain_beneath(cell).unwrap())
                .unwrap();
        }
        for (id, profile) in model.nav.profiles() {
            nav.set_profile(id, profile.clone()).unwrap();
        }
        for (id, shape, terrain, floor) in model.nav.obstacles() {
            nav.place_obstacle(
                id,
                shape.clone().transformed(self.on_shapes()),
                terrain,
                floor,
            )
            .unwrap();
        }
        nav
    }

    fn traveller(&self, traveller: &Traveller) -> Traveller {
        let mut turned = traveller.clone();
        let priced = turned.priced.iter_mut().map(|(place, _)| place);
        for place in turned.avoided.iter_mut().chain(priced) {
            *place = self.cell(cell_of(*place)).into();
        }
        turned
    }

    /// What the turned query costs on the turned map, by name. Where there is no path, it is infinite.
    fn costs(
        &self,
        nav: &NavGraph,
        traveller: &Traveller,
        query: &GridQuery,
    ) -> Vec<(String, f32)> {
        let traveller = self.traveller(traveller);
        let (navigator, start) = (nav.navigator(&traveller), self.place(&query.start));
        let places = query.goals.iter().map(|goal| self.place(goal));
        let goal = query.reach.goal(places, query.allow_partial);
        let path = navigator.find_path(start, goal.clone(), &default()).ok();
        let range = navigator.movement_range(start, 9.3).ok();
        let field = navigator.distance_field(goal).ok();
        let flight = field.as_ref().map(DistanceField::fleeing);
        let mut costs = vec![
            ("the path".into(), path.as_ref().map(NavPath::cost)),
            (
                "the range's size".into(),
                range.as_ref().map(|range| range.len() as f32),
            ),
            (
                "the field's size".into(),
                field.as_ref().map(|field| field.iter().len() as f32),
            ),
            (
                "the field at the start".into(),
                field.as_ref().and_then(|field| field.cost(start)),
            ),
        ];
        for cell in self.from.cells().step_by(3) {
            let turned = self.cell(cell);
            costs.extend([
                (
                    format!("the range at {cell}"),
                    range.as_ref().and_then(|range| range.cost(turned)),
                ),
                (
                    format!("the field at {cell}"),
                    field.as_ref().and_then(|field| field.cost(turned)),
                ),
                (
                    format!("the flight at {cell}"),
                    flight.as_ref().and_then(|field| field.cost(turned)),
                ),
            ]);
        }
        costs
            .into_iter()
            .map(|(name, cost)| (name, cost.unwrap_or(f32::INFINITY)))
            .collect()
    }
}

/// A grid whose cells are not stretched, since a turn would then change distances in the world.
fn random_model(rng: &mut TestRng) -> GridModel {
    loop {
        let size = ivec2(rng.int(7, 14), rng.int(7, 14)).as_uvec2();
        let model = GridModel::random_of_size(rng, GridKind::AllFeatures, size);
        if model.tiling.extent.x == model.tiling.extent.y {
            return model;
        }
    }
}

#[test]
fn no_direction_is_special() {
    let mut wide_paths = 0;
    for_seeds(60, |rng| {
        let model = random_model(rng);
        let symmetries = Symmetry::all(model.tiling, rng);
        let maps: Vec<_> = symmetries
            .iter()
            .map(|symmetry| symmetry.map(&model))
            .collect();
        for _ in 0..4 {
            let radius = rng.pick(&[0.0, 0.4, 0.6, 0.6, 1.0, 1.2, 1.7, 2.5]);
            let traveller = model
                .random_traveller(rng)
                .with_radius((radius * model.tiling.scale()) as f32);
            let mut query = GridQuery::random(&GridOracle::new(&model, &traveller, None), rng);
            if rng.chance(0.3) {
                // The corners of a cell are all as near its centre.
                query.start.unit = model.tiling.centre(query.start.cell);
                query.start.place = model
                    .tiling
                    .world(query.start.unit, query.start.cell.floor)
                    .into();
            }
            let expected = symmetries[0].costs(&maps[0], &traveller, &query);
            let finite = expected
                .iter()
                .map(|named| named.1)
                .filter(|cost| cost.is_finite());
            let highest = finite.fold(0.0, f32::max);
            wide_paths += u32::from(radius > 0.5 && expected[0].1.is_finite());
            for (symmetry, nav) in symmetries.iter().zip(&maps).skip(1) {
                let _note = OnFailure(|| {
                    format!(
                        "{}{traveller:?}\n{query:?}\n{:?}",
                        model.describe(),
                        symmetry.matrix
                    )
                });
                for ((name, expected), (_, found)) in
                    expected.iter().zip(symmetry.costs(nav, &traveller, &query))
                {
                    // The costs of a flight are differences from the highest.
                    let scale = if name.contains("flight") {
                        highest
                    } else {
                        expected.min(found)
                    };
                    assert!(
                        found == *expected || (found - expected).abs() <= scale * 1e-5,
                        "{name} is {found}, not {expected}"
                    );
                }
            }
        }
    });
    assert!(
        wide_paths > 30,
        "only {wide_paths} wide travellers had a path"
    );
}
