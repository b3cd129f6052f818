//! The saved form of a profile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{MapError, NavProfile, NavTerrain};

/// How a profile differs from the default one, or from the impassable one.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Profile", default, deny_unknown_fields)]
pub(super) struct SavedProfile {
    costs: BTreeMap<NavTerrain, f32>,
    walls: Vec<NavTerrain>,
    /// Whether every terrain that is not in `costs` is a wall.
    only_these: bool,
    speeds: BTreeMap<NavTerrain, f32>,
}

fn base(only_these: bool) -> NavProfile {
    match only_these {
        true => NavProfile::impassable(),
        false => NavProfile::default(),
    }
}

impl SavedProfile {
    pub fn of(profile: &NavProfile) -> Self {
        let terrains = (1..=u8::MAX).map(NavTerrain);
        let walls = terrains
            .clone()
            .filter(|&terrain| profile.cost(terrain).is_none());
        let mut saved = Self {
            only_these: walls.count() > usize::from(u8::MAX / 2),
            speeds: (terrains
                .clone()
                .map(|terrain| (terrain, profile.speed(terrain))))
            .filter(|&(_, speed)| speed != 1.0)
            .collect(),
            ..Self::default()
        };
        let base = base(saved.only_these);
        for terrain in terrains.filter(|&terrain| profile.cost(terrain) != base.cost(terrain)) {
            match profile.cost(terrain) {
                Some(cost) => drop(saved.costs.insert(terrain, cost)),
                None => saved.walls.push(terrain),
            }
        }
        saved
    }

    pub fn restore(self) -> Result<NavProfile, MapError> {
        let mut profile = base(self.only_these);
        for (terrain, cost) in self.costs {
            profile = profile.with_cost(terrain, cost)?;
        }
        for (terrain, speed) in self.speeds {
            profile = profile.with_speed(terrain, speed)?;
        }
        Ok(self.walls.into_iter().fold(profile, NavProfile::without))
    }
}
