//! Meshes that are baked from 3D geometry.

mod direct;
mod goals;
mod in_game;
mod public_data;
mod random_games;
mod storeys;
mod surfaces;
mod towns;

use bevy::{math::Affine3A, prelude::*};
use bevy_navgraph::prelude::*;

use crate::agents::behaviour::movers::{Feature, MOVERS, Mover};

/// The default width of a voxel.
const VOXEL: f32 = 0.2;

/// Triangles, as a game would export them.
#[derive(Clone, Default)]
struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Model {
    fn with_mesh(mut self, mesh: impl Into<Mesh>, transform: Affine3A) -> Self {
        let (mesh, first) = (mesh.into(), self.vertices.len());
        let positions = mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap();
        self.vertices.extend(
            positions
                .iter()
                .map(|&at| transform.transform_point3(at.into())),
        );
        let indices = Vec::from_iter(mesh.indices().unwrap().iter().map(|at| (first + at) as u32));
        self.triangles.extend(indices.as_chunks().0);
        self
    }

    fn with_box(self, min: Vec3, max: Vec3) -> Self {
        self.with_mesh(
            Cuboid::from_corners(min, max),
            Affine3A::from_translation(min.midpoint(max)),
        )
    }

    /// A sheet with one side.
    fn with_quad(mut self, corners: [Vec3; 4]) -> Self {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles
            .extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| first + at)));
        self
    }

    fn with_floor(self, min: Vec2, max: Vec2, height: f32) -> Self {
        self.with_quad(
            [min, min.with_y(max.y), max, max.with_y(min.y)].map(|at| vec3(at.x, height, at.y)),
        )
    }

    /// A square from the origin, with a vertex at every unit.
    fn hills(side: u32, height: impl Fn(Vec2) -> f32) -> Self {
        let points =
            (0..(side + 1).pow(2)).map(|at| uvec2(at % (side + 1), at / (side + 1)).as_vec2());
        let firsts = (0..side * side).map(|at| at + at / side);
        Self {
            vertices: points.map(|at| vec3(at.x, height(at), at.y)).collect(),
            triangles: firsts
                .flat_map(|at| {
                    [
                        [at, at + side + 1, at + 1],
                        [at + 1, at + side + 1, at + side + 2],
                    ]
                })
                .collect(),
        }
    }

    fn try_bake(&self, settings: BakeSettings) -> Result<NavMesh, BakeError> {
        NavMesh::bake(&self.vertices, &self.triangles, &settings)
    }

    fn bake(&self) -> NavGraph {
        self.try_bake(default()).unwrap().into()
    }
}

/// 40 by 30, so that it has seams.
fn ground() -> Model {
    Model::default().with_floor(Vec2::ZERO, vec2(40.0, 30.0), 0.0)
}

/// Stairs rise along X from 5, between Z = 10 and 13, to a deck at 3 that runs on to X = 30 over the ground.
fn bridge() -> Model {
    let step = |model: Model, step: u8| {
        let step = f32::from(step);
        model.with_box(
            vec3(5.0 + step * 0.4, 0.0, 10.0),
            vec3(11.0, 0.2 + step * 0.2, 13.0),
        )
    };
    (0..15)
        .fold(ground(), step)
        .with_box(vec3(11.0, 2.8, 10.0), vec3(30.0, 3.0, 13.0))
}

fn hill(at: Vec2) -> f32 {
    ops::sin(at.x * 0.21) * ops::cos(at.y * 0.17) * 2.5
}

fn path(nav: &NavGraph, radius: f32, from: Vec3, to: Vec3) -> Result<NavPath, PathError> {
    nav.navigator(&Traveller::default().with_radius(radius))
        .find_path(from, to, &default())
}

/// A mesh has no cells to step between.
fn movers() -> Vec<Mover> {
    Vec::from_iter(
        MOVERS
            .into_iter()
            .filter(|mover| !mover.has(Feature::Stepping)),
    )
}
