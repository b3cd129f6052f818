//! All that differs between Bevy 0.19 and 0.20. The build script in `bevy_0_20/` sets the flag.

pub(crate) use version::*;

#[cfg(not(bevy_0_20))]
mod version {
    pub use bevy::math::bounding::{Aabb2d, BoundingVolume, IntersectsVolume};
    use bevy::prelude::*;

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add, C>;
    pub type OnInsert<'w, 't, C> = On<'w, 't, Insert, C>;
    pub type OnRemove<'w, 't, C> = On<'w, 't, Remove, C>;

    /// What `with_settings` does to the settings of this handle's loader.
    pub fn meta_transform(handle: &UntypedHandle) -> Option<&bevy::asset::meta::MetaTransform> {
        handle.meta_transform()
    }
}

#[cfg(bevy_0_20)]
mod version {
    use bevy::prelude::*;
    pub use bevy::shape::{Aabb2d, BoundingVolume, IntersectsVolume};

    pub type OnAdd<'w, 't, C> = On<'w, 't, Add<C>>;
    pub type OnInsert<'w, 't, C> = On<'w, 't, Insert<C>>;
    pub type OnRemove<'w, 't, C> = On<'w, 't, Remove<C>>;

    /// The asset server keeps it private.
    pub fn meta_transform(_: &UntypedHandle) -> Option<&bevy::asset::meta::MetaTransform> {
        None
    }
}
