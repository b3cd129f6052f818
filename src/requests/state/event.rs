//! The inputs of the state machine.

use std::sync::Arc;

use bevy::prelude::{Entity, Vec3};

use crate::{
    model::Place,
    requests::{
        Cause, PathRequest, PathStatus,
        job::{JobHandle, SearchJob},
        odometer::{Odometer, Progress},
        pursuit::Sighting,
        validation::{Findings, Validation},
    },
};

/// Something that has happened to a request.
pub(in crate::requests) enum Event<'a> {
    /// The game inserted this request, which may equal the last.
    Inserted(&'a PathRequest),
    /// It has world points, and the game inserted it while its map had this origin.
    InsertedAt { origin: Vec3 },
    /// The request is being removed, by the game or on arrival.
    Removed,
    /// The flow field that it follows has a goal with another id. The request, as it is now, may have
    /// changed too.
    FieldGoalChanged(u32, &'a PathRequest),
    /// The request or its `OnMap` differs from what was last collected.
    RequestChanged {
        request: Arc<PathRequest>,
        map: Option<Entity>,
    },
    /// Its map has moved, and its searches are to use this copy of the request.
    MovedIntoMapSpace(Arc<PathRequest>),
    /// It comes from a scene, in which its agent had already walked this much.
    Loaded(Odometer),
    /// The default search settings changed, and the request uses them.
    SettingsChanged,
    /// It has no map any more.
    MapRemoved,
    /// It has a map that is not an edit of the last, or has one for the first time.
    MapReplaced { version: u64 },
    /// Its map was edited.
    MapEdited {
        version: u64,
        /// Whether any cost decreased, anywhere.
        cost_fell: bool,
        damage: Option<PathDamage>,
        tick: u64,
    },
    /// Many paths may be improved at once, and this one's turn is on a later tick.
    RecheckDeferred { until: u64 },
    /// It has no way through, and is to look for one without waiting for its turn.
    EarlyRetry,
    /// Sent on every tick while its agent waits for its path to open, or is committed to it.
    BackedOff { tick: u64, is_paused: bool },
    /// Sent on every tick while its agent has a range. It has walked `cost` since the last.
    Walked {
        cost: f32,
        progress: Progress,
        has_jumped: bool,
    },
    /// Sent on every tick while it follows an entity. `None` if that has no position.
    TargetObserved {
        sighting: Option<Sighting>,
        tick: u64,
    },
    /// The status is `Found`, but the game has removed the path.
    PathRemoved,
    /// Its agent needs a new path.
    RepathRequested(Cause),
    /// The search that `RequestState::due_repath` called for has been submitted.
    SearchStarted {
        job: JobHandle,
        start: Option<Place>,
        /// Where the entity that it follows is.
        target: Option<Vec3>,
        tick: u64,
        recheck_interval: u32,
    },
    /// A job has finished, and its result has been validated.
    SearchFinished {
        job: &'a SearchJob,
        /// The request as it is now. The game may have changed it since it was collected.
        request: &'a PathRequest,
        validation: Validation,
        findings: Findings,
        tick: u64,
    },
    /// Its agent is at the end of its path, and has this request now.
    EndReached(&'a PathRequest),
}

/// What an edit did to the entity's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::requests) enum PathDamage {
    CostRose,
    Blocked,
}

/// What the entity's other components say when an event happens.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::requests) struct Facts {
    pub status: PathStatus,
    pub has_path: bool,
    pub is_agent: bool,
    /// Whether it is an agent that cannot go on along its path from where it is.
    pub is_off_path: bool,
}
