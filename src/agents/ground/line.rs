//! The terrain along a straight move.

use std::{iter, ops::Range};

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::GroundState;
use crate::{
    model::{Border, Ground, NavProfile, NavTerrain, ObstacleId},
    nav_graph::NavGraph,
};

/// A terrain that a line is on for less than this share of a cell does not count. A diagonal step
/// touches the corners of two cells that it does not enter.
const SLIVER: f32 = 0.01;

pub(super) struct GroundLine {
    pub start: Vec3,
    pub direction: Vec3,
    pub length: f32,
    /// The least distance that is more than a sliver, or than rounding.
    pub tolerance: f32,
    first_terrain: NavTerrain,
    /// Nearest first.
    pub borders: SmallVec<[Border; 2]>,
}

impl GroundLine {
    /// A line on which nothing has been found yet, unless its ends are one point.
    fn new(nav: &NavGraph, [from, to]: [Vec3; 2], first_terrain: NavTerrain) -> Option<Self> {
        let rounding = from.abs().max(to.abs()).max_element() * f32::EPSILON * 4.0;
        Some(Self {
            start: from,
            direction: (to - from).try_normalize()?,
            length: from.distance(to),
            tolerance: rounding.max(nav.resolution().unwrap_or(0.0) * SLIVER),
            first_terrain,
            borders: SmallVec::new(),
        })
    }

    /// The first `reach` of a line that starts where the agent is. An agent that is well inside another
    /// terrain than it knew has been put there, and `ground` takes that in.
    pub fn trace(
        nav: &NavGraph,
        ignored: &[ObstacleId],
        ground: &mut GroundState,
        ends: [Vec3; 2],
        reach: f32,
    ) -> Option<Self> {
        let mut line = Self::new(nav, ends, ground.terrain)?;
        line.length = line.length.min(reach);
        let underfoot = nav.terrain_at(line.start, ignored);
        let mut found = SmallVec::<[Border; 4]>::new();
        if underfoot != ground.terrain {
            match line.border_at_start(nav, ignored, underfoot) {
                Some(border) => found.push(border),
                None => ground.terrain = underfoot,
            }
        }
        // It looks a little farther, to tell whether what it ends on is a sliver.
        let end = line.point_at(line.length + line.tolerance);
        nav.borders([line.start, end], ignored, |border| found.push(border));

        line.first_terrain = ground.terrain;
        let mut terrain = ground.terrain;
        for (index, &border) in found.iter().enumerate() {
            let next = found[index + 1..].iter().find(|next| !next.is_edge);
            let is_sliver =
                next.is_some_and(|next| next.distance - border.distance < line.tolerance);
            let counts = border.distance < line.length
                && ground.profile.cost(border.terrain).is_some()
                && (border.is_edge || !is_sliver && border.terrain != terrain);
            if counts {
                line.borders.push(border);
            }
            if counts && !border.is_edge {
                terrain = border.terrain;
            }
        }
        Some(line)
    }

    /// The border of `terrain`, if the line starts only just inside that.
    fn border_at_start(
        &self,
        nav: &NavGraph,
        ignored: &[ObstacleId],
        terrain: NavTerrain,
    ) -> Option<Border> {
        let mut entry = None;
        for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let beside = self.start + nav.plane().to_world(side * self.tolerance, 0.0);
            nav.borders([beside, self.start], ignored, |border| {
                if border.terrain == terrain && !border.is_edge {
                    entry = Some(Border {
                        distance: 0.0,
                        ..border
                    });
                }
            });
        }
        entry
    }

    /// A link passes over the ground, so only its far end can be a border. `None` if that is not.
    pub fn across_link(nav: &NavGraph, ignored: &[ObstacleId], ends: [Vec3; 2]) -> Option<Self> {
        let [here, there] = ends.map(|end| nav.terrain_at(end, ignored));
        let line = Self::new(nav, ends, here)?;
        (here != there).then(|| Self {
            borders: smallvec![Border {
                distance: line.length,
                terrain: there,
                is_edge: false,
                sides: ends,
                size: nav.resolution().unwrap_or(line.length),
            }],
            ..line
        })
    }

    pub fn point_at(&self, distance: f32) -> Vec3 {
        self.start + self.direction * distance
    }

    /// Each part of the line that is on one terrain, with the pace there.
    pub fn stretches(&self, profile: &NavProfile) -> impl Iterator<Item = (Range<f32>, f32)> {
        let borders = self.borders.iter().filter(|border| !border.is_edge);
        let starts = borders.map(|border| (border.distance, border.terrain));
        let ends = starts
            .clone()
            .map(|(distance, _)| distance)
            .chain([self.length]);
        (iter::once((0.0, self.first_terrain))
            .chain(starts)
            .zip(ends))
        .map(|((start, terrain), end)| (start..end, profile.speed(terrain)))
    }

    /// How far an agent would go at its own speed in the time that the whole line takes.
    pub fn effort(&self, profile: &NavProfile) -> f32 {
        let efforts = self
            .stretches(profile)
            .map(|(span, pace)| (span.end - span.start) / pace);
        efforts.sum()
    }

    /// How far along the line `effort` takes an agent.
    pub fn distance_for(&self, profile: &NavProfile, mut effort: f32) -> f32 {
        for (span, pace) in self.stretches(profile) {
            let reached = span.start + effort * pace;
            if reached < span.end {
                return reached;
            }
            effort = (effort - (span.end - span.start) / pace).max(0.0);
        }
        self.length
    }
}
