//! Where, when and how the plugin searches.

use std::time::Duration;

use bevy::{prelude::*, reflect::serde::ReflectDeserializeWithRegistry};

use crate::{model::read_null_as_infinity, search::SearchSettings};

/// How requests are served. Any of it may be changed on any frame.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, DeserializeWithRegistry)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::requests::settings"]
pub struct NavSettings {
    /// For requests that set none of their own. Changing it makes them repath.
    pub search: SearchSettings,
    /// Where searches run.
    pub execution: Execution,
    /// About how long a frame may spend on work that can wait: moving obstacles, freeing buried agents,
    /// validating paths, starting searches, delivering results and, without threads, searching.
    #[doc(alias = "time slicing")]
    pub frame_budget: Duration,
    /// While a map keeps changing, the frames between one request's checks for a cheaper path, or
    /// at most between its retries after failing. A few agents that have failed retry sooner.
    #[doc(alias = "repath interval")]
    pub recheck_interval: u32,
}

read_null_as_infinity!(NavSettings);

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            search: default(),
            execution: default(),
            frame_budget: Duration::from_millis(2),
            recheck_interval: 30,
        }
    }
}

/// Where searches run, and when their results come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::requests::settings"]
#[non_exhaustive]
pub enum Execution {
    /// On Bevy's async compute pool. Where there are no threads, as on the web, it is [`Self::InFrame`].
    #[default]
    #[doc(alias = "async")]
    Background,
    /// On the main thread, within the frame budget.
    InFrame,
    /// For lockstep and replays: the same inputs give the same paths on the same tick.
    ///
    /// Results come exactly `delay` runs of the schedule later, and the frame waits for them if it must.
    /// Those of one tick come in the order in which their entities first got a `NavAgent` or a
    /// `PathRequest`. No index is used.
    #[doc(alias = "lockstep", alias = "determinism")]
    Deterministic {
        /// How many ticks the workers have. With 0, a result comes on the tick of its request.
        delay: u32,
    },
}

impl Execution {
    pub(crate) fn is_deterministic(self) -> bool {
        matches!(self, Self::Deterministic { .. })
    }
}
