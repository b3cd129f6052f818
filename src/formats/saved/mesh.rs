//! The saved form of a navigation mesh.

use std::collections::BTreeMap;

use bevy::{math::DVec3, prelude::*};
use serde::{Deserialize, Serialize};

use super::links::{SavedLink, restore_links};
use crate::{
    formats::FormatError,
    mesh::{HeightLimits, MeshError, NavMesh, Slopes, oriented},
    model::{NavPlane, NavTerrain},
    nav_graph::NavGraph,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mesh", deny_unknown_fields)]
pub(super) struct SavedMesh {
    #[serde(default)]
    plane: NavPlane,
    spacing: f32,
    /// Ground that meets within this height is joined.
    #[serde(default = "max_step")]
    max_step: f64,
    /// Storeys are at least this far apart. It is five steps if it is left out.
    #[serde(default)]
    headroom: Option<f64>,
    /// Convex. Each vertex is as the map is drawn, and then its height.
    polygons: Vec<Vec<[f64; 3]>>,
    /// By polygon, for those that are not open ground.
    #[serde(default)]
    terrains: BTreeMap<usize, NavTerrain>,
    /// By polygon, for those that are not level: triangles that give the heights within it.
    #[serde(default)]
    slopes: BTreeMap<usize, Vec<[[f64; 3]; 3]>>,
    #[serde(default)]
    links: Vec<SavedLink<Vec3>>,
    #[serde(default)]
    next_link_id: u32,
}

fn max_step() -> f64 {
    HeightLimits::PERSON.max_step
}

fn converted<A, B: From<A>>(slopes: BTreeMap<usize, Vec<[A; 3]>>) -> BTreeMap<usize, Vec<[B; 3]>> {
    let convert = |own: Vec<[A; 3]>| {
        own.into_iter()
            .map(|corners| corners.map(B::from))
            .collect()
    };
    slopes
        .into_iter()
        .map(|(polygon, own)| (polygon, convert(own)))
        .collect()
}

impl SavedMesh {
    pub fn of(mesh: &NavMesh) -> Self {
        let (terrains, outlines): (Vec<_>, Vec<_>) = mesh.outlines().unzip();
        let polygons = outlines
            .iter()
            .map(|vertices| vertices.iter().map(DVec3::to_array).collect());
        let links = mesh
            .links()
            .map(|(id, link)| SavedLink::of(id, link.clone()));
        Self {
            slopes: converted(mesh.slopes()),
            plane: mesh.plane(),
            spacing: mesh.spacing(),
            max_step: mesh.max_step(),
            headroom: Some(mesh.headroom()),
            polygons: polygons.collect(),
            terrains: terrains
                .into_iter()
                .enumerate()
                .filter(|it| it.1 != NavTerrain::OPEN)
                .collect(),
            links: links.collect(),
            next_link_id: mesh.next_link_id().0,
        }
    }

    pub fn restore(self) -> Result<NavGraph, FormatError> {
        let mut limits = HeightLimits::from_step(self.max_step);
        limits.headroom = self.headroom.unwrap_or(limits.headroom);
        for (name, height) in [("max_step", limits.max_step), ("headroom", limits.headroom)] {
            if !(height > 0.0 && height.is_finite()) {
                return Err(FormatError::at(
                    name,
                    format_args!("it is {height}, but must be above 0"),
                ));
            }
        }
        let slopes: Slopes = converted(self.slopes);
        let is_bad = |corner: &DVec3| {
            !corner
                .abs()
                .cmple(DVec3::splat(NavMesh::MAX_COORDINATE.into()))
                .all()
        };
        if let Some((polygon, _)) = slopes
            .iter()
            .find(|(_, own)| own.as_flattened().iter().any(is_bad))
        {
            return Err(FormatError::at(
                format_args!("the slopes of polygon {polygon}"),
                "each coordinate must be within ±1e9",
            ));
        }
        let outlines = self
            .polygons
            .into_iter()
            .enumerate()
            .map(|(polygon, vertices)| {
                let vertices = oriented(vertices.into_iter().map(DVec3::from).collect());
                let terrain = self
                    .terrains
                    .get(&polygon)
                    .copied()
                    .unwrap_or(NavTerrain::OPEN);
                Ok((terrain, vertices.ok_or(MeshError::NotConvex { polygon })?))
            });
        let mesh = outlines
            .collect::<Result<Vec<_>, _>>()
            .and_then(|outlines| NavMesh::from_sloped_outlines(&outlines, &slopes, limits));
        let mesh = mesh.and_then(|mesh| mesh.with_plane(self.plane).with_spacing(self.spacing));
        let mut mesh = mesh.map_err(FormatError::unusable)?;
        let next_id = restore_links(self.links, self.next_link_id, |number, id, link| {
            mesh.set_next_link_id(id);
            let added = mesh.add_link(link).map(drop);
            added.map_err(|cause| FormatError::at(format_args!("link {number}"), cause))
        })?;
        mesh.set_next_link_id(next_id);
        Ok(mesh.into())
    }
}
