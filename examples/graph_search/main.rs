//! The classic searches on three kinds of graph: stored roads, a puzzle's states and a tech tree.
//!
//! `cargo run --example graph_search`

mod puzzle;
mod roads;

use bevy::prelude::*;
use bevy_navgraph::{
    prelude::*,
    search::{StateSearch, dependency_order},
};
use puzzle::SlidingPuzzle;

fn main() -> Result {
    let nav = roads::map()?;
    println!("From (0,0) to (4,4)");
    for (name, algorithm) in roads::ALGORITHMS {
        println!(
            "{name}: {}",
            roads::describe_path(&nav, Vec2::splat(4.0), algorithm)
        );
    }
    println!("\nFrom (0,0) to an island at (0,4)");
    println!(
        "{}",
        roads::describe_path(&nav, roads::ISLAND, Algorithm::Auto)
    );

    let solution = StateSearch::new(100_000).solve(&SlidingPuzzle, [4, 1, 3, 7, 2, 6, 5, 8, 0])?;
    println!(
        "\nA sliding puzzle, solved in {} moves with {} nodes expanded",
        solution.cost, solution.nodes_expanded
    );
    print_side_by_side(&solution.states);

    println!("\nA tech tree, in an order that can be researched");
    println!("{}", dependency_order("knights", prerequisites)?.join(", "));
    Ok(())
}

fn prerequisites(technology: &&str) -> Vec<&'static str> {
    match *technology {
        "knights" => vec!["riding", "steel"],
        "riding" => vec!["farming"],
        "steel" => vec!["bronze", "charcoal"],
        "bronze" => vec!["mining", "fire"],
        "charcoal" => vec!["fire"],
        _ => vec![],
    }
}

fn print_side_by_side(boards: &[[u8; 9]]) {
    let symbol = |&tile: &u8| {
        if tile == 0 {
            '.'
        } else {
            char::from(b'0' + tile)
        }
    };
    for row in [0..3, 3..6, 6..9] {
        let rows = boards
            .iter()
            .map(|tiles| tiles[row.clone()].iter().map(symbol).collect());
        println!("{}", rows.collect::<Vec<String>>().join("   "));
    }
}
