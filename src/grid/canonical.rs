//! The canonical ordering of paths on a uniform grid (Sturtevant and Rabin, 2016).
//!
//! Of the many equally short paths between two cells, it keeps only the one that takes its diagonal
//! steps first. That path goes straight on, or turns round the corner of a wall just passed.

use super::movement::{DIRECTIONS, direction_of};

/// The directions worth trying, by the `Via` that a cell was reached by and by its legal steps.
pub(super) type Turns = [[u8; 256]; 16];

/// Every legal step, for where paths of equal length do not cost the same.
pub(super) static ALL_TURNS: Turns = turns(false);

pub(super) static CANONICAL_TURNS: Turns = turns(true);

const fn turns(is_canonical: bool) -> Turns {
    let mut turns = [[0; 256]; 16];
    let mut case = 0;
    while case < 16 * 256 {
        let (via, legal) = (case / 256, (case % 256) as u8);
        let wanted = if is_canonical && via < 8 {
            onward(DIRECTIONS[via].x, DIRECTIONS[via].y, legal)
        } else {
            u8::MAX
        };
        turns[via][legal as usize] = legal & wanted;
        case += 1;
    }
    turns
}

const fn onward(x: i32, y: i32, legal: u8) -> u8 {
    let ahead = 1 << direction_of(x, y);
    if x != 0 && y != 0 {
        return ahead | 1 << direction_of(x, 0) | 1 << direction_of(0, y);
    }
    ahead | round_corner(x, y, y, x, legal) | round_corner(x, y, -y, -x, legal)
}

const fn round_corner(x: i32, y: i32, side_x: i32, side_y: i32, legal: u8) -> u8 {
    // The cells behind and beside are open, so an illegal step between them means a wall.
    if legal >> direction_of(side_x - x, side_y - y) & 1 == 1 {
        return 0;
    }
    1 << direction_of(side_x, side_y) | 1 << direction_of(side_x + x, side_y + y)
}
