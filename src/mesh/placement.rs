//! Which storey a point that the game gives is on.
//!
//! The ground that is nearest it in height need not be its own. A point inside a chest or a wall has none of its
//! own, but may have the chest's lid and the floor upstairs over it, and the floor downstairs under it.

use bevy::prelude::*;

use super::{NavMesh, tiling::Spot};

// These three are shares of the headroom.

/// A point that is no deeper than this under some ground is on that, and not in the room below.
const MAX_DEPTH: f64 = 0.25;
/// A point that is no higher than this over some ground is on that.
const MAX_ELEVATION: f64 = 0.95;
/// A point is taken to be in a wall up to this high over its foot.
const WALL_HEIGHT: f64 = 1.5;

/// How far from its middle a solid's sides are looked for, in spacings.
const MAX_REACH: f64 = 16.0;

/// Where a point is taken to be.
pub(super) enum Placement {
    On(Spot),
    /// In something solid. The point is at the height of the ground round that.
    Inside(Vec3),
}

impl NavMesh {
    /// `None` if there is no ground by the point.
    #[inline]
    pub(super) fn placement(&self, point: Vec3) -> Option<Placement> {
        let (nearest, step) = (self.ground_under(point), self.max_step());
        let plain = -MAX_ELEVATION * self.headroom()..=step / 2.0;
        let is_plain = |spot: Spot| plain.contains(&self.rise_to(spot, point));
        match self.base.is_flat || nearest.is_some_and(is_plain) {
            true => nearest.map(Placement::On),
            false => (self.by_lower_ground(point, nearest)).or(nearest.map(Placement::On)),
        }
    }

    #[inline]
    fn rise_to(&self, ground: Spot, point: Vec3) -> f64 {
        self.base.height(&self.base.tiling, ground) - self.height_of(point)
    }

    /// The placement of a point that belongs to some ground beside or below it, and not to `nearest`.
    #[cold]
    fn by_lower_ground(&self, point: Vec3, nearest: Option<Spot>) -> Option<Placement> {
        let (tiling, at, step) = (&self.base.tiling, self.drawn(point), self.max_step());
        let depth = nearest.map_or(0.0, |spot| self.rise_to(spot, point).max(0.0));
        let reach = (self.sites.size * 3.0 + depth * 3.0).min(self.sites.size * MAX_REACH);
        let with_gap = |spot: Spot| {
            let drop = -self.rise_to(spot, point);
            (drop >= -step / 2.0).then(|| (spot.at.distance(at) + drop.max(0.0) * 2.0, drop, spot))
        };
        let lower = Vec::from_iter(tiling.near(at, reach).into_iter().filter_map(with_gap));
        let &(least, drop, foot) = lower.iter().min_by_key(|it| it.0.to_bits())?;
        if foot.at.distance(at) <= self.snap_distance() {
            return (depth > MAX_DEPTH * self.headroom()).then_some(Placement::On(foot));
        }
        // A solid's middle is as far over its foot as under its top. A point that is only just under some ground
        // may be on a floor that a modelled mesh floats over.
        let is_shallow = (step / 2.0..=MAX_DEPTH * self.headroom()).contains(&depth);
        let max_drop = (depth * 1.25).max(if is_shallow {
            0.0
        } else {
            WALL_HEIGHT * self.headroom()
        });
        let is_by_wall = (tiling.sides(foot.polygon))
            .any(|(edge, line)| edge.is_wall() && tiling.is_on(line, foot.at));
        // Games often give a point on a hill no height, and then the ground over it leads down to the rest.
        let is_under_slope = || {
            let mut near = lower.iter().filter(|it| it.0 <= least * 2.0);
            nearest.is_some_and(|above| near.any(|it| tiling.sees(above, it.2)))
        };
        let height = (self.height_of(point) - drop) as f32;
        (drop <= max_drop && is_by_wall && !is_under_slope())
            .then(|| Placement::Inside(self.plane().to_world(at.as_vec2(), height)))
    }

    /// Whether a point that has been placed is [`Placement::Inside`] something that has ground over or under it.
    #[inline]
    pub(super) fn is_between_storeys(&self, point: Vec3) -> bool {
        let is_off = |ground| self.rise_to(ground, point).abs() > self.max_step();
        !self.base.is_flat
            && (self.ground_within(point, self.base.frame().slack * 2.0)).is_some_and(is_off)
    }

    /// Whether two points are within a step of one height.
    pub(super) fn is_level_with(&self, one: Vec3, other: Vec3) -> bool {
        self.base.is_flat || (self.height_of(one) - self.height_of(other)).abs() <= self.max_step()
    }

    /// How far it is from a point that is [`Placement::Inside`] something to the ground round that.
    pub(super) fn distance_to_foot(&self, point: Vec3) -> f64 {
        let at = self.drawn(point);
        let is_level = |spot: &Spot| self.rise_to(*spot, point).abs() <= self.max_step();
        let within = |spacings: f64| {
            let near = self.base.tiling.near(at, self.sites.size * spacings);
            near.into_iter().find(is_level)
        };
        let foot = within(2.0).or_else(|| within(MAX_REACH));
        foot.map_or(0.0, |spot| spot.at.distance(at))
    }

    /// Whether either point has a storey over or under it that is more nearly at the height of the other.
    pub(super) fn are_stacked(&self, one: Vec3, other: Vec3) -> bool {
        let rise = (self.height_of(one) - self.height_of(other)).abs();
        let has_storey_for = |own: Vec3, far: Vec3| {
            let is_nearer = |spot| {
                let from_own = self.rise_to(spot, own).abs();
                from_own > MAX_ELEVATION * self.headroom() && self.rise_to(spot, far).abs() < rise
            };
            self.base.tiling.under(self.drawn(own)).any(is_nearer)
        };
        rise > self.max_step() && (has_storey_for(one, other) || has_storey_for(other, one))
    }
}
