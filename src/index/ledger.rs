//! The count of the memory that has been built for one map.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// What memory is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    View,
    Index,
    Field,
}

#[derive(Default)]
struct Account {
    bytes: AtomicUsize,
    charges: AtomicUsize,
    charges_ever: AtomicUsize,
}

/// The sum of every live [`Charge`]. A thing is counted for as long as it exists, whoever holds it.
#[derive(Default)]
pub(crate) struct Ledger {
    /// By [`Use`].
    accounts: [Account; 3],
    peak: AtomicUsize,
    /// The most that [`Self::essential_bytes`] has been lately.
    recent_essential: AtomicUsize,
}

impl Ledger {
    pub fn charge(self: &Arc<Self>, usage: Use, bytes: usize) -> Charge {
        let account = &self.accounts[usage as usize];
        account.charges.fetch_add(1, Relaxed);
        account.charges_ever.fetch_add(1, Relaxed);
        let charge = Charge {
            ledger: self.clone(),
            usage,
            bytes: AtomicUsize::new(0),
        };
        charge.set(bytes);
        charge
    }

    pub fn bytes(&self, usage: Use) -> usize {
        self.accounts[usage as usize].bytes.load(Relaxed)
    }

    /// How many things are counted.
    pub fn count(&self, usage: Use) -> usize {
        self.accounts[usage as usize].charges.load(Relaxed)
    }

    /// How many things have ever been counted.
    pub fn count_ever(&self, usage: Use) -> usize {
        self.accounts[usage as usize].charges_ever.load(Relaxed)
    }

    pub fn total(&self) -> usize {
        self.essential_bytes() + self.bytes(Use::Index)
    }

    /// The most that [`Self::total`] has ever been.
    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    /// All but the indexes, which get only what is left.
    #[inline]
    pub fn essential_bytes(&self) -> usize {
        self.bytes(Use::View) + self.bytes(Use::Field)
    }

    /// What an index should leave free, or it would soon be evicted.
    pub(super) fn recent_essential_bytes(&self) -> usize {
        self.recent_essential.load(Relaxed)
    }

    /// Called once a frame, it halves the recent peak in about ten seconds.
    pub(super) fn age(&self) {
        let recent = self.recent_essential_bytes();
        let aged = (recent - recent.div_ceil(1024)).max(self.essential_bytes());
        self.recent_essential.store(aged, Relaxed);
    }
}

/// Some bytes that are counted until this is dropped.
pub(crate) struct Charge {
    ledger: Arc<Ledger>,
    usage: Use,
    bytes: AtomicUsize,
}

impl Charge {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn set(&self, bytes: usize) {
        let (ledger, old) = (&self.ledger, self.bytes.swap(bytes, Relaxed));
        let account = &ledger.accounts[self.usage as usize];
        account.bytes.fetch_add(bytes.wrapping_sub(old), Relaxed);
        if bytes > old {
            ledger.peak.fetch_max(ledger.total(), Relaxed);
            (ledger.recent_essential).fetch_max(ledger.essential_bytes(), Relaxed);
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
        let account = &self.ledger.accounts[self.usage as usize];
        account.charges.fetch_sub(1, Relaxed);
    }
}
