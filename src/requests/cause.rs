//! Why a request searches again.

use std::fmt;

/// Why a request searched, or is about to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The request is new, or the game changed it.
    RequestChanged,
    /// `NavSettings::search` changed, and the request has no settings of its own.
    SettingsChanged,
    /// The flow field that the request follows has a new goal.
    FieldGoalChanged,
    /// The map was replaced or removed, or the entity was put on another.
    MapReplaced,
    /// The request has no path, and an edit may have opened one.
    MapEdited,
    /// The way ahead is closed.
    PathBlocked,
    /// An edit made the path more expensive.
    CostRose,
    /// An edit made part of the map cheaper, so there may be a better path.
    CostFell,
    /// The game removed the entity's `NavPath`.
    PathRemoved,
    /// The entity that is followed moved, appeared or vanished.
    TargetMoved,
    /// The map or the agent changed so much during the last search that its result was no use.
    ResultOutdated,
    /// The agent moved on during the last search, and joined its path by a detour.
    JoinedByDetour,
    /// The game moved the agent, or let go of it, or it had to step out of a wall.
    AgentDisplaced,
    /// Other agents or its own momentum took the agent too far from its path.
    AgentOffPath,
    /// The agent's radius, validity or way of moving changed.
    AgentChanged,
    /// Other agents are in the way, so another path may be quicker.
    Congestion,
    /// Other agents have stopped where its path ends, and its goal can be met elsewhere.
    EndTaken,
    /// The agent has given way to another that carries an obstacle, or must squeeze past it.
    CarrierMet,
    /// The agent has been round its loop, and its path must go a lap farther.
    LapEnded,
}

/// Completes the sentence "It searched because…".
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RequestChanged => "it got a new request",
            Self::SettingsChanged => "the settings changed",
            Self::FieldGoalChanged => "its flow field got a new goal",
            Self::MapReplaced => "its map was replaced",
            Self::MapEdited => "it had no path, and the map changed",
            Self::PathBlocked => "its path was blocked",
            Self::CostRose => "its path got more expensive",
            Self::CostFell => "part of the map got cheaper",
            Self::PathRemoved => "its path was removed",
            Self::TargetMoved => "its target moved",
            Self::ResultOutdated => "a result came too late to use",
            Self::JoinedByDetour => "it joined its path by a detour",
            Self::AgentDisplaced => "it was displaced",
            Self::AgentOffPath => "it strayed from its path",
            Self::CarrierMet => "it met another agent with an obstacle",
            Self::AgentChanged => "its agent settings changed",
            Self::Congestion => "other agents were in its way",
            Self::LapEnded => "it began another lap",
            Self::EndTaken => "the end of its path was taken",
        })
    }
}
