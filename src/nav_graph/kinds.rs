//! The list of the kinds of map, and static dispatch on it.

use std::ops::{Deref, DerefMut};

use super::map::NavGraph;
use crate::{
    grid::NavGrid,
    index::MapCache,
    model::{PathError, Place, Surface, Traveller},
    plan::MapKind,
    waypoints::WaypointGraph,
};

/// A kind of map that a [`NavGraph`] can hold.
pub(super) trait Listed: MapKind {
    /// The map, if it is of this kind.
    fn downcast(map: &Map) -> Option<&Self>;

    fn downcast_mut(map: &mut Map) -> Option<&mut Self>;

    fn cache<'a>(&self, caches: &'a SearchCache) -> &'a MapCache<Self::View>;
}

/// Defines all that has a part for each kind. `$d` is a `$`, which the inner macro needs.
macro_rules! map_kinds {
    ($d:tt $($field:ident: $variant:ident($kind:ty),)*) => {
        #[derive(Clone, Debug)]
        pub(crate) enum Map {
            $($variant($kind),)*
        }

        /// What a map and its snapshots share to run queries. Only the map's own kind's is filled.
        #[derive(Default)]
        pub(crate) struct SearchCache {
            $($field: MapCache<<$kind as MapKind>::View>,)*
        }

        $(
            impl From<$kind> for NavGraph {
                fn from(map: $kind) -> Self {
                    Self::new(Map::$variant(map))
                }
            }

            impl Listed for $kind {
                fn downcast(map: &Map) -> Option<&Self> {
                    if let Map::$variant(map) = map { Some(map) } else { None }
                }

                fn downcast_mut(map: &mut Map) -> Option<&mut Self> {
                    if let Map::$variant(map) = map { Some(map) } else { None }
                }

                #[inline]
                fn cache<'a>(&self, caches: &'a SearchCache) -> &'a MapCache<Self::View> {
                    &caches.$field
                }
            }
        )*

        /// Holds a map's [`Surface`] without allocating, and dereferences to it.
        pub(crate) enum MapSurface<'a> {
            $($variant(<$kind as MapKind>::Surface<'a>),)*
        }

        impl<'a> MapSurface<'a> {
            /// `start` is exempt from the traveller's avoided places.
            #[inline]
            pub fn new(
                nav: &'a NavGraph,
                traveller: &Traveller,
                start: Option<Place>,
            ) -> Result<Self, PathError> {
                let id = traveller.profile;
                let profile = nav.profile(id).ok_or(PathError::UnknownProfile(id))?;
                Ok(match &nav.map {
                    $(Map::$variant(map) => Self::$variant(map.surface(traveller, profile, start)?),)*
                })
            }
        }

        impl<'a> Deref for MapSurface<'a> {
            type Target = dyn Surface + 'a;

            #[inline]
            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$variant(surface) => surface,)*
                }
            }
        }

        impl DerefMut for MapSurface<'_> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self {
                    $(Self::$variant(surface) => surface,)*
                }
            }
        }

        /// `with_map!(&nav.map, map => body)` compiles `body` once for each kind, with `map` as that
        /// kind's own type.
        macro_rules! with_map {
            ($d map:expr, $d inner:ident => $d body:expr) => {
                match $d map {
                    $(crate::nav_graph::Map::$variant($d inner) => $d body,)*
                }
            };
        }
        pub(super) use with_map;
    };
}

#[cfg(feature = "mesh")]
map_kinds! {$
    grid: Grid(NavGrid),
    waypoints: Waypoints(WaypointGraph),
    mesh: Mesh(crate::mesh::NavMesh),
}

#[cfg(not(feature = "mesh"))]
map_kinds! {$
    grid: Grid(NavGrid),
    waypoints: Waypoints(WaypointGraph),
}
