//! The three policies, and the figures of the `number_maze` example.

#[path = "../../../examples/number_maze/maze.rs"]
mod maze;

use std::time::Duration;

use bevy_navgraph::turns::{BeamPolicy, GreedyPolicy, Policy, RandomPolicy, TurnState};
use maze::Rules;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const SMALL: Rules = Rules {
    rows: 3,
    columns: 4,
    turns: 4,
};

/// A game tree grown from a seed. Scores fall as well as rise, and lines end early in both ways.
#[derive(Clone)]
struct Tree {
    seed: u64,
    turns_left: u32,
    score: i32,
}

impl Tree {
    fn all() -> impl Iterator<Item = Self> {
        (0..1_000).map(|seed| Self {
            seed,
            turns_left: 5,
            score: 0,
        })
    }

    fn after(&self, action: u64) -> Self {
        let mut next = self.clone();
        next.advance(&action);
        next
    }

    /// The best score `depth` turns on, or at the end if that comes sooner.
    fn best(&self, depth: usize) -> i32 {
        if depth == 0 || self.is_over() {
            return self.score;
        }
        let onward = self
            .legal_actions()
            .into_iter()
            .map(|action| self.after(action).best(depth - 1));
        onward.max().unwrap_or(self.score)
    }
}

impl TurnState for Tree {
    type Action = u64;
    type Score = i32;

    fn is_over(&self) -> bool {
        self.turns_left == 0 || self.seed.is_multiple_of(7)
    }

    fn legal_actions(&self) -> impl IntoIterator<Item = u64> {
        assert!(!self.is_over());
        0..self.seed % 5
    }

    fn advance(&mut self, action: &u64) {
        assert!(*action < self.seed % 5);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed ^ action << 32);
        self.seed = rng.random();
        self.score += rng.random_range(-9..=9);
        self.turns_left -= 1;
    }

    fn score(&self) -> i32 {
        self.score
    }
}

fn beam(width: usize, depth: usize) -> BeamPolicy {
    BeamPolicy::new(width, depth).unwrap()
}

#[test]
fn greedy_and_a_wide_beam_match_brute_force() {
    for game in Tree::all() {
        let outlook = |action: Option<u64>, depth: usize| {
            action.map_or(game.score, |action| game.after(action).best(depth - 1))
        };
        assert_eq!(outlook(GreedyPolicy.choose(&game), 1), game.best(1));
        for depth in [1, 2, 3, usize::MAX] {
            assert_eq!(
                outlook(beam(usize::MAX, depth).choose(&game), depth),
                game.best(depth)
            );
        }
        assert_eq!(beam(256, 5).play_out(game.clone()).score, game.best(5));
    }
}

#[test]
fn a_beam_of_one_line_or_with_no_time_is_greedy() {
    let mut hurried = beam(100, usize::MAX).with_time_limit(Duration::ZERO);
    for maze in SMALL.boards(1).take(500) {
        assert_eq!(beam(1, 4).choose(&maze), GreedyPolicy.choose(&maze));
        assert_eq!(hurried.choose(&maze), GreedyPolicy.choose(&maze));
    }
}

#[test]
fn a_time_limit_ends_the_search_of_an_endless_game() {
    let maze = Rules {
        turns: u32::MAX,
        ..SMALL
    }
    .boards(0)
    .next()
    .unwrap();
    let mut policy = beam(100, usize::MAX).with_time_limit(Duration::from_millis(5));
    assert!(policy.choose(&maze).is_some());
}

#[test]
fn there_is_no_choice_exactly_when_the_game_is_over_or_stuck() {
    let policies: [&mut dyn Policy<Tree>; 3] = [
        &mut RandomPolicy::new(0),
        &mut GreedyPolicy,
        &mut beam(2, 3),
    ];
    for policy in policies {
        for game in Tree::all() {
            let is_stuck = game.is_over() || game.legal_actions().into_iter().next().is_none();
            assert_eq!(policy.choose(&game).is_none(), is_stuck);
        }
    }
}

#[test]
fn random_choices_are_even_and_follow_the_seed() {
    let game = Tree::all().nth(4).unwrap();
    let choices = |seed| {
        let mut policy = RandomPolicy::new(seed);
        Vec::from_iter((0..4_000).map(|_| policy.choose(&game).unwrap()))
    };
    assert_eq!(choices(1), choices(1));
    assert_ne!(choices(1), choices(2));
    for action in 0..4 {
        assert!(
            (900..1_100).contains(
                &choices(1)
                    .iter()
                    .filter(|&&chosen| chosen == action)
                    .count()
            )
        );
    }
}

#[test]
fn a_beam_that_sees_nothing_is_refused() {
    assert!(
        BeamPolicy::new(0, 3)
            .unwrap_err()
            .to_string()
            .contains("width 0 and depth 3")
    );
    assert!(BeamPolicy::new(3, 0).is_err());
}

#[test]
fn the_number_maze_means_match_an_independent_simulation() {
    let means = [
        (SMALL.mean_score(RandomPolicy::new(!0), 0, 10_000), 12.7),
        (SMALL.mean_score(GreedyPolicy, 0, 10_000), 23.5),
        (SMALL.mean_score(beam(64, 4), 0, 10_000), 25.3),
    ];
    for (mean, expected) in means {
        assert!((mean - expected).abs() < 0.2, "{mean} is not {expected}");
    }
}

#[test]
fn beam_beats_greedy_on_a_large_board() {
    let large = Rules {
        rows: 30,
        columns: 30,
        turns: 100,
    };
    assert!(large.mean_score(beam(64, 4), 0, 20) > large.mean_score(GreedyPolicy, 0, 20));
}
