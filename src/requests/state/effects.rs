//! The outputs of the state machine.

use crate::{model::PathError, requests::PathStatus};

/// What must be done to the entity after a transition, in the order of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::requests) struct Effects {
    pub status: Option<PathStatus>,
    pub cursor: Option<CursorChange>,
    /// Sets `PathCursor::may_be_blocked`, on an agent.
    pub may_be_blocked: bool,
    /// Sets `PathFollower::is_displaced`, on an agent.
    pub is_displaced: bool,
    pub components: Option<ComponentChange>,
    pub notification: Option<Notification>,
}

impl Effects {
    pub const NONE: Self = Self {
        status: None,
        cursor: None,
        may_be_blocked: false,
        is_displaced: false,
        components: None,
        notification: None,
    };

    /// Sets the status to `Pending`, and has an agent check each move.
    pub const BLOCKED: Self = Self {
        may_be_blocked: true,
        ..Self::PENDING
    };

    /// Sets the status to `Pending`, and nothing else.
    pub const PENDING: Self = Self {
        status: Some(PathStatus::Pending),
        ..Self::NONE
    };
}

/// A change to an agent's `PathCursor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::requests) enum CursorChange {
    /// It goes to the start of a new path.
    Restart,
    /// The agent stands still until it has one.
    Wait,
    /// What blocked its path has gone.
    Unblock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::requests) enum ComponentChange {
    /// Insert the path that the search found.
    InsertPath,
    RemovePath,
    /// Remove the request, its state and its path. The status stays.
    RemoveRequest,
    /// Remove what a request leaves behind: its status, state and path.
    CleanUp,
}

/// An event to trigger on the entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::requests) enum Notification {
    Found { is_replan: bool },
    Failed(PathError),
    Arrived,
}
