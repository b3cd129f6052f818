//! Open ground with 1,000 boxes on it, at rest and with one moving before each query.

use bevy::{math::Affine2, prelude::*};
use bevy_navgraph::prelude::*;
use polyanya::Triangulation;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{Bench, Result, Trip, timing::measure_build};

const AT_REST: &str = "1,000 boxes";
const MOVING: &str = "1,000 boxes, one moving";

/// The rows in which a box moves, each with the traveller's radius.
const MOVING_ROWS: [(&str, f32); 2] = [
    ("a move and a path, radius 0", 0.0),
    ("a move and a path, radius 0.4", 0.4),
];

const BOXES: usize = 1000;
const SIDE: f32 = 200.0;
const TRIPS: usize = 100;

/// How far a box moves.
const MOVE: f32 = 0.5;

/// The lengths to match are `polyanya`'s, which works in `f32`.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone)]
struct Scene {
    boxes: Vec<[Vec2; 4]>,
    ends: Vec<[Vec2; 2]>,
}

impl Scene {
    /// The boxes are 1 to 4 on a side, lie at any angle, and may overlap.
    fn new() -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(17);
        let mut between =
            |least: f32, most: f32| Vec2::from([(); 2].map(|()| random.random_range(least..most)));
        let mut any_box = || {
            let place = Affine2::from_scale_angle_translation(
                between(1.0, 4.0),
                between(0.0, 3.2).x,
                between(4.0, SIDE - 4.0),
            );
            square(-0.5, 0.5).map(|corner| place.transform_point2(corner))
        };
        let boxes: Vec<_> = (0..BOXES).map(|_| any_box()).collect();
        let is_clear = |point: &Vec2| {
            boxes.iter().all(|[a, _, c, _]| {
                a.midpoint(*c).distance(*point) > a.distance(*c) / 2.0 + MOVE * 2.0
            })
        };
        let points: Vec<_> = std::iter::repeat_with(|| between(1.0, SIDE - 1.0))
            .filter(is_clear)
            .take(TRIPS * 2)
            .collect();
        Self {
            ends: points.as_chunks().0.to_vec(),
            boxes,
        }
    }

    /// Moves the box that belongs to a query one way, or else back.
    fn move_box(&mut self, home: &Self, query: usize) {
        let is_home = self.boxes[query] == home.boxes[query];
        self.boxes[query] =
            home.boxes[query].map(|corner| corner + Vec2::X * if is_home { MOVE } else { 0.0 });
    }

    /// What `vleue_navigator` does when any obstacle has moved, with its default settings.
    fn peer(&self, radius: f32) -> polyanya::Mesh {
        let mut triangulation = Triangulation::from_outer_edges(&square(0.0, SIDE));
        triangulation.add_obstacles(self.boxes.iter().map(|corners| corners.to_vec()));
        triangulation.set_agent_radius(radius);
        triangulation.as_navmesh()
    }

    fn place(&self, nav: &mut NavGraph, number: usize) {
        let placed = nav.place_obstacle(
            number as u64,
            Polygon::new(self.boxes[number]),
            NavTerrain::BLOCKED,
            0,
        );
        placed.expect("a box is a valid shape");
    }

    fn nav(&self) -> Result<NavGraph> {
        let mut nav = NavMesh::from_rect(Rect::new(0.0, 0.0, SIDE, SIDE))?.into();
        (0..BOXES).for_each(|number| self.place(&mut nav, number));
        nav.find_path(self.ends[0][0], self.ends[0][1], &default())?;
        Ok(nav)
    }

    fn trip(&self, peer: &polyanya::Mesh, query: usize) -> Result<Trip> {
        let [start, goal] = self.ends[query];
        let length = peer
            .path(start, goal)
            .ok_or("polyanya found no path")?
            .length
            .into();
        Ok(Trip {
            start,
            goal,
            length,
        })
    }
}

fn square(least: f32, most: f32) -> [Vec2; 4] {
    [
        vec2(least, least),
        vec2(most, least),
        vec2(most, most),
        vec2(least, most),
    ]
}

pub fn run(bench: &mut Bench) -> Result {
    let scene = Scene::new();
    if AT_REST.contains(&bench.options.filter) {
        at_rest(bench, &scene)?;
    }
    if MOVING.contains(&bench.options.filter) {
        for row in MOVING_ROWS {
            moving(bench, &scene, row)?;
        }
    }
    Ok(())
}

fn at_rest(bench: &mut Bench, scene: &Scene) -> Result {
    // A mesh that will be kept is worth merging and baking.
    let (peer, built) = measure_build(|| {
        let mut peer = scene.peer(0.0);
        while peer.merge_polygons() {}
        peer.bake();
        peer
    });
    bench.peer(AT_REST, TRIPS, Some(built), |query| {
        peer.path(scene.ends[query][0], scene.ends[query][1])
    })?;
    let trips = (0..TRIPS)
        .map(|query| scene.trip(&peer, query))
        .collect::<Result<Vec<_>>>()?;
    let (nav, built) = measure_build(|| scene.nav());
    let nav = nav?;
    if bench.wants_row("nothing built") {
        let timing = bench.time_paths(&nav, &trips, TOLERANCE)?;
        bench.record(AT_REST, "nothing built", timing, Some(built), None);
    }
    if bench.wants_row("ready") {
        let ((), built) = measure_build(|| nav.prepare());
        let timing = bench.time_paths(&nav, &trips, TOLERANCE)?;
        bench.record(AT_REST, "ready", timing, Some(built), None);
    }
    Ok(())
}

fn moving(bench: &mut Bench, home: &Scene, (name, radius): (&'static str, f32)) -> Result {
    /// Checking a length takes a whole new mesh of the peer's.
    const CHECKED_EVERY: usize = 20;

    let mut scene = home.clone();
    bench.peer(MOVING, TRIPS / 4, None, |query| {
        scene.move_box(home, query);
        scene
            .peer(radius)
            .path(home.ends[query][0], home.ends[query][1])
    })?;
    if !bench.wants_row(name) {
        return Ok(());
    }
    let (mut scene, mut nav) = (home.clone(), home.nav()?);
    let body = Traveller::default().with_radius(radius);
    let mut query = |scene: &mut Scene, query: usize| {
        scene.move_box(home, query);
        scene.place(&mut nav, query);
        nav.navigator(&body)
            .find_path(home.ends[query][0], home.ends[query][1], &default())
    };
    query(&mut scene, 0)?;
    let timing = bench.time(
        TRIPS,
        |index| query(&mut scene, index),
        |_, path| Ok(path.map(drop)?),
    )?;
    for index in (0..TRIPS).step_by(CHECKED_EVERY) {
        let cost = query(&mut scene, index)?.cost();
        // The two round their corners differently.
        let tolerance = if radius > 0.0 { 0.02 } else { TOLERANCE };
        scene
            .trip(&scene.peer(radius), index)?
            .check(Some(cost), tolerance)?;
    }
    bench.record(MOVING, name, timing, None, Some(50.0));
    Ok(())
}
