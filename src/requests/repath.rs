//! Whether a request should search again, and how urgently.

use super::Cause;

/// A search that is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repath {
    /// The result is valid, but there may be a better one. Such searches are rate-limited.
    Optional(Cause),
    /// The result is missing or wrong.
    Required(Cause),
}

impl Repath {
    pub fn cause(self) -> Cause {
        match self {
            Self::Optional(cause) | Self::Required(cause) => cause,
        }
    }
}

/// The repaths that have been called for since the last search began, each with its first cause.
///
/// One search serves both. They are kept apart because an arrival cancels only the required one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PendingRepaths {
    pub required: Option<Cause>,
    pub optional: Option<Cause>,
}

impl PendingRepaths {
    pub fn require(&mut self, cause: Cause) {
        self.required.get_or_insert(cause);
    }

    pub fn suggest(&mut self, cause: Cause) {
        self.optional.get_or_insert(cause);
    }

    pub fn merge(&mut self, later: Self) {
        self.required = self.required.or(later.required);
        self.optional = self.optional.or(later.optional);
    }
}
