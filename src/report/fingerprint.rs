//! Names for findings that survive edits elsewhere in the file.

use foldhash::HashMap;

use super::Row;

/// Hands out fingerprints in report order. CI services store them, so the recipe never changes.
#[derive(Default)]
pub(super) struct Fingerprints {
    seen: HashMap<u64, u32>,
}

impl Fingerprints {
    pub fn next(&mut self, row: &Row<'_>) -> String {
        let label = &row.entry.label;
        let (file, path) = (row.portable_file(), row.finding.path.to_string());
        let parts =
            [Some(file.as_str()), label.kind(), label.namespace(), label.name(), Some(row.finding.rule()), Some(&path)];
        let hash = fnv1a(parts.into_iter().flat_map(|part| part.unwrap_or_default().bytes().chain([0])));
        let occurrence = self.seen.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash:016x}-{occurrence}")
    }
}

fn fnv1a(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_published_test_vector() {
        assert_eq!(super::fnv1a("foobar".bytes()), 0x8594_4171_f739_67e8);
    }
}
