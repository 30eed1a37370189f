//! Where a finding would stand, remembered after its tree is gone.

use super::{Finding, Region};
use crate::document::{FieldPath, LONGEST_PATH, Node, Step};
use crate::wording::shortened;

/// A path and a region in one small allocation, for findings that wait for the end of a run.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    region: Region,
    /// The steps, innermost first: `3]` for an index, `4:name` for a key with its length.
    steps: Box<str>,
}

impl Place {
    pub fn of(node: Node<'_>) -> Self {
        Self::pack(node, String::with_capacity(128))
    }

    /// The field `name`, which `parent` lacks.
    pub fn of_missing(parent: Node<'_>, name: &str) -> Self {
        Self::pack(parent, format!("{}:{name}", name.len()))
    }

    fn pack(node: Node<'_>, mut steps: String) -> Self {
        let mut number = itoa::Buffer::new();
        for step in node.lineage() {
            match (step.key(), step.index()) {
                (Some(key), _) => {
                    let key = shortened(key.text(), LONGEST_PATH);
                    steps.extend([number.format(key.len()), ":", &key]);
                }
                (_, Some(index)) => steps.extend([number.format(index), "]"]),
                _ => {}
            }
        }
        Self { region: Region::of(node), steps: steps.as_str().into() }
    }

    fn path(&self) -> FieldPath {
        let mut rest = &*self.steps;
        let mut steps: Vec<_> = std::iter::from_fn(|| {
            let (digits, marked) = rest.split_at(rest.find([':', ']'])?);
            let number = digits.parse().ok()?;
            if let Some(after) = marked.strip_prefix(']') {
                rest = after;
                return Some(Step::Index(number));
            }
            let (key, after) = marked.strip_prefix(':')?.split_at_checked(number)?;
            rest = after;
            Some(Step::Key(key.into()))
        })
        .collect();
        steps.reverse();
        FieldPath::from_steps(steps)
    }
}

impl Finding {
    pub(crate) fn at_place(self, place: &Place) -> Self {
        Self { path: place.path(), region: place.region.clone(), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_restores_path_and_region() {
        let tree = crate::document::parse_json(r#"{"a": [0, {"2:é]": {"": 1}}]}"#).unwrap();
        let finding = || Finding::error("rule", "message");
        for node in tree.root().descendants() {
            assert_eq!(finding().at_place(&Place::of(node)), finding().at(node));
            assert_eq!(finding().at_place(&Place::of_missing(node, "x")), finding().at_missing(node, "x"));
        }
    }
}
