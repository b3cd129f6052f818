//! A quadtree over a world as wide as the grid, and the waypoint graph that it makes.

use bevy::prelude::*;
use bevy_navgraph::{map::Quadtree, prelude::*};
use rand::RngExt;

use super::{Fixture, centre};
use crate::{harness::Result, maps::seeded};

pub fn time(fixture: &Fixture) -> Result {
    let (side, mut random) = (fixture.side as f32, seeded(22));
    let rock = |_| {
        let shape = NavShape::from(Circle::new(random.random_range(1.0..3.0 + side / 128.0)));
        shape.at(Vec2::from_array(random.random()) * side)
    };
    let rocks: Vec<_> = (0..fixture.side / 8).map(rock).collect();
    let tree = Quadtree::new(Rect::new(0.0, 0.0, side, side), 1.0);
    fixture.measure_call("`Quadtree::build`, round 4 or 256 rocks", || {
        Ok(tree.build(rocks.clone())?)
    })?;

    let graph = tree.build(rocks)?;
    let point = |cell| centre(cell).extend(0.0);
    let nearest = |cell| graph.nearest(point(cell)).ok_or("there are no waypoints");
    fixture.measure_trips("… `nearest` waypoint", |trip, _| Ok(nearest(trip.start)?))?;
    let find_path = |nav: &NavGraph, from, to| -> Result<NavPath> {
        Ok(nav.find_path(nearest(from)?, Goal::at(point(to)).or_nearest(), &default())?)
    };
    let (nav, start) = (NavGraph::from(graph.clone()), fixture.trips[0].start);
    find_path(&nav, start, start)?;
    fixture.measure_trips("… a path", |trip, _| {
        find_path(&nav, trip.start, trip.goal)
    })?;

    let time = |feature, edit: &dyn Fn(&mut NavGraph, IVec2, f32) -> Result| {
        let mut nav = NavGraph::from(graph.clone());
        find_path(&nav, start, start)?;
        fixture.measure_trips(feature, |trip, run| {
            let snapshot = nav.clone();
            edit(&mut nav, trip.goal, (run / fixture.trips.len() % 2) as f32)?;
            Ok((find_path(&nav, start, start)?, snapshot))
        })
    };
    const NO_GRAPH: &str = "the map is not a graph";
    time("… edit an edge, and find a short path", &|nav, at, by| {
        let (graph, from) = (nav.waypoints_mut().ok_or(NO_GRAPH)?, nearest(at)?);
        let (to, _) = graph.edges(from).next().ok_or("a waypoint has no edge")?;
        Ok(graph.connect(from, to, side + by)?)
    })?;
    time("… move a waypoint", &|nav, at, by| {
        let graph = nav.waypoints_mut().ok_or(NO_GRAPH)?;
        Ok(graph.set_position(nearest(at)?, point(at) + Vec3::X * by)?)
    })?;
    time("… add a waypoint, and remove it", &|nav, at, _| {
        let graph = nav.waypoints_mut().ok_or(NO_GRAPH)?;
        let added = graph.add(point(at))?;
        graph.connect(added, nearest(at)?, side)?;
        Ok(graph.remove(added)?)
    })?;
    time("… move an obstacle over edges", &|nav, at, by| {
        let shape = NavShape::from(Circle::new(2.0)).at(centre(at) + by);
        Ok(nav.place_obstacle(0, shape, NavTerrain(3), 0)?)
    })
}
