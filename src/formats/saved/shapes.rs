//! The saved form of obstacles.

use std::{collections::BTreeMap, fmt::Display};

use serde::{Deserialize, Serialize};

use crate::{
    formats::FormatError,
    model::{NavShape, NavTerrain, ObstacleId},
    nav_graph::NavGraph,
};

/// Everything within `rounding` of a point, a segment or a polygon.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
pub(super) struct SavedShape {
    points: Vec<[f32; 2]>,
    #[serde(default)]
    rounding: f32,
    terrain: NavTerrain,
    #[serde(default)]
    floor: i32,
}

/// The obstacles that `number_of` gives a number.
pub(super) fn saved_shapes<Number: Ord>(
    nav: &NavGraph,
    number_of: impl Fn(ObstacleId) -> Option<Number>,
) -> BTreeMap<Number, SavedShape> {
    let shapes = nav.obstacles().filter_map(|(id, shape, terrain, floor)| {
        let (number, (points, rounding)) = (number_of(id)?, shape.parts());
        let saved = SavedShape {
            points: points.iter().map(|point| point.to_array()).collect(),
            rounding,
            terrain,
            floor,
        };
        Some((number, saved))
    });
    shapes.collect()
}

pub(super) fn restore_shapes<Number: Copy + Display>(
    shapes: BTreeMap<Number, SavedShape>,
    id_of: impl Fn(Number) -> ObstacleId,
    nav: &mut NavGraph,
) -> Result<(), FormatError> {
    for (number, saved) in shapes {
        let points = saved.points.into_iter().map(Into::into).collect();
        let shape = NavShape::from_parts(points, saved.rounding);
        let placed = nav.place_obstacle(id_of(number), shape, saved.terrain, saved.floor);
        placed.map_err(|cause| FormatError::at(format_args!("shape {number}"), cause))?;
    }
    Ok(())
}
