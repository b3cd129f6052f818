//! The policies that look at most one turn ahead.

use std::cmp::Reverse;

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};

use super::{Policy, TurnState, available_actions, state_after};

/// Picks any legal action, each as likely as the next.
#[derive(Clone, Debug)]
pub struct RandomPolicy(Xoshiro256PlusPlus);

impl RandomPolicy {
    /// The same seed makes the same choices.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

impl<S: TurnState> Policy<S> for RandomPolicy {
    fn choose(&mut self, state: &S) -> Option<S::Action> {
        available_actions(state).choose(&mut self.0)
    }
}

/// Picks the action with the best score one turn on; of equals, the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct GreedyPolicy;

impl<S: TurnState> Policy<S> for GreedyPolicy {
    fn choose(&mut self, state: &S) -> Option<S::Action> {
        available_actions(state).min_by_key(|action| Reverse(state_after(state, action).score()))
    }
}
