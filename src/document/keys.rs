//! The keys of a finished tree: which of them repeat, and what makes the others quick to find.

use super::tree::key_bit;
use super::{Node, NodeId, Tree, ValueKind};
use crate::format::words;

/// A mapping of more keys is wide: its keys are sorted, so that no look-up in a loop can take quadratic time.
const NARROW: usize = 31;

/// A key, after the nearest earlier one with the same text.
type Repeats = Vec<(NodeId, NodeId)>;

pub(super) fn index(tree: &mut Tree) {
    let (mut repeats, mut sorted_keys) = Default::default();
    for id in 0..tree.slots.len() {
        let node = tree.node(id as NodeId);
        match node.kind() {
            ValueKind::Object if node.len() > NARROW => index_wide(node, &mut repeats, &mut sorted_keys),
            ValueKind::Object => tree.slots[id].text = !index_narrow(node, &mut repeats),
            _ => {}
        }
    }
    for &(earlier, _) in &repeats {
        let key = &mut tree.slots[earlier as usize];
        key.shadowed = true;
        let mapping = key.parent;
        tree.slots[mapping as usize].len -= 1;
    }
    repeats.sort_unstable_by_key(|&(_, later)| later);
    (tree.duplicates, tree.sorted_keys) = (repeats, sorted_keys);
}

/// Returns the bits that the keys have, which are too few to be all.
fn index_narrow(mapping: Node<'_>, repeats: &mut Repeats) -> u32 {
    let keys = mapping.written_pairs().map(|(key, _)| key);
    let mut bits = 0;
    for key in keys.clone() {
        let text = mapping.tree.bytes(key.slot());
        if bits & key_bit(text) != 0 {
            let earlier = keys.clone().take_while(|earlier| earlier.id != key.id);
            let same = earlier.filter(|earlier| words::same(mapping.tree.bytes(earlier.slot()), text));
            repeats.extend(same.last().map(|earlier| (earlier.id, key.id)));
        }
        bits |= key_bit(text);
    }
    bits
}

#[cold]
fn index_wide(mapping: Node<'_>, repeats: &mut Repeats, sorted_keys: &mut Vec<NodeId>) {
    let order = |key| mapping.tree.key_order(key);
    let mut keys: Vec<_> = mapping.written_pairs().map(|(key, _)| key.id).collect();
    keys.sort_by_key(|&key| order(key));
    for same in keys.chunk_by(|&one, &next| order(one) == order(next)) {
        repeats.extend(same.windows(2).map(|pair| (pair[0], pair[1])));
        sorted_keys.extend(same.last());
    }
}

/// The value under `key` in a wide mapping.
#[cold]
pub(super) fn search_wide<'a>(mapping: Node<'a>, key: &str) -> Option<Node<'a>> {
    let (tree, wanted) = (mapping.tree, (mapping.id, key.len(), key.as_bytes()));
    let found = tree.sorted_keys.binary_search_by(|&other| tree.key_order(other).cmp(&wanted)).ok()?;
    Some(tree.node(tree.sorted_keys[found] + 1))
}

#[cfg(test)]
mod tests {
    use crate::document::parse_json;

    #[test]
    fn the_last_of_equal_keys_is_found_at_any_width() {
        for width in [3, 30, 31, 32, 500] {
            let entries: String = (0..width).map(|key| format!(r#""k{key}": {key}, "#)).collect();
            let mapping = format!(r#"{{{entries}"k1": -1}}"#);
            let tree = parse_json(&format!("[{mapping}, {}]", mapping.replace('k', "other"))).unwrap();
            let (first, second) = (tree.root().items().next().unwrap(), tree.root().items().last().unwrap());
            for key in 0..width {
                assert_eq!(first.get(&format!("k{key}")).unwrap().as_i64(), Some(if key == 1 { -1 } else { key }));
            }
            assert!(first.get("other0").is_none() && second.get("other0").is_some() && tree.root().get("k0").is_none());
            assert_eq!((first.len(), tree.duplicate_keys().count()), (width as usize, 2));
        }
    }
}
