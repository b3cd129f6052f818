//! Checks that an error names the bad value.

use std::fmt::Display;

use super::assert_says;

pub const BAD_NUMBERS: [f32; 4] = [f32::NAN, -1.5, f32::INFINITY, f32::NEG_INFINITY];

#[track_caller]
pub fn assert_names<T>(result: Result<T, impl Display>, what: &str, value: f32) {
    assert_says(result, &format!("{what} is {value},"));
}
