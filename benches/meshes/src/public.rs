//! The public meshes, with their queries and shortest lengths.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use polyanya::PolyanyaFile;

use crate::{Bench, Result, Trip, requests, timing::measure_build};

const MESHES: [&str; 7] = [
    "arena", "chantry", "den520d", "AR0011SR", "brc202d", "iron", "capelong",
];

/// It has 55 polygons, and is left out of the means.
const TOO_SMALL: &str = "arena";

const TOLERANCE: f64 = 1e-5;

pub fn read(file: &Path) -> Result<String> {
    Ok(fs::read_to_string(file)
        .map_err(|error| format!("cannot read {}: {error}", file.display()))?)
}

fn trips_in(file: &Path) -> Result<Vec<Trip>> {
    let numbers =
        (read(file)?.split_whitespace().map(str::parse)).collect::<Result<Vec<f64>, _>>()?;
    let trip = |&[start_x, start_y, goal_x, goal_y, length]: &[f64; 5]| Trip {
        start: vec2(start_x as f32, start_y as f32),
        goal: vec2(goal_x as f32, goal_y as f32),
        length,
    };
    Ok(numbers.as_chunks().0.iter().map(trip).collect())
}

pub fn run(bench: &mut Bench, folder: &Path) -> Result {
    for name in MESHES {
        if !name.contains(&bench.options.filter) {
            continue;
        }
        let file = folder.join(name);
        let trips = trips_in(&file.with_extension("q"))?;
        let source = PolyanyaFile::from_bytes(read(&file.with_extension("mesh"))?.as_bytes());
        let vertices: Vec<_> = source.vertices.iter().map(|vertex| vertex.coords).collect();
        let polygons: Vec<_> = source
            .polygons
            .iter()
            .map(|polygon| polygon.vertices.clone())
            .collect();
        let target = |speed_up| (name != TOO_SMALL).then_some(speed_up);

        // This bakes it, too.
        let (peer, built) = measure_build(|| polyanya::Mesh::try_from(source));
        let peer = peer?;
        bench.peer(name, trips.len(), Some(built), |index| {
            peer.path(trips[index].start, trips[index].goal)
        })?;

        let (nav, built) = measure_build(|| -> Result<NavGraph> {
            let nav = NavGraph::from(NavMesh::from_polygons(&vertices, &polygons)?);
            nav.find_path(trips[0].start, trips[0].goal, &default())?;
            Ok(nav)
        });
        let nav = nav?;
        if bench.wants_row("nothing built") {
            let timing = bench.time_paths(&nav, &trips, TOLERANCE)?;
            bench.record(name, "nothing built", timing, Some(built), target(2.0));
        }
        if bench.wants_row("ready") || bench.wants_row(requests::NAME) {
            let ((), built) = measure_build(|| nav.prepare());
            if bench.wants_row("ready") {
                let timing = bench.time_paths(&nav, &trips, TOLERANCE)?;
                bench.record(name, "ready", timing, Some(built), target(110.0));
            }
        }
        if bench.wants_row(requests::NAME) {
            let timing = requests::time(nav, &trips, TOLERANCE)?;
            bench.record(name, requests::NAME, timing, None, None);
        }
    }
    Ok(())
}
