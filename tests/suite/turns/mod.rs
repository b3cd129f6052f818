//! Choosing moves in turn-based games.

mod policies;
