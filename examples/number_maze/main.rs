//! Three ways to plan turns, compared on a game of collecting numbers.
//!
//! `cargo run --example number_maze -- --rows 30 --columns 30 --turns 100 --boards 100`

mod maze;

use bevy::prelude::Result;
use bevy_navgraph::turns::{BeamPolicy, GreedyPolicy, Policy, RandomPolicy, TurnState};
use clap::{Parser, builder::RangedU64ValueParser};
use maze::Rules;

/// Plays one game by beam search, then prints each policy's mean score.
#[derive(Parser)]
struct Options {
    /// The board's height.
    #[arg(long, default_value_t = 3, value_parser = from_one_to(1_000))]
    rows: usize,
    /// The board's width.
    #[arg(long, default_value_t = 4, value_parser = from_one_to(1_000))]
    columns: usize,
    /// How many moves a game lasts.
    #[arg(long, default_value_t = 4)]
    turns: u32,
    /// How many boards each mean is taken over.
    #[arg(long, default_value_t = 10_000, value_parser = from_one_to(1_000_000_000))]
    boards: usize,
    /// Decides the boards and the random moves.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many lines of play the beam keeps.
    #[arg(long, default_value_t = 64)]
    beam_width: usize,
    /// How many turns the beam looks ahead.
    #[arg(long, default_value_t = 4)]
    beam_depth: usize,
}

fn from_one_to(most: u64) -> RangedU64ValueParser<usize> {
    (1..=most).into()
}

fn main() -> Result {
    let Options {
        rows,
        columns,
        turns,
        boards,
        seed,
        beam_width,
        beam_depth,
    } = Options::parse();
    let rules = Rules {
        rows,
        columns,
        turns,
    };
    let mut beam = BeamPolicy::new(beam_width, beam_depth)?;

    let mut maze = rules.boards(seed).next().expect("the boards never run out");
    println!("{maze}");
    while let Some(step) = beam.choose(&maze) {
        maze.advance(&step);
        println!("{maze}");
    }

    // A seed of its own keeps the moves independent of the boards.
    let random = RandomPolicy::new(!seed);
    println!("Mean score over {boards} boards");
    println!("random {:.2}", rules.mean_score(random, seed, boards));
    println!("greedy {:.2}", rules.mean_score(GreedyPolicy, seed, boards));
    println!("beam {:.2}", rules.mean_score(beam, seed, boards));
    Ok(())
}
