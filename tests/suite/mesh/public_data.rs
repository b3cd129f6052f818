//! Every query on the public meshes gets its published length.

use std::path::Path;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::data::{files, read};

fn numbers(file: &Path) -> Vec<f64> {
    let text = read(file);
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

fn mesh_in(file: &Path) -> NavMesh {
    let numbers = numbers(file);
    let (coordinates, mut lists) = numbers[2..].split_at(numbers[0] as usize * 2);
    let vertices: Vec<_> = coordinates
        .chunks(2)
        .map(|it| vec2(it[0] as f32, it[1] as f32))
        .collect();
    let mut polygons = Vec::new();
    while let Some((&count, rest)) = lists.split_first() {
        let (polygon, rest) = rest.split_at(count as usize);
        polygons.push(Vec::from_iter(polygon.iter().map(|&vertex| vertex as u32)));
        lists = rest;
    }
    NavMesh::from_polygons(&vertices, &polygons).unwrap()
}

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn every_query_on_the_public_meshes_gets_its_length() {
    let (meshes, mut wrong) = (files("meshes", "pm"), Vec::new());
    assert!(!meshes.is_empty());
    for file in meshes {
        let (nav, queries) = (
            NavGraph::from(mesh_in(&file)),
            numbers(&file.with_extension("q")),
        );
        for is_prepared in [false, true] {
            if is_prepared {
                nav.prepare();
            }
            for query in queries.chunks(5) {
                let [start, goal] = [0, 2].map(|at| vec2(query[at] as f32, query[at + 1] as f32));
                let found = nav.find_path(start, goal, &default());
                let found = found.map(|path| (f64::from(path.cost()), path.method()));
                if !found.is_ok_and(|(cost, _)| (cost - query[4]).abs() <= 1e-4 + query[4] * 1e-5) {
                    wrong.push(format!("{}: {query:?} gave {found:?}", file.display()));
                }
            }
        }
    }
    assert!(
        wrong.is_empty(),
        "{} are wrong: {:#?}",
        wrong.len(),
        &wrong[..wrong.len().min(12)]
    );
}
