//! The game: walk a board of numbers for a few turns, collecting each at most once.

use std::{fmt, rc::Rc};

use bevy_navgraph::turns::{Policy, TurnState};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub rows: usize,
    pub columns: usize,
    pub turns: u32,
}

impl Rules {
    /// An endless run of boards, which is the same for the same seed.
    pub fn boards(self, seed: u64) -> impl Iterator<Item = Maze> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        std::iter::repeat_with(move || {
            let cells = self.rows * self.columns;
            let mut points: Vec<u8> = (0..cells).map(|_| rng.random_range(0..=9)).collect();
            let player = rng.random_range(0..cells);
            points[player] = 0;
            Maze {
                rules: self,
                points: points.into(),
                visited: vec![0; cells.div_ceil(64)],
                player,
                turn: 0,
                score: 0,
            }
        })
    }

    /// What a policy scores on average over the first `count` boards.
    pub fn mean_score(self, mut policy: impl Policy<Maze>, seed: u64, count: usize) -> f64 {
        let games = self
            .boards(seed)
            .take(count)
            .map(|maze| policy.play_out(maze));
        games.map(|end| f64::from(end.score)).sum::<f64>() / count as f64
    }
}

#[derive(Clone, Debug)]
pub struct Maze {
    rules: Rules,
    /// What each cell was worth at the start, row by row. Policies clone a state for every move that
    /// they consider, so this is shared.
    points: Rc<[u8]>,
    /// A bit for each cell.
    visited: Vec<u64>,
    player: usize,
    turn: u32,
    score: u32,
}

impl Maze {
    fn worth(&self, cell: usize) -> u8 {
        let is_visited = self.visited[cell / 64] & 1 << (cell % 64) != 0;
        if is_visited { 0 } else { self.points[cell] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Up,
    Down,
    Left,
    Right,
}

impl TurnState for Maze {
    type Action = Step;
    type Score = u32;

    fn is_over(&self) -> bool {
        self.turn == self.rules.turns
    }

    fn legal_actions(&self) -> impl IntoIterator<Item = Step> {
        let Rules { rows, columns, .. } = self.rules;
        let (row, column) = (self.player / columns, self.player % columns);
        let steps = [
            (column > 0).then_some(Step::Left),
            (column + 1 < columns).then_some(Step::Right),
            (row > 0).then_some(Step::Up),
            (row + 1 < rows).then_some(Step::Down),
        ];
        steps.into_iter().flatten()
    }

    fn advance(&mut self, step: &Step) {
        match step {
            Step::Up => self.player -= self.rules.columns,
            Step::Down => self.player += self.rules.columns,
            Step::Left => self.player -= 1,
            Step::Right => self.player += 1,
        }
        self.score += u32::from(self.worth(self.player));
        self.visited[self.player / 64] |= 1 << (self.player % 64);
        self.turn += 1;
    }

    fn score(&self) -> u32 {
        self.score
    }
}

impl fmt::Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "turn {}, score {}", self.turn, self.score)?;
        for cell in 0..self.points.len() {
            match self.worth(cell) {
                _ if cell == self.player => write!(f, "@")?,
                0 => write!(f, ".")?,
                points => write!(f, "{points}")?,
            }
            if (cell + 1) % self.rules.columns == 0 {
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
