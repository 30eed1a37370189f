//! The bundled resource schemas, read in place. `specs/cloudformation/README.md` describes the layout.

use std::sync::{LazyLock, OnceLock};

use super::TypeSchema;
use crate::document;

static BUNDLE: &[u8] = include_bytes!("../../../specs/cloudformation/types.bin");

static UNPACKED: LazyLock<Vec<OnceLock<Option<Box<TypeSchema>>>>> =
    LazyLock::new(|| (0..len()).map(|_| OnceLock::new()).collect());

fn word(index: usize) -> usize {
    let bytes = BUNDLE.get(4 * index..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

fn len() -> usize {
    word(0)
}

/// Names and schemas alternate.
fn part(index: usize) -> &'static [u8] {
    BUNDLE.get(word(index + 1)..word(index + 2)).unwrap_or_default()
}

fn name(index: usize) -> &'static str {
    str::from_utf8(part(2 * index)).unwrap_or_default()
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    (0..len()).map(name)
}

pub(super) fn get(type_name: &str) -> Option<&'static TypeSchema> {
    let (mut low, mut high) = (0, len());
    while low < high {
        let middle = low.midpoint(high);
        match name(middle).cmp(type_name) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => return UNPACKED.get(middle)?.get_or_init(|| unpack(middle)).as_deref(),
        }
    }
    None
}

fn unpack(index: usize) -> Option<Box<TypeSchema>> {
    let json = miniz_oxide::inflate::decompress_to_vec(part(2 * index + 1)).ok()?;
    let tree = document::parse_json(str::from_utf8(&json).ok()?).ok()?;
    TypeSchema::new(tree).ok().map(Box::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_found_and_compiles() {
        assert_eq!(names().filter(|name| get(name).is_none()).collect::<Vec<_>>(), [""; 0]);
        assert!(len() > 1900 && get("AWS::S3::Buckets").is_none());
    }
}
