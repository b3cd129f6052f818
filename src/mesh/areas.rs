//! A mesh's ground with its terrains and heights, in full precision: for other maps to make, and to save.

use std::collections::BTreeMap;

use bevy::{
    math::{DVec3, Vec3Swizzles},
    prelude::*,
};

use super::{
    HeightLimits, MeshError, NavMesh,
    base::{Base, Face, Piece},
    build::{TOO_MANY_STOREYS, count_vertices, frame_of, is_in_range},
    overlay::{Contour, difference},
    tiling::{PolygonId, Spot},
};
use crate::model::NavTerrain;

/// An outline with its terrain on the left. Each vertex is as the map is drawn, and then its height.
pub(crate) type Outline = (NavTerrain, Vec<DVec3>);

/// By outline, triangles that give the heights within it, where those of its vertices do not. Each corner is as
/// the map is drawn, and then its height.
pub(crate) type Slopes = BTreeMap<usize, Vec<[DVec3; 3]>>;

/// `None` if the outline has no area.
fn piece_of((terrain, vertices): &Outline, slopes: Option<&Vec<[DVec3; 3]>>) -> Option<Piece> {
    let mut faces: Vec<_> = slopes
        .into_iter()
        .flatten()
        .filter_map(|&corners| Face::new(corners))
        .collect();
    if faces.is_empty() {
        faces.extend(
            vertices[1..]
                .array_windows()
                .filter_map(|&[b, c]| Face::new([vertices[0], b, c])),
        );
    }
    let outline = vertices.iter().map(|vertex| vertex.xy()).collect();
    (!faces.is_empty()).then_some(Piece {
        terrain: *terrain,
        outline,
        faces,
    })
}

impl NavMesh {
    /// An outline that is not level must be convex, and if there is one, so must all be. Ground is joined where it
    /// meets within the highest step.
    pub(crate) fn from_outlines(
        outlines: &[Outline],
        limits: HeightLimits,
    ) -> Result<Self, MeshError> {
        Self::from_sloped_outlines(outlines, &default(), limits)
    }

    /// As [`Self::from_outlines`].
    pub(crate) fn from_sloped_outlines(
        outlines: &[Outline],
        slopes: &Slopes,
        limits: HeightLimits,
    ) -> Result<Self, MeshError> {
        let count = count_vertices(outlines.iter().map(|outline| outline.1.len()))?;
        for (polygon, (_, vertices)) in outlines.iter().enumerate() {
            if vertices.len() < 3 {
                return Err(MeshError::TooFewVertices {
                    polygon,
                    vertices: vertices.len(),
                });
            }
            let is_bad = |it: &&DVec3| {
                !is_in_range(it.xy().as_vec2()) || !is_in_range(Vec2::splat(it.z as f32))
            };
            if let Some(vertex) = vertices.iter().find(is_bad) {
                return Err(MeshError::Position {
                    polygon,
                    position: vertex.xy().as_vec2(),
                });
            }
        }
        let ground = || {
            outlines
                .iter()
                .filter(|outline| outline.0 != NavTerrain::BLOCKED)
        };
        let mut heights: Vec<_> = ground()
            .flat_map(|outline| outline.1.iter().map(|vertex| vertex.z))
            .collect();
        heights.sort_by(f64::total_cmp);
        heights.dedup();
        let is_level =
            ground().all(|(_, vertices)| vertices.iter().all(|vertex| vertex.z == vertices[0].z));
        if !is_level
            || !slopes.is_empty()
            || heights
                .array_windows()
                .any(|[lower, upper]| upper - lower <= limits.max_step)
        {
            let open = outlines
                .iter()
                .enumerate()
                .filter(|(_, outline)| outline.0 != NavTerrain::BLOCKED);
            let pieces =
                open.filter_map(|(number, outline)| piece_of(outline, slopes.get(&number)));
            return Self::of_pieces(&Vec::from_iter(pieces), count, limits);
        }
        if heights.len() > usize::from(u8::MAX) + 1 {
            return Err(TOO_MANY_STOREYS);
        }
        let frame = frame_of(
            ground().flat_map(|outline| outline.1.iter().map(|vertex| vertex.xy())),
            count,
        )?
        .with_limits(limits);
        let mut floors = vec![BTreeMap::<u8, Vec<Contour>>::new(); heights.len()];
        for (terrain, vertices) in ground() {
            let floor = heights.partition_point(|&height| height < vertices[0].z);
            let contour = frame.contour(&Vec::from_iter(vertices.iter().map(|vertex| vertex.xy())));
            floors[floor].entry(terrain.0).or_default().push(contour);
        }
        let region = |(terrain, contours): (u8, Vec<Contour>)| {
            (NavTerrain(terrain), difference(&contours, &[]))
        };
        let floors = floors
            .into_iter()
            .map(|floor| floor.into_iter().map(region).collect());
        Self::new(Base::of_floors(
            frame,
            heights.into_iter().zip(floors).collect(),
        ))
    }

    /// Its convex polygons, which [`Self::from_outlines`] takes.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline> {
        let tiling = &self.base.tiling;
        tiling.polygons().map(move |polygon| {
            let vertex = |at| self.base.height(tiling, Spot { polygon, at });
            let vertices = tiling
                .edges(polygon)
                .iter()
                .map(|edge| edge.start.extend(vertex(edge.start)));
            (tiling.polygon(polygon).terrain, vertices.collect())
        })
    }

    /// For [`Self::outlines`].
    pub(crate) fn slopes(&self) -> Slopes {
        let tiling = &self.base.tiling;
        let of_polygon = |(index, polygon): (usize, PolygonId)| {
            let outline = tiling.outline(polygon);
            let layer = &self.base.layers[polygon.tile as usize]
                [usize::from(tiling.polygon(polygon).layer)];
            let own = layer.slopes_within(&outline);
            let is_level = own.as_flattened().array_windows().all(|[a, b]| a.z == b.z);
            (!is_level).then_some((index, own))
        };
        tiling
            .polygons()
            .enumerate()
            .filter_map(of_polygon)
            .collect()
    }

    #[inline]
    pub(crate) fn max_step(&self) -> f64 {
        self.base.frame().max_step
    }

    #[inline]
    pub(crate) fn headroom(&self) -> f64 {
        self.base.frame().headroom
    }

    fn height_limits(&self) -> HeightLimits {
        HeightLimits {
            max_step: self.max_step(),
            headroom: self.headroom(),
        }
    }

    /// As [`Self::with_spacing`], or as near to that as the mesh allows.
    pub(crate) fn with_nearest_spacing(self, spacing: f32) -> Result<Self, MeshError> {
        let least = super::sites::Sites::least_size(&self.base) as f32;
        self.with_spacing(spacing.max(least))
    }

    /// Its ground and links somewhere else. Its obstacles stay where they are.
    pub(crate) fn moved_by(&self, offset: Vec3) -> Result<Self, MeshError> {
        let (flat, rise) = self.plane().to_map(offset);
        let mut outlines: Vec<_> = self.outlines().collect();
        let mut slopes = self.slopes();
        let vertices = outlines.iter_mut().flat_map(|outline| &mut outline.1);
        for vertex in vertices.chain(slopes.values_mut().flatten().flatten()) {
            *vertex += flat.extend(rise).as_dvec3();
        }
        let ground = Self::from_sloped_outlines(&outlines, &slopes, self.height_limits())?
            .with_nearest_spacing(self.spacing())?;
        let mut mesh = self.clone();
        mesh.base = ground.base;
        mesh.sites = ground.sites;
        mesh.revision = ground.revision;
        for link in std::sync::Arc::make_mut(&mut mesh.links).iter_mut() {
            link.from += offset;
            link.to += offset;
        }
        Ok(mesh)
    }
}

/// Turns a convex outline anticlockwise, as [`NavMesh::from_outlines`] needs it. `None` if it is not convex.
pub(crate) fn oriented(mut vertices: Vec<DVec3>) -> Option<Vec<DVec3>> {
    let flat: Vec<_> = vertices.iter().map(|vertex| vertex.xy()).collect();
    if super::geometry::signed_area(&flat) < 0.0 {
        vertices.reverse();
    }
    let rounding = flat.iter().fold(0.0, |most: f64, vertex| {
        most.max(vertex.abs().max_element())
    }) * 1e-6;
    (flat.len() < 3 || !rounding.is_finite() || super::geometry::is_convex(&flat, rounding))
        .then_some(vertices)
}
