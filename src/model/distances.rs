//! How near points, segments and polygons come to each other.

use bevy::math::DVec2;

/// The sides of the polygon with these vertices.
pub(crate) fn edges(
    vertices: impl Iterator<Item = DVec2> + Clone,
) -> impl Iterator<Item = [DVec2; 2]> + Clone {
    let next = vertices.clone().cycle().skip(1);
    vertices.zip(next).map(|(from, to)| [from, to])
}

pub(crate) fn nearest_on_segment([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let along = to - from;
    let fraction = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    from + along * fraction.clamp(0.0, 1.0)
}

/// The even-odd rule.
pub(super) fn encloses(sides: impl Iterator<Item = [DVec2; 2]>, point: DVec2) -> bool {
    let crosses_ray = |[a, b]: &[DVec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
    };
    sides.filter(crosses_ray).count() % 2 == 1
}

/// How near a segment comes to a filled polygon.
pub(crate) fn distance_to_polygon(
    sides: impl Iterator<Item = [DVec2; 2]> + Clone,
    segment: [DVec2; 2],
) -> f64 {
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    let gap = |segment, point: DVec2| nearest_on_segment(segment, point).distance_squared(point);
    if encloses(sides.clone(), segment[0]) {
        return 0.0;
    }
    let mut least = f64::INFINITY;
    for side in sides {
        if straddles(side, segment) && straddles(segment, side) {
            return 0.0;
        }
        // The side's other end is the next side's first.
        least = least
            .min(gap(side, segment[0]))
            .min(gap(side, segment[1]))
            .min(gap(segment, side[0]));
    }
    least.sqrt()
}
