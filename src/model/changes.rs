//! What differs between two snapshots of a map: where, and for whom.

use std::ops::{BitOr, BitOrAssign};

use bevy::prelude::*;

use super::{NavLink, NavPlane, NavTerrain, ProfileId, Profiles, Traveller, region::Region};

/// Some of a map's profiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProfileSet(u64);

impl ProfileSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// It is empty for an id that no map can have.
    #[inline]
    pub fn only(id: ProfileId) -> Self {
        Self(1u64.unbounded_shl(id.0.into()))
    }

    /// Those that may use `link`.
    pub fn using<End>(link: &NavLink<End>) -> Self {
        link.profiles.as_ref().map_or(Self::ALL, |ids| {
            (ids.iter()).fold(Self::NONE, |all, &id| all | Self::only(id))
        })
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for ProfileSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What one edit means to each profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Impact {
    /// Those to which something is more expensive, or closed.
    increased: ProfileSet,
    closed: ProfileSet,
    /// Those to which something is cheaper, or newly open.
    decreased: ProfileSet,
}

impl Impact {
    /// Anything may have happened to anyone.
    pub const ANY: Self = Self {
        increased: ProfileSet::ALL,
        closed: ProfileSet::ALL,
        decreased: ProfileSet::ALL,
    };

    /// Of one cost, where `None` is impassable.
    pub fn of<T: PartialOrd>(profiles: ProfileSet, old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (old, new) if old == new => Self::default(),
            (Some(_), None) => Self::closing(profiles),
            (Some(old), Some(new)) if new > old => Self {
                increased: profiles,
                ..default()
            },
            _ => Self::opening(profiles),
        }
    }

    pub fn closing(profiles: ProfileSet) -> Self {
        Self {
            increased: profiles,
            closed: profiles,
            ..default()
        }
    }

    pub fn opening(profiles: ProfileSet) -> Self {
        Self {
            decreased: profiles,
            ..default()
        }
    }

    pub fn closes_something(self) -> bool {
        self.closed != ProfileSet::NONE
    }

    /// Of one terrain's turning into another, from one set of profiles to another.
    pub fn of_terrain(profiles: [&Profiles; 2], terrains: [NavTerrain; 2]) -> Self {
        let impacts = profiles[1].iter().map(|(id, new)| {
            let old = profiles[0].get(id).and_then(|old| old.cost(terrains[0]));
            Self::of(ProfileSet::only(id), old, new.cost(terrains[1]))
        });
        impacts.fold(default(), BitOr::bitor)
    }

    /// Of replacing a map's profiles, on ground of any terrain.
    pub fn of_profiles(old: &Profiles, new: &Profiles) -> Self {
        let mut impact = Self::default();
        for (id, _) in old.iter().chain(new.iter()) {
            let only = ProfileSet::only(id);
            match [old.get(id), new.get(id)] {
                [Some(old), Some(new)] if old == new => {}
                [Some(old), Some(new)] => {
                    for terrain in (0..=u8::MAX).map(NavTerrain) {
                        impact |= Self::of(only, old.cost(terrain), new.cost(terrain));
                    }
                }
                [old, new] => {
                    impact |= Self::of(only, old.map(drop), new.map(drop));
                }
            }
        }
        impact
    }
}

impl BitOr for Impact {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            increased: self.increased | other.increased,
            closed: self.closed | other.closed,
            decreased: self.decreased | other.decreased,
        }
    }
}

impl BitOrAssign for Impact {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// All that decides whether a change concerns a traveller, but for where it goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub profiles: ProfileSet,
    pub radius: f32,
}

impl From<&Traveller> for Body {
    #[inline]
    fn from(traveller: &Traveller) -> Self {
        Self {
            profiles: ProfileSet::only(traveller.profile),
            radius: traveller.radius,
        }
    }
}

/// How much farther than a point a body can be from a change, and be affected. Each kind of map rounds
/// radii up in its own way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyMargin {
    pub per_radius: f32,
    pub extra: f32,
}

impl BodyMargin {
    #[inline]
    fn of(self, radius: f32) -> f32 {
        if radius > 0.0 {
            radius * self.per_radius + self.extra
        } else {
            0.0
        }
    }
}

/// Where one sort of change has happened, and to whom. It errs only by holding too much.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// Those that it concerns wherever they are.
    everywhere: ProfileSet,
    /// Those that it concerns in `region`.
    locally: ProfileSet,
    region: Option<Region>,
    plane: NavPlane,
    body_margin: BodyMargin,
}

impl Scope {
    #[inline]
    pub fn concerns(&self, profiles: ProfileSet) -> bool {
        profiles.intersects(self.everywhere | self.locally)
    }

    /// Whether it may concern a body on the line between two points.
    #[inline]
    pub fn touches_line(&self, body: Body, line: [Vec3; 2]) -> bool {
        self.touches(body, line, Region::touches_line)
    }

    /// Whether it may concern a body anywhere in the box with these opposite corners.
    #[inline]
    pub fn touches_box(&self, body: Body, corners: [Vec3; 2]) -> bool {
        self.touches(body, corners, Region::touches_box)
    }

    #[inline]
    fn touches(
        &self,
        body: Body,
        points: [Vec3; 2],
        test: impl Fn(&Region, [Vec2; 2], f32) -> bool,
    ) -> bool {
        let is_near = |region| {
            let points = points.map(|point| self.plane.to_map(point).0);
            test(region, points, self.body_margin.of(body.radius))
        };
        body.profiles.intersects(self.everywhere)
            || body.profiles.intersects(self.locally) && self.region.as_ref().is_some_and(is_near)
    }

    fn union(&self, other: &Self) -> Self {
        Self {
            everywhere: self.everywhere | other.everywhere,
            locally: self.locally | other.locally,
            region: match (&self.region, &other.region) {
                (Some(one), Some(other)) => Some(one.union(other)),
                (one, other) => one.as_ref().or(other.as_ref()).cloned(),
            },
            ..*other
        }
    }
}

/// What differs between two snapshots of a map whose places mean the same.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    /// What has become more expensive, or closed.
    pub increases: Scope,
    pub closures: Scope,
    /// What has become cheaper, or opened.
    pub decreases: Scope,
    /// The longest edge that a traveller can be committed to, on a network.
    pub longest_edge: f32,
}

impl Changes {
    /// These changes, and those that came next.
    pub fn followed_by(&self, later: &Self) -> Self {
        Self {
            increases: self.increases.union(&later.increases),
            closures: self.closures.union(&later.closures),
            decreases: self.decreases.union(&later.decreases),
            longest_edge: self.longest_edge.max(later.longest_edge),
        }
    }
}

/// Where a kind of map lists what differs between two of its snapshots.
pub(crate) struct ChangeLog {
    everywhere: Impact,
    local: Vec<(Impact, Rect)>,
    plane: NavPlane,
    body_margin: BodyMargin,
}

impl ChangeLog {
    pub fn new(plane: NavPlane, body_margin: BodyMargin) -> Self {
        Self {
            everywhere: default(),
            local: Vec::new(),
            plane,
            body_margin,
        }
    }

    /// `area` is on the map as it is drawn. A path of a point that stays out of it is not affected.
    pub fn add(&mut self, impact: Impact, area: Rect) {
        self.local.push((impact, area));
    }

    pub fn add_everywhere(&mut self, impact: Impact) {
        self.everywhere |= impact;
    }

    pub fn finish(self) -> Changes {
        let scope = |whom: fn(&Impact) -> ProfileSet| {
            let (mut locally, mut areas) = (ProfileSet::NONE, Vec::new());
            for (impact, area) in &self.local {
                locally = locally | whom(impact);
                areas.extend((whom(impact) != ProfileSet::NONE).then_some(area));
            }
            Scope {
                everywhere: whom(&self.everywhere),
                locally,
                region: Region::covering(&areas),
                plane: self.plane,
                body_margin: self.body_margin,
            }
        };
        Changes {
            increases: scope(|impact| impact.increased),
            closures: scope(|impact| impact.closed),
            decreases: scope(|impact| impact.decreased),
            longest_edge: 0.0,
        }
    }
}
