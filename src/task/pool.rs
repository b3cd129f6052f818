//! Working memory that is lent out and reused.

use std::{
    ops::{Deref, DerefMut},
    sync::Mutex,
};

use super::lock::lock;

/// Spare values. It grows to the number that have been in use at one time.
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Default> Pool<T> {
    pub fn lease(&self) -> Lease<'_, T> {
        let spare = lock(&self.0).pop();
        Lease {
            value: Some(spare.unwrap_or_default()),
            pool: self,
        }
    }
}

/// A value that goes back to its [`Pool`] when dropped.
pub(crate) struct Lease<'a, T> {
    value: Option<Box<T>>,
    pool: &'a Pool<T>,
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("held until dropped")
    }
}

impl<T> DerefMut for Lease<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("held until dropped")
    }
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        lock(&self.pool.0).extend(self.value.take());
    }
}
