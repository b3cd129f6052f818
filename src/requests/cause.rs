//! Why a request searches again.

/// Why a request last searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The way ahead is closed.
    PathBlocked,
    /// The game moved the agent, or let go of it, or it had to step out of a wall.
    AgentDisplaced,
    /// Other agents or its own momentum took the agent too far from its path.
    AgentOffPath,
    /// The agent's radius, validity or way of moving changed.
    AgentChanged,
}
