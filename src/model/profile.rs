//! What each terrain costs to one kind of unit, and how fast that crosses it.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    cell::NavTerrain,
    cost_change::CostChange,
    map_error::{MapError, Quantity},
};

/// The cost of crossing one cell, in thousandths. Zero is impassable.
pub(crate) type CellCost = u32;

pub(crate) const CELL_COST_ONE: CellCost = 1000;

/// Names a [`NavProfile`] on a map. A game picks its own ids, from 0 to 63.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Reflect,
    Serialize,
    Deserialize,
)]
#[serde(transparent)]
pub struct ProfileId(pub u8);

impl ProfileId {
    /// The profile of travellers that name none. Every map has it, and may replace it.
    pub const DEFAULT: Self = Self(0);

    pub(crate) fn check(self) -> Result<Self, MapError> {
        (self.0 < 64)
            .then_some(self)
            .ok_or(MapError::ProfileId(self))
    }
}

/// A cost and a speed for each terrain, so that a boat, a tank and a key holder can share one map.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// const WATER: NavTerrain = NavTerrain(2);
/// const BOAT: ProfileId = ProfileId(1);
///
/// let mut nav = NavGraph::from(NavGrid::from_ascii("222\n2.2")?);
/// nav.set_profile(BOAT, NavProfile::impassable().with_cost(WATER, 0.5)?)?;
///
/// let boat = Traveller::default().with_profile(BOAT);
/// let path = nav.navigator(&boat).find_path(IVec2::new(0, 0), IVec2::new(2, 0), &default())?;
/// assert_eq!(path.cost(), 2.0);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "AreaCosts", alias = "AgentType")]
pub struct NavProfile {
    costs: Arc<[CellCost; 256]>,
    /// `None` while every terrain is crossed at full speed.
    speeds: Option<Arc<Speeds>>,
}

/// The share of its speed at which an agent crosses each terrain.
#[derive(Clone, Debug, PartialEq)]
struct Speeds {
    by_terrain: [f32; 256],
    highest: f32,
}

/// No speed is NaN.
impl Eq for Speeds {}

impl Default for NavProfile {
    /// `NavTerrain(n)` costs `n`.
    fn default() -> Self {
        static DEFAULT: LazyLock<NavProfile> = LazyLock::new(|| NavProfile {
            costs: Arc::new(std::array::from_fn(|n| n as CellCost * CELL_COST_ONE)),
            speeds: None,
        });
        DEFAULT.clone()
    }
}

impl NavProfile {
    /// A profile that can cross nothing until it is given costs.
    pub fn impassable() -> Self {
        Self {
            costs: Arc::new([0; 256]),
            speeds: None,
        }
    }

    /// Sets what `terrain` costs: from 0.001 to 1000, rounded to thousandths.
    pub fn with_cost(mut self, terrain: NavTerrain, cost: f32) -> Result<Self, MapError> {
        if terrain == NavTerrain::BLOCKED {
            return Err(MapError::PassableWall);
        }
        Arc::make_mut(&mut self.costs)[usize::from(terrain.0)] =
            to_cell_cost(Quantity::TerrainCost.check(cost)?);
        Ok(self)
    }

    /// Has agents cross `terrain` at `speed` times their own: from 0.001 to 1000. It changes no cost.
    /// For the quickest paths, also give the terrain a cost of `1.0 / speed`.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// const MUD: NavTerrain = NavTerrain(2);
    /// let walker = NavProfile::default().with_cost(MUD, 2.5)?.with_speed(MUD, 0.4)?;
    /// assert_eq!(walker.speed(MUD), 0.4);
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias = "slow", alias = "speed multiplier")]
    pub fn with_speed(mut self, terrain: NavTerrain, speed: f32) -> Result<Self, MapError> {
        if terrain == NavTerrain::BLOCKED {
            return Err(MapError::PassableWall);
        }
        let mut by_terrain = (self.speeds).map_or([1.0; 256], |speeds| speeds.by_terrain);
        by_terrain[usize::from(terrain.0)] = Quantity::TerrainSpeed.check(speed)?;
        self.speeds = (by_terrain != [1.0; 256]).then(|| {
            Arc::new(Speeds {
                by_terrain,
                highest: by_terrain.into_iter().fold(1.0, f32::max),
            })
        });
        Ok(self)
    }

    /// Makes `terrain` a wall to this profile.
    pub fn without(mut self, terrain: NavTerrain) -> Self {
        Arc::make_mut(&mut self.costs)[usize::from(terrain.0)] = 0;
        self
    }

    /// What `terrain` costs, or `None` if it is impassable.
    pub fn cost(&self, terrain: NavTerrain) -> Option<f32> {
        let cell_cost = self.cell_cost(terrain);
        (cell_cost > 0).then(|| cell_cost as f32 / CELL_COST_ONE as f32)
    }

    /// The share of their speed at which agents cross `terrain`. The default is 1.
    #[inline]
    pub fn speed(&self, terrain: NavTerrain) -> f32 {
        (self.speeds.as_ref()).map_or(1.0, |speeds| speeds.by_terrain[usize::from(terrain.0)])
    }

    /// Whether any terrain slows agents, or speeds them up.
    #[inline]
    pub(crate) fn has_speeds(&self) -> bool {
        self.speeds.is_some()
    }

    /// The highest [`Self::speed`] of any terrain.
    pub(crate) fn highest_speed(&self) -> f32 {
        self.speeds.as_ref().map_or(1.0, |speeds| speeds.highest)
    }

    #[inline]
    pub(crate) fn cell_cost(&self, terrain: NavTerrain) -> CellCost {
        self.costs[usize::from(terrain.0)]
    }

    /// What becomes of a cell's cost when its terrain changes.
    #[inline]
    pub(crate) fn cost_change(&self, old: NavTerrain, new: NavTerrain) -> CostChange {
        CostChange::of_cell_cost(self.cell_cost(old), self.cell_cost(new))
    }

    pub(crate) fn cell_costs(&self) -> &[CellCost; 256] {
        &self.costs
    }
}

pub(crate) fn to_cell_cost(cost: f32) -> CellCost {
    (f64::from(cost) * f64::from(CELL_COST_ONE)).round() as CellCost
}

/// A map's profiles, by id.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profiles(Arc<Vec<Option<NavProfile>>>);

impl Default for Profiles {
    fn default() -> Self {
        Self(Arc::new(vec![Some(NavProfile::default())]))
    }
}

impl Profiles {
    #[inline]
    pub fn get(&self, id: ProfileId) -> Option<&NavProfile> {
        self.0.get(usize::from(id.0))?.as_ref()
    }

    /// Returns whether anything changed.
    pub fn set(&mut self, id: ProfileId, profile: NavProfile) -> Result<bool, MapError> {
        let index = usize::from(id.check()?.0);
        if self.get(id) == Some(&profile) {
            return Ok(false);
        }
        let all = Arc::make_mut(&mut self.0);
        all.resize(all.len().max(index + 1), None);
        all[index] = Some(profile);
        Ok(true)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ProfileId, &NavProfile)> {
        let slots = (0..).map(ProfileId).zip(self.0.iter());
        slots.filter_map(|(id, profile)| Some((id, profile.as_ref()?)))
    }
}
