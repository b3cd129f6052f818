//! Choosing moves in a one-player, turn-based game.
//!
//! The game describes itself as a [`TurnState`], and a [`Policy`] picks its next action.

mod beam;
mod simple;

pub use beam::{BeamPolicy, EmptyBeam};
pub use simple::{GreedyPolicy, RandomPolicy};

/// A position in a one-player game. Policies look ahead by playing on clones of it.
pub trait TurnState: Clone {
    /// What the player can do in a turn.
    type Action: Clone;
    /// Higher is better. For a float, use Bevy's `FloatOrd`.
    type Score: Ord;

    /// Whether the game has ended.
    fn is_over(&self) -> bool;

    /// What may be done now. It is not called once the game is over.
    fn legal_actions(&self) -> impl IntoIterator<Item = Self::Action>;

    /// Plays one of the legal actions.
    fn advance(&mut self, action: &Self::Action);

    /// How well the game has gone so far.
    fn score(&self) -> Self::Score;
}

/// A way of choosing actions.
pub trait Policy<S: TurnState> {
    /// The action to play next, or `None` if the game is over or no action is legal.
    fn choose(&mut self, state: &S) -> Option<S::Action>;

    /// Plays until there is nothing to choose, and returns the last state.
    #[doc(alias = "rollout")]
    fn play_out(&mut self, mut state: S) -> S {
        while let Some(action) = self.choose(&state) {
            state.advance(&action);
        }
        state
    }
}

/// The legal actions, or none in a game that is over.
fn available_actions<S: TurnState>(state: &S) -> impl Iterator<Item = S::Action> {
    let actions = (!state.is_over()).then(|| state.legal_actions());
    actions.into_iter().flatten()
}

fn state_after<S: TurnState>(state: &S, action: &S::Action) -> S {
    let mut next = state.clone();
    next.advance(action);
    next
}
