//! What a map's last few edits have changed.

use std::{collections::VecDeque, sync::OnceLock};

use crate::model::Changes;

/// What is older than this many edits counts as changed everywhere.
const MAX_EDITS: usize = 128;

struct Edit {
    /// The version that it was made to.
    from: u64,
    changes: Changes,
    /// With those of all later edits. It is worked out only if something lags that far behind.
    until_now: OnceLock<Changes>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct EditHistory(VecDeque<Edit>);

impl EditHistory {
    pub fn push(&mut self, from: u64, changes: Changes) {
        if self.0.len() == MAX_EDITS {
            self.0.pop_front();
        }
        for edit in &mut self.0 {
            edit.until_now.take();
        }
        self.0.push_back(Edit {
            from,
            changes,
            until_now: OnceLock::new(),
        });
    }

    /// All that has changed since `version`, if that is remembered.
    #[inline]
    pub fn since(&self, version: u64) -> Option<&Changes> {
        let index = match self.0.back()?.from <= version {
            true => self.0.len() - 1,
            false => (self.0.partition_point(|edit| edit.from <= version)).checked_sub(1)?,
        };
        Some(self.since_index(index))
    }

    fn since_index(&self, index: usize) -> &Changes {
        let edit = &self.0[index];
        if index + 1 == self.0.len() {
            return &edit.changes;
        }
        (edit.until_now).get_or_init(|| edit.changes.followed_by(self.since_index(index + 1)))
    }
}
