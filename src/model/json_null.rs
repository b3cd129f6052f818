//! Reading the numbers that JSON cannot hold.
//!
//! `serde_json` writes every number that is not finite as `null`, and then refuses to read that. Here it is
//! read as infinity, which is right for a limit that was never set. Any other such number was refused
//! before it was saved, and must not cost a player the whole file.

use std::any::TypeId;

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistration, TypeRegistry, Typed,
        serde::{ReflectDeserializerProcessor, TypedReflectDeserializer},
    },
};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error},
};

pub(super) fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number")]
    enum Written {
        Number(f32),
        Null,
    }
    // A binary format holds any number, and cannot say what type comes next.
    if !deserializer.is_human_readable() {
        return f32::deserialize(deserializer);
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Number(number) => number,
        Written::Null => f32::INFINITY,
    })
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Coordinate(#[serde(deserialize_with = "number")] f32);

pub(super) fn vec2<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename = "Vec2")]
    struct Written(Coordinate, Coordinate);
    Written::deserialize(deserializer).map(|Written(x, y)| Vec2::new(x.0, y.0))
}

pub(super) fn vec3<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename = "Vec3")]
    struct Written(Coordinate, Coordinate, Coordinate);
    Written::deserialize(deserializer).map(|Written(x, y, z)| Vec3::new(x.0, y.0, z.0))
}

struct NullAsInfinity;

impl ReflectDeserializerProcessor for NullAsInfinity {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        Ok(Ok(match registration.type_id() {
            id if id == TypeId::of::<f32>() => Box::new(number(deserializer)?),
            id if id == TypeId::of::<Vec2>() => Box::new(vec2(deserializer)?),
            id if id == TypeId::of::<Vec3>() => Box::new(vec3(deserializer)?),
            _ => return Ok(Err(deserializer)),
        }))
    }
}

/// Reads a value field by field, as Bevy would.
pub(crate) fn reflected<'de, T: FromReflect + Typed, D: Deserializer<'de>>(
    deserializer: D,
    registry: &TypeRegistry,
) -> Result<T, D::Error> {
    // The registry's own entry would lead back here.
    let bare = TypeRegistration::of::<T>();
    let value = TypedReflectDeserializer::with_processor(&bare, registry, &mut NullAsInfinity)
        .deserialize(deserializer)?;
    T::from_reflect(&*value)
        .ok_or_else(|| D::Error::custom(format_args!("this `{}` lacks a field", T::type_path())))
}

/// Has scenes read these types with [`reflected`]. Each also needs `#[reflect(DeserializeWithRegistry)]`.
macro_rules! read_null_as_infinity {
    ($($reflected:ty),+) => {$(
        impl<'de> bevy::reflect::serde::DeserializeWithRegistry<'de> for $reflected {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
                registry: &bevy::reflect::TypeRegistry,
            ) -> Result<Self, D::Error> {
                $crate::model::json_null::reflected(deserializer, registry)
            }
        }
    )+};
}
pub(crate) use read_null_as_infinity;
