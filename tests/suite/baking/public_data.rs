//! Recast's own test level, beside the lengths of the paths on another bake of it.

use bevy::prelude::*;

use super::{Model, path};
use crate::support::data::folder;

fn numbers<T: std::str::FromStr<Err: std::fmt::Debug>>(line: &str) -> Vec<T> {
    line.split_whitespace()
        .map(|word| word.split('/').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn nav_test_gives_paths_about_as_short_as_a_coarser_bakes() {
    let read = |name| std::fs::read_to_string(folder("meshes").join(name)).unwrap();
    let mut model = Model::default();
    for line in read("nav_test.obj").lines() {
        if let Some(line) = line.strip_prefix("v ") {
            model.vertices.push(Vec3::from_slice(&numbers(line)));
        } else if let Some(corners) = line.strip_prefix("f ").map(numbers::<u32>) {
            model.triangles.extend(
                corners[1..]
                    .array_windows()
                    .map(|&[b, c]| [corners[0] - 1, b - 1, c - 1]),
            );
        }
    }
    let settings = bevy_navgraph::prelude::BakeSettings {
        max_step: 0.8,
        ..default()
    };
    let (nav, queries) = (
        model.try_bake(settings).unwrap().into(),
        read("nav_test.q3"),
    );
    let is_matched = |query: &Vec<f32>| {
        let found = path(
            &nav,
            0.5,
            Vec3::from_slice(query),
            Vec3::from_slice(&query[3..]),
        );
        found.is_ok_and(|path| path.cost() <= query[6] * 1.03 + 0.2)
    };
    let missed = Vec::from_iter(
        queries
            .lines()
            .map(numbers)
            .filter(|query| !is_matched(query)),
    );
    assert!(
        missed.is_empty(),
        "{} of {}, such as {:?}",
        missed.len(),
        queries.lines().count(),
        missed[0]
    );
}
