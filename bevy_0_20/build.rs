//! Tells `src/compat.rs` which Bevy this is. A Cargo feature could not, since a game may switch those off.

fn main() {
    println!("cargo::rustc-cfg=bevy_0_20");
    println!("cargo::rerun-if-changed=build.rs");
}
