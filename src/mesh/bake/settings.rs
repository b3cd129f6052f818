//! Whom a level is baked for, and how finely.

use std::{
    f32::consts::{FRAC_PI_2, FRAC_PI_4},
    ops::RangeInclusive,
};

use bevy::prelude::*;

use super::BakeError;

/// `rerecast` counts the free height over a floor in a byte.
const MAX_CLEARANCE: f32 = 250.0;

/// What counts as ground in a bake. The defaults suit a person, in metres.
///
/// There is no radius: one bake serves every traveller's.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default, PartialEq)]
pub struct BakeSettings {
    /// The least free height over the ground. The default is 2.
    #[doc(alias = "agent_height")]
    pub headroom: f32,
    /// The highest step that can be walked up or down. The default is 0.4.
    #[doc(alias = "max_climb")]
    pub max_step: f32,
    /// The steepest ground, in radians. The default is 45°.
    pub max_slope: f32,
    /// The highest ledge that can be dropped from. Such a ledge gets one-way links along it, tagged
    /// [`NavMesh::DROP_TAG`](crate::map::NavMesh::DROP_TAG). The default is 0, which makes none.
    pub max_drop: f32,
    /// The width of a voxel. The ground keeps up to about this far from walls, and a bake's time
    /// goes with the number of voxels. The default is 0.2.
    #[doc(alias = "cell_size")]
    pub voxel_size: f32,
    /// The height of a voxel, which steps and headroom are measured in. The default is 0.05.
    #[doc(alias = "cell_height")]
    pub voxel_height: f32,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            headroom: 2.0,
            max_step: 0.4,
            max_slope: FRAC_PI_4,
            max_drop: 0.0,
            voxel_size: 0.2,
            voxel_height: 0.05,
        }
    }
}

impl BakeSettings {
    pub(super) fn check(&self) -> Result<(), BakeError> {
        let check = |setting, value: f32, range: RangeInclusive<f32>| match range.contains(&value) {
            true => Ok(()),
            false => Err(BakeError::Setting {
                setting,
                value,
                least: *range.start(),
                most: *range.end(),
            }),
        };
        check("voxel_size", self.voxel_size, 1e-3..=1e4)?;
        check("headroom", self.headroom, 1e-3..=1e5)?;
        check("max_step", self.max_step, 0.0..=self.headroom)?;
        check("max_slope, in radians,", self.max_slope, 0.0..=FRAC_PI_2)?;
        check("max_drop", self.max_drop, 0.0..=f32::INFINITY)?;
        let finest = (self.headroom + self.max_step) / MAX_CLEARANCE;
        check(
            "voxel_height",
            self.voxel_height,
            finest..=self.headroom / 3.0,
        )
    }

    /// The headroom in voxels. Rounding takes one from every gap, so that is allowed for.
    pub(super) fn headroom_voxels(&self) -> u16 {
        (self.headroom / self.voxel_height - 1e-3).ceil() as u16 - 1
    }

    /// The most by which two neighbouring voxels of ground differ in height: a step, or the steepest slope.
    pub(super) fn step_voxels(&self) -> u16 {
        let step = (self.max_step / self.voxel_height + 1e-3) as u16;
        let slope =
            (self.voxel_size * ops::tan(self.max_slope).abs() / self.voxel_height - 1e-3).ceil();
        step.max(slope as u16).min(self.headroom_voxels())
    }
}
