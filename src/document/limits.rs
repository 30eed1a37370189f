//! What no real document comes near, and a hostile one would use to exhaust the stack, memory or time.

use super::error::Fault;

/// Collections within collections.
pub(crate) const DEPTH: usize = 200;
pub(super) const DOCUMENT_BYTES: usize = 200 << 20;
/// Keys and values, which take 32 bytes each however short they are written.
pub(super) const NODES: u32 = if cfg!(test) { 2_000_000 } else { 16_000_000 };
/// The text that the aliases of one document repeat.
const ALIASED_BYTES: usize = 64 << 20;

#[cold]
pub(super) fn too_deep(offset: usize) -> Fault {
    Fault::limit(offset, format!("lists and mappings are nested deeper than the limit of {DEPTH} levels"))
}

pub(super) fn too_large() -> Fault {
    Fault::limit(0, format!("the document is larger than the limit of {} MiB", DOCUMENT_BYTES >> 20))
        .help("split it into several documents")
}

#[cold]
pub(super) fn too_many_nodes() -> Fault {
    Fault::limit(0, format!("the document has more keys and values than the limit of {NODES}"))
        .help("split it into several documents")
}

/// How much of a document comes from aliases.
#[derive(Default)]
pub(super) struct AliasBudget {
    values: usize,
    aliased_values: usize,
    aliased_bytes: usize,
}

impl AliasBudget {
    pub fn count_written(&mut self) {
        self.values += 1;
    }

    /// Counts one value that the alias at `offset` repeats.
    pub fn count_aliased(&mut self, bytes: usize, offset: usize) -> Result<(), Fault> {
        self.values += 1;
        self.aliased_values += 1;
        self.aliased_bytes += bytes;
        let share = self.allowed_share();
        let passed = if self.values > 1000 && self.aliased_values as f64 > share * self.values as f64 {
            format!("{:.0}% of its values", share * 100.0)
        } else if self.aliased_bytes > ALIASED_BYTES {
            format!("{} MiB of text", ALIASED_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Fault::limit(offset, format!("aliases expand the document past the limit: they make up over {passed}")))
    }

    /// kubectl's own limit: 99% up to 400,000 values, falling evenly to 10% at four million.
    fn allowed_share(&self) -> f64 {
        let progress = (self.values as f64 - 400_000.0) / 3_600_000.0;
        0.99 - 0.89 * progress.clamp(0.0, 1.0)
    }
}
