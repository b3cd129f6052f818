//! The field that the followers of one kind share, on one version of a map.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use crate::{
    index::Charge,
    model::{Goal, NavPath, PathError, Place, Revision, Traveller},
    nav_graph::{FollowerField, NavGraph},
    task::SharedLazy,
    world::MapHistory,
};

/// Each follower grows it as far as itself, if the memory budget has room.
pub(in crate::requests) struct SharedField {
    nav: NavGraph,
    pub traveller: Traveller,
    pub goal: Arc<Goal>,
    pub version: u64,
    field: SharedLazy<Result<Begun, PathError>>,
    /// In lockstep, the bytes that it may grow to. What is free at some moment would differ between peers.
    limit: Option<usize>,
    /// While followers wait, this includes what they are expected to need.
    charge: Charge,
    bytes: AtomicUsize,
    waiting: AtomicUsize,
    has_been_asked: AtomicBool,
}

struct Begun {
    field: FollowerField,
    /// Whether it leads only as near the goal as it can.
    is_partial: bool,
}

/// A follower that waits for the field to reach it.
struct Waiter<'a>(&'a SharedField);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let shared = self.0;
        if shared.waiting.fetch_sub(1, Relaxed) == 1 {
            (shared.nav).count_field(&shared.charge, shared.bytes.load(Relaxed));
        }
    }
}

impl SharedField {
    /// Nothing is built until a follower asks.
    pub(super) fn new(
        map: &MapHistory,
        traveller: Traveller,
        goal: Arc<Goal>,
        limit: Option<usize>,
    ) -> Self {
        let nav = map.nav();
        Self {
            field: SharedLazy::new(begin(nav.clone(), traveller.clone(), goal.clone())),
            nav: nav.clone(),
            traveller,
            goal,
            version: map.version(),
            limit,
            charge: nav.charge_field(),
            bytes: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            has_been_asked: AtomicBool::new(false),
        }
    }

    /// The bytes that are set aside for it in lockstep.
    pub(super) fn limit(&self) -> usize {
        self.limit.unwrap_or(0)
    }

    pub fn revision(&self) -> Revision {
        self.nav.revision()
    }

    /// Whether a follower is growing it, or is about to begin it.
    pub(super) fn is_being_built(self: &Arc<Self>) -> bool {
        self.waiting.load(Relaxed) > 0
            || Arc::strong_count(self) > 1 && !self.has_been_asked.load(Relaxed)
    }

    /// `None` where the field has no path, or no room to reach. Only a search can say why there is none,
    /// or find the nearest place.
    pub async fn plan(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let navigator = self.nav.navigator(&self.traveller).deterministic(true);
        let expected_bytes = || navigator.field_bytes_to(&self.goal, start);
        if self.limit.is_some_and(|limit| expected_bytes() > limit) {
            return None;
        }
        if let Some(begun) = self.field.ready()
            && begun.as_ref().ok()?.field.covers(start)
        {
            return self.path_from(start, smooth);
        }
        self.waiting.fetch_add(1, Relaxed);
        let _waiter = Waiter(self);
        self.has_been_asked.store(true, Relaxed);
        if !self.reserve(expected_bytes()) {
            return None;
        }
        let field = &self.field.get().await.as_ref().ok()?.field;
        let may_grow = |bytes| {
            self.bytes.store(bytes, Relaxed);
            self.reserve(bytes)
        };
        // Boxed, so that it does not enlarge the future of every search.
        let grown = Box::pin(field.grow_to(navigator, start, may_grow)).await;
        self.bytes.store(field.bytes(), Relaxed);
        grown.ok().and_then(|()| self.path_from(start, smooth))
    }

    fn path_from(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let begun = self.field.ready()?.as_ref().ok()?;
        let mut path = begun.field.path_from(start, smooth)?;
        path.partial = begun.is_partial;
        Some(path)
    }

    /// Counts it at `bytes` or more, if that is allowed.
    fn reserve(&self, bytes: usize) -> bool {
        let growth = bytes.saturating_sub(self.charge.bytes());
        let is_allowed = match self.limit {
            Some(limit) => bytes <= limit,
            None => growth == 0 || self.nav.has_room_for_field(growth),
        };
        if is_allowed && growth > 0 {
            self.nav.count_field(&self.charge, bytes);
        }
        is_allowed
    }
}

async fn begin(nav: NavGraph, traveller: Traveller, goal: Arc<Goal>) -> Result<Begun, PathError> {
    let navigator = nav.navigator(&traveller).deterministic(true);
    let mut exact = Goal::clone(&goal);
    exact.allow_partial = false;
    let (field, is_partial) = match FollowerField::new(navigator, &exact).await {
        Err(_) if goal.allow_partial => (FollowerField::new(navigator, &goal).await?, true),
        field => (field?, false),
    };
    Ok(Begun { field, is_partial })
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
