//! Keeping nodes from one revision of a map to the next.

use bevy::prelude::*;

/// How one revision of a map numbers its nodes. A node that is kept for later must be kept with this,
/// since a map that grows or slides numbers them afresh. Only the map's own kind can read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Numbering {
    pub first: IVec2,
    pub size: UVec2,
}
