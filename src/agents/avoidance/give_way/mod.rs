//! Giving way where there is no room to pass, which local avoidance cannot do.
//!
//! An agent that meets another in such a place is *in conflict*, as is anyone who then turns out to be in
//! its way. A few times a second, [`planner`] gives each of them a [`Manoeuvre`]. Plans are made afresh
//! from where everyone really is, so nothing depends on a body doing just as it was told.

mod claims;
mod manoeuvre;
mod member;
mod planner;
mod polyline;
mod refuge;
mod search;
mod state;
mod system;

use polyline::Polyline;
pub(super) use state::GiveWay;
pub(super) use system::PlanTimer;

/// What an agent does until the next plan.
#[derive(Clone, Debug)]
enum Manoeuvre {
    /// It follows its path for this distance, and then waits. If it is idle, it only waits.
    Advance(f32),
    /// It walks this way to a refuge, where it is clear of others' ways.
    PullOver {
        way: Polyline,
        /// The lower has right of way, since the higher may need it to have moved.
        order: u32,
    },
}
