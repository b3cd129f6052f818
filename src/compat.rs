//! All that differs between Bevy 0.19 and 0.20. The build script in `bevy_0_20/` sets the flag.

pub(crate) use version::*;

#[cfg(not(bevy_0_20))]
mod version {
    pub use bevy::math::bounding::{Aabb2d, BoundingVolume, IntersectsVolume};
    use bevy::prelude::*;

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add, C>;
    pub type OnInsert<'w, 't, C> = On<'w, 't, Insert, C>;
    pub type OnRemove<'w, 't, C> = On<'w, 't, Remove, C>;
}

#[cfg(bevy_0_20)]
mod version {
    use bevy::prelude::*;
    pub use bevy::shape::{Aabb2d, BoundingVolume, IntersectsVolume};

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add<C>>;
    pub type OnInsert<'w, 't, C> = On<'w, 't, Insert<C>>;
    pub type OnRemove<'w, 't, C> = On<'w, 't, Remove<C>>;
}
