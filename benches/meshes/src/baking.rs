//! Recast's own test level: a bake beside `rerecast` alone, and paths on it.

use std::path::Path;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rerecast::{AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder, TriMesh};

use crate::{Bench, Result, public::read, timing::measure_build};

/// Each with the width and the height of a voxel: Recast's defaults, and then ours.
const LEVELS: [(&str, f32, f32); 2] = [("nav_test, coarse", 0.3, 0.2), ("nav_test", 0.2, 0.05)];

/// The published lengths are for 0.6, on ground that Recast has simplified.
const RADIUS: f32 = 0.5;

fn numbers<T: std::str::FromStr<Err: std::error::Error + 'static>>(line: &str) -> Result<Vec<T>> {
    let first = |word: &str| word.split('/').next().unwrap_or(word).parse();
    Ok(line
        .split_whitespace()
        .map(first)
        .collect::<Result<_, _>>()?)
}

fn triangles_in(file: &Path) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for line in read(file)?.lines() {
        if let Some(line) = line.strip_prefix("v ") {
            vertices.push(Vec3::from_slice(&numbers(line)?));
        } else if let Some(line) = line.strip_prefix("f ") {
            let corners = numbers::<u32>(line)?;
            let fan = corners[1..]
                .array_windows()
                .map(|&[b, c]| [corners[0], b, c]);
            triangles.extend(fan.map(|corners| corners.map(|corner| corner - 1)));
        }
    }
    Ok((vertices, triangles))
}

/// The whole of Recast's pipeline, in one tile and for one radius, with its sample's other settings.
fn bake_alone(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    settings: BakeSettings,
) -> Result<DetailNavmesh> {
    let (width, height) = (settings.voxel_size, settings.voxel_height);
    let mut level = TriMesh {
        vertices: vertices.iter().copied().map(Vec3A::from).collect(),
        indices: triangles.iter().copied().map(UVec3::from).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; triangles.len()],
    };
    level.mark_walkable_triangles(settings.max_slope);
    let [headroom, step] =
        [settings.headroom, settings.max_step].map(|it| (it / height).round() as u16);
    let builder = HeightfieldBuilder {
        aabb: level.compute_aabb().ok_or("the level is empty")?,
        cell_size: width,
        cell_height: height,
    };
    let mut solid = builder.build()?;
    solid.populate_from_trimesh(level, headroom, step)?;
    let mut floors = solid.into_compact(headroom, step)?;
    floors.erode_walkable_area((RADIUS / width).ceil() as u16);
    floors.build_distance_field();
    floors.build_regions(0, 8 * 8, 20 * 20)?;
    let contours = floors.build_contours(1.3, (12.0 / width) as u16, BuildContoursFlags::default());
    Ok(DetailNavmesh::new(
        &contours.into_polygon_mesh(6)?,
        &floors,
        width * 6.0,
        height,
    )?)
}

pub fn run(bench: &mut Bench, folder: &Path) -> Result {
    for (name, voxel_size, voxel_height) in LEVELS {
        if !name.contains(&bench.options.filter) {
            continue;
        }
        let (vertices, triangles) = triangles_in(&folder.join("nav_test.obj"))?;
        let settings = BakeSettings {
            max_step: 0.8,
            voxel_size,
            voxel_height,
            ..default()
        };
        let bake = || NavMesh::bake(&vertices, &triangles, &settings);
        bench.baseline = None;
        if bench.wants_row("rerecast") {
            let timing = bench.time(
                1,
                |_| bake_alone(&vertices, &triangles, settings),
                |_, it| it.map(drop),
            )?;
            bench.record(name, "rerecast", timing, None, None);
            bench.baseline = Some(timing);
        }
        if bench.wants_row("bake") {
            let timing = bench.time(1, |_| bake(), |_, it| Ok(it.map(drop)?))?;
            bench.record(name, "bake", timing, None, Some(1.0 / 1.5));
        }
        bench.baseline = None;
        if bench.wants_row("ready") {
            time_paths(bench, name, bake()?.into(), &folder.join("nav_test.q3"))?;
        }
    }
    Ok(())
}

/// Two bakes differ, so a path may be a little longer than the published one.
fn time_paths(bench: &mut Bench, name: &str, nav: NavGraph, file: &Path) -> Result {
    let trip = |it: &[f32; 7]| (Vec3::from_slice(it), Vec3::from_slice(&it[3..]), it[6]);
    let trips = Vec::from_iter(numbers(&read(file)?)?.as_chunks().0.iter().map(trip));
    let traveller = Traveller::default().with_radius(RADIUS);
    let navigator = nav.navigator(&traveller);
    let (prepared, built) = measure_build(|| navigator.prepare());
    prepared?;
    let query = |index: usize| navigator.find_path(trips[index].0, trips[index].1, &default());
    let timing = bench.time(trips.len(), query, |index, path| {
        let ((start, goal, length), found) = (trips[index], path?.cost());
        match found <= length * 1.03 + 0.2 {
            true => Ok(()),
            false => {
                Err(format!("from {start} to {goal} the length is {length}, not {found}").into())
            }
        }
    })?;
    bench.record(name, "ready", timing, Some(built), None);
    Ok(())
}
