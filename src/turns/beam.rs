//! Beam search: looking several turns ahead along only the most promising lines of play.

use std::time::Duration;

use bevy::platform::time::Instant;
use thiserror::Error;

use super::{Policy, TurnState, available_actions, state_after};

/// Looks `depth` turns ahead, keeping the `width` best lines of play after each, and picks the first
/// action of the best. A beam that holds every line to the end of the game plays perfectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "beam_search")]
pub struct BeamPolicy {
    width: usize,
    depth: usize,
    time_limit: Option<Duration>,
}

/// A beam was given a width or a depth of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("a beam of width {width} and depth {depth} sees nothing: both must be 1 or more")]
pub struct EmptyBeam {
    width: usize,
    depth: usize,
}

/// The state at the end of a line of play, and the action that began it.
struct Candidate<S: TurnState> {
    first: S::Action,
    score: S::Score,
    state: S,
}

impl<S: TurnState> Candidate<S> {
    fn new(first: S::Action, state: S) -> Self {
        Self {
            first,
            score: state.score(),
            state,
        }
    }

    /// The higher-scoring candidate; of equals, `best`.
    fn better(best: Option<Self>, other: Self) -> Option<Self> {
        best.filter(|best| best.score >= other.score)
            .or(Some(other))
    }
}

impl BeamPolicy {
    /// A beam with no time limit.
    pub fn new(width: usize, depth: usize) -> Result<Self, EmptyBeam> {
        if width == 0 || depth == 0 {
            return Err(EmptyBeam { width, depth });
        }
        Ok(Self {
            width,
            depth,
            time_limit: None,
        })
    }

    /// Stops looking further ahead once a choice has taken this long. It always looks one turn on.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }
}

impl<S: TurnState> Policy<S> for BeamPolicy {
    fn choose(&mut self, state: &S) -> Option<S::Action> {
        let timer = self.time_limit.map(|limit| (Instant::now(), limit));
        let is_late = || timer.is_some_and(|(start, limit)| start.elapsed() >= limit);

        let mut beam: Vec<_> = available_actions(state)
            .map(|action| Candidate::new(action.clone(), state_after(state, &action)))
            .collect();
        // Finished games are kept aside, so that they take no room in the beam.
        let mut best_ended = None;
        'deeper: for _ in 1..self.depth {
            // The sort is stable, so of equal candidates the one that scored sooner stays ahead.
            beam.sort_by(|a, b| b.score.cmp(&a.score));
            let mut next_beam = Vec::new();
            let mut room = self.width;
            for candidate in &beam {
                if is_late() {
                    break 'deeper;
                }
                let before = next_beam.len();
                let onward = available_actions(&candidate.state)
                    .map(|action| state_after(&candidate.state, &action));
                next_beam
                    .extend(onward.map(|state| Candidate::new(candidate.first.clone(), state)));
                if next_beam.len() == before {
                    let ended = Candidate::new(candidate.first.clone(), candidate.state.clone());
                    best_ended = Candidate::better(best_ended, ended);
                    continue;
                }
                room -= 1;
                if room == 0 {
                    break;
                }
            }
            beam = next_beam;
            if beam.is_empty() {
                break;
            }
        }
        let best = beam.into_iter().fold(best_ended, Candidate::better);
        best.map(|candidate| candidate.first)
    }
}
