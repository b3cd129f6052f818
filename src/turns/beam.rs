//! Beam search: looking several turns ahead along only the most promising lines of play.

use std::time::Duration;

use bevy::platform::time::Instant;
use thiserror::Error;

use super::{Policy, TurnState, after, choices};

/// Looks `depth` turns ahead, keeping the `width` best lines of play after each, and picks the first
/// action of the best. A beam that holds every line to the end of the game plays perfectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Where some turns of play lead, and the action that began them.
struct Line<S: TurnState> {
    first: S::Action,
    score: S::Score,
    state: S,
}

impl<S: TurnState> Line<S> {
    fn new(first: S::Action, state: S) -> Self {
        Self {
            first,
            score: state.score(),
            state,
        }
    }

    /// The higher-scoring line; of equals, `best`.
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

        let mut lines: Vec<_> = choices(state)
            .map(|action| Line::new(action.clone(), after(state, &action)))
            .collect();
        // Lines that have ended leave the beam to those that can still improve.
        let mut best_ended = None;
        'deeper: for _ in 1..self.depth {
            // The sort is stable, so of equal lines the one that scored sooner stays ahead.
            lines.sort_by(|a, b| b.score.cmp(&a.score));
            let mut longer = Vec::new();
            let mut room = self.width;
            for line in &lines {
                if is_late() {
                    break 'deeper;
                }
                let before = longer.len();
                let onward = choices(&line.state).map(|action| after(&line.state, &action));
                longer.extend(onward.map(|state| Line::new(line.first.clone(), state)));
                if longer.len() == before {
                    let ended = Line::new(line.first.clone(), line.state.clone());
                    best_ended = Line::better(best_ended, ended);
                    continue;
                }
                room -= 1;
                if room == 0 {
                    break;
                }
            }
            lines = longer;
            if lines.is_empty() {
                break;
            }
        }
        let best = lines.into_iter().fold(best_ended, Line::better);
        best.map(|line| line.first)
    }
}
