//! The distance fields behind one [`FlowField`](super::FlowField): one for each map and kind of
//! traveller.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    model::{Goal, NavPath, PathError, Place, Reach, Revision, Traveller},
    nav_graph::{DistanceField, NavGraph},
    requests::Execution,
    task::SharedLazy,
    world::{MapHistory, Maps},
};

/// The most fields that are kept for followers who end otherwise than the goal says. Each is as large
/// as the map, so the rest search.
const MAX_VARIANTS: usize = 4;

#[derive(Clone, Default)]
pub(super) struct FieldCache {
    /// The goal that the fields lead to.
    pub goal: Option<Arc<Goal>>,
    /// Identifies that goal among those of all flow fields. Never zero, once there is one.
    pub goal_id: u32,
    /// The newest for each map, kind of traveller and reach.
    fields: Vec<Arc<CachedField>>,
}

/// The field for one kind of traveller on one version of a map. Whoever needs it helps to build it.
pub(in crate::requests) struct CachedField {
    map: Option<Entity>,
    pub traveller: Traveller,
    reach: Reach,
    pub goal_id: u32,
    pub version: u64,
    pub revision: Revision,
    pub(super) field: SharedLazy<Result<BuiltField, PathError>>,
}

pub(super) struct BuiltField {
    pub distances: DistanceField,
    /// Whether it leads only as near the goal as it can.
    is_partial: bool,
}

impl CachedField {
    pub(super) fn is_built(&self) -> bool {
        self.field.ready().is_some()
    }

    /// `None` where the field has no path. Only a search can say why, or find the nearest place.
    pub async fn plan(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let field = self.field.get().await.as_ref().ok()?;
        let mut path = field.distances.smoothed_path_from(start, smooth)?;
        path.partial = field.is_partial;
        Some(path)
    }
}

impl FieldCache {
    pub fn set_goal(&mut self, goal: Goal, id: u32) {
        self.goal = Some(Arc::new(goal));
        self.goal_id = id;
        self.fields.clear();
    }

    /// Drops the fields of maps that have gone, and finished fields of maps that have been edited.
    pub fn remove_outdated(&mut self, maps: &Maps) {
        self.fields.retain(|cached| {
            let is_wanted =
                |map: &MapHistory| cached.version == map.version() || !cached.is_built();
            maps.get(cached.map).is_some_and(is_wanted)
        });
    }

    /// Whether followers who end as `reach` says, and not as the goal does, get a field of their own.
    pub fn may_share(&self, reach: Reach) -> bool {
        let usual = self.goal.as_ref().map(|goal| goal.reach);
        let reaches = || self.fields.iter().map(|cached| cached.reach);
        let variants = reaches().filter(|&each| Some(each) != usual).count();
        // The way to flee depends on where the follower starts.
        !matches!(reach, Reach::Beyond(_))
            && (variants < MAX_VARIANTS || reaches().any(|each| each == reach))
    }

    /// The field for `traveller` on the map that `key` names, which may be unbuilt. `None` until there
    /// is a goal.
    pub fn get_or_insert(
        &mut self,
        traveller: Traveller,
        reach: Reach,
        key: Option<Entity>,
        map: &MapHistory,
        execution: Execution,
    ) -> Option<Arc<CachedField>> {
        let goal = self.goal.as_ref()?;
        let is_match = |cached: &CachedField| {
            // A distance of NaN is never equal to itself.
            let is_nan = |reach: Reach| !reach.eq(&reach);
            cached.map == key
                && cached.traveller == traveller
                && (cached.reach == reach || is_nan(reach) && is_nan(cached.reach))
        };
        // On a map that is edited on every frame, starting afresh for each edit would finish nothing.
        let is_usable = |cached: &CachedField| {
            let is_under_way = !cached.is_built() && cached.version >= map.first_version;
            cached.version == map.version() || is_under_way && !execution.is_deterministic()
        };
        let known = self.fields.iter().find(|cached| is_match(cached));
        if let Some(cached) = known.filter(|cached| is_usable(cached)) {
            return Some(cached.clone());
        }
        self.fields.retain(|cached| !is_match(cached));
        let mut goal = Goal::clone(goal);
        goal.reach = reach;
        let build = build_field(map.nav().clone(), traveller.clone(), goal);
        let cached = Arc::new(CachedField {
            map: key,
            traveller,
            reach,
            goal_id: self.goal_id,
            version: map.version(),
            revision: map.nav().revision(),
            field: SharedLazy::new(build),
        });
        self.fields.push(cached.clone());
        Some(cached)
    }
}

async fn build_field(
    nav: NavGraph,
    traveller: Traveller,
    goal: Goal,
) -> Result<BuiltField, PathError> {
    let navigator = nav.navigator(&traveller);
    let mut exact = goal.clone();
    exact.allow_partial = false;
    let (distances, is_partial) = match navigator.field(&exact).await {
        Err(_) if goal.allow_partial => (navigator.field(&goal).await?, true),
        distances => (distances?, false),
    };
    Ok(BuiltField {
        distances,
        is_partial,
    })
}

/// The traveller whose field `traveller` can share, unless it has places or an obstacle of its own.
pub(super) fn shared_traveller(traveller: &Traveller, nav: &NavGraph) -> Option<Traveller> {
    let plain = Traveller::default().with_profile(traveller.profile);
    if *traveller != plain.clone().with_radius(traveller.radius) {
        return None;
    }
    let surface = nav.navigator(traveller).surface(None).ok()?;
    Some(plain.with_radius(surface.shared_radius().unwrap_or(traveller.radius)))
}
