//! Making a mesh from a game's geometry, and refusing what is wrong with that.

use bevy::{
    math::{DVec2, DVec3},
    prelude::*,
};

use super::{
    MeshError, NavMesh,
    base::{Base, Face, Piece},
    frame::{Frame, HeightLimits},
    geometry::{Bounds, is_convex, signed_area},
    overlay::{Contour, difference, enclosed},
};
use crate::model::{NavPlane, NavTerrain};

pub(super) const TOO_MANY_STOREYS: MeshError = MeshError::TooMany {
    things: "storeys above each other",
    limit: 256,
};

impl NavMesh {
    /// The most vertices that a mesh is made from, counting each once for every polygon that it is in:
    /// 4,194,304.
    pub const MAX_VERTICES: usize = 1 << 22;

    /// No coordinate of a mesh is farther from zero than this: 10⁹.
    pub const MAX_COORDINATE: f32 = 1e9;

    /// Open ground, for obstacles to carve.
    pub fn from_rect(rect: Rect) -> Result<Self, MeshError> {
        let Rect { min, max } = rect;
        Self::from_outline(&[min, min.with_x(max.x), max, max.with_x(min.x)], &[])
    }

    /// The ground inside `outline` and outside all of `holes`.
    ///
    /// Each may be concave, and run either way. Holes may overlap each other and the outline. One that
    /// crosses itself encloses what the even-odd rule says.
    pub fn from_outline(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self, MeshError> {
        let polygons = || std::iter::once(outline).chain(holes.iter().map(Vec::as_slice));
        let count = count_vertices(polygons().map(<[Vec2]>::len))?;
        let checked = polygons().enumerate().map(|(number, vertices)| {
            checked_polygon(number, vertices.iter().map(|&vertex| Ok(vertex)))
        });
        let polygons = checked.collect::<Result<Vec<_>, _>>()?;
        let frame = frame_of(polygons[0].iter().copied(), count)?;
        let mut filled = polygons
            .iter()
            .map(|polygon| enclosed(frame.contour(polygon)));
        let outline = filled.next().unwrap_or_default();
        Self::flat(frame, &outline, &Vec::from_iter(filled.flatten()))
    }

    /// The ground that convex polygons cover. Each lists the numbers of its vertices, either way round.
    ///
    /// Polygons are joined wherever they share some of an edge, or overlap. Two that touch only at a
    /// point are not. One with no area is passed over.
    pub fn from_polygons(
        vertices: &[Vec2],
        polygons: &[impl AsRef<[u32]>],
    ) -> Result<Self, MeshError> {
        let count = count_vertices(polygons.iter().map(|polygon| polygon.as_ref().len()))?;
        let mut outlines = Vec::with_capacity(polygons.len());
        for (polygon, numbers) in polygons.iter().enumerate() {
            let named = numbers.as_ref().iter();
            let mut outline =
                checked_polygon(polygon, named.map(|&at| vertex(vertices, polygon, at)))?;
            let rounding = Bounds::of(outline.iter().map(|vertex| vertex.abs())).max * 1e-6;
            if !is_convex(&outline, rounding.max_element()) {
                return Err(MeshError::NotConvex { polygon });
            }
            if signed_area(&outline) < 0.0 {
                outline.reverse();
            }
            outlines.push(outline);
        }
        let frame = frame_of(
            outlines.iter().flatten().copied(),
            count.min(vertices.len()),
        )?;
        let contours: Vec<_> = outlines
            .iter()
            .map(|outline| frame.contour(outline))
            .collect();
        Self::flat(frame, &contours, &[])
    }

    /// The ground that an artist has modelled, with Y up. It lies in the XZ plane, and may have storeys
    /// above each other.
    ///
    /// Triangles are joined wherever they meet, as seen from above, within 0.4 of height. Upright ones
    /// are passed over.
    pub fn from_surface(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, MeshError> {
        let count = count_vertices(triangles.iter().map(|_| 3))?;
        let mut pieces = Vec::with_capacity(triangles.len());
        for (polygon, numbers) in triangles.iter().enumerate() {
            let mut corners = [DVec3::ZERO; 3];
            for (corner, &at) in corners.iter_mut().zip(numbers) {
                let (position, height) = NavPlane::XZ.to_map(vertex(vertices, polygon, at)?);
                if !is_in_range(position) || !is_in_range(Vec2::splat(height)) {
                    return Err(MeshError::Position { polygon, position });
                }
                *corner = position.extend(height).as_dvec3();
            }
            pieces.extend(Face::new(corners).map(|face| Piece::of_face(face, NavTerrain::OPEN)));
        }
        Ok(
            Self::of_pieces(&pieces, count.min(vertices.len()), HeightLimits::PERSON)?
                .with_plane(NavPlane::XZ),
        )
    }

    pub(super) fn of_pieces(
        pieces: &[Piece],
        vertices: usize,
        limits: HeightLimits,
    ) -> Result<Self, MeshError> {
        let frame = frame_of(
            pieces.iter().flat_map(|piece| piece.bounds().corners()),
            vertices,
        )?
        .with_limits(limits);
        Self::new(Base::of_pieces(frame, pieces).ok_or(TOO_MANY_STOREYS)?)
    }

    fn flat(frame: Frame, ground: &[Contour], holes: &[Contour]) -> Result<Self, MeshError> {
        Self::new(Base::of_floors(
            frame,
            vec![(0.0, vec![(NavTerrain::OPEN, difference(ground, holes))])],
        ))
    }
}

pub(super) fn count_vertices(counts: impl Iterator<Item = usize>) -> Result<usize, MeshError> {
    let too_many = MeshError::TooMany {
        things: "vertices",
        limit: NavMesh::MAX_VERTICES,
    };
    let count = counts.fold(0, usize::saturating_add);
    (count <= NavMesh::MAX_VERTICES)
        .then_some(count)
        .ok_or(too_many)
}

fn vertex<T: Copy>(vertices: &[T], polygon: usize, vertex: u32) -> Result<T, MeshError> {
    let unknown = MeshError::UnknownVertex {
        polygon,
        vertex,
        vertices: vertices.len(),
    };
    vertices.get(vertex as usize).copied().ok_or(unknown)
}

pub(super) fn is_in_range(position: Vec2) -> bool {
    position
        .abs()
        .cmple(Vec2::splat(NavMesh::MAX_COORDINATE))
        .all()
}

fn checked_polygon(
    polygon: usize,
    vertices: impl ExactSizeIterator<Item = Result<Vec2, MeshError>>,
) -> Result<Vec<DVec2>, MeshError> {
    if vertices.len() < 3 {
        let vertices = vertices.len();
        return Err(MeshError::TooFewVertices { polygon, vertices });
    }
    let checked = vertices.map(|vertex| match vertex? {
        position if is_in_range(position) => Ok(position.as_dvec2()),
        position => Err(MeshError::Position { polygon, position }),
    });
    checked.collect()
}

pub(super) fn frame_of(
    points: impl Iterator<Item = DVec2>,
    vertices: usize,
) -> Result<Frame, MeshError> {
    let bounds = Bounds::of(points);
    let has_area = bounds.min.cmplt(bounds.max).all();
    has_area
        .then(|| Frame::new(bounds, vertices))
        .ok_or(MeshError::NoArea)
}
