//! Following `$ref`s within one document.

use foldhash::HashMap;

use super::{Dialect, SpecError};
use crate::document::{Node, NodeId, ValueKind};
use crate::wording::quote;

const LONGEST_CHAIN: usize = 32;

/// The type names of Swagger 1.2, where any other `type` names a model.
const PRIMITIVES: [&str; 7] = ["string", "integer", "number", "boolean", "array", "object", "any"];

/// Keywords that say nothing about which values are valid.
const ANNOTATIONS: [&str; 8] =
    ["description", "title", "default", "example", "examples", "deprecated", "readOnly", "$comment"];

pub(super) struct References<'t> {
    document: Node<'t>,
    dialect: Dialect,
    /// From draft 2019-09 on, the keywords beside a `$ref` apply too.
    keeps_siblings: bool,
    /// The items of each list that a pointer has passed through, since some have thousands.
    lists: HashMap<NodeId, Vec<Node<'t>>>,
    /// What each schema that a `$ref` has led to stands for in turn, since thousands may lead to one.
    onward: HashMap<NodeId, Option<Node<'t>>>,
    anchors: Option<HashMap<&'t str, Node<'t>>>,
}

impl<'t> References<'t> {
    pub fn new(document: Node<'t>, dialect: Dialect) -> Self {
        let keeps_siblings = document.str_at("$schema").is_some_and(|draft| draft.contains("/draft/20"));
        Self { document, dialect, keeps_siblings, lists: HashMap::default(), onward: HashMap::default(), anchors: None }
    }

    /// The schema that `schema` stands for: itself, unless it only points to another.
    pub fn follow(&mut self, schema: Node<'t>) -> Result<Node<'t>, SpecError> {
        if self.dialect == Dialect::Crd {
            return Ok(schema);
        }
        let Some(mut current) = self.stands_for(schema)? else { return Ok(schema) };
        for _ in 1..LONGEST_CHAIN {
            let next = match self.onward.get(&current.id()) {
                Some(&known) => known,
                None => self.stands_for(current)?,
            };
            self.onward.insert(current.id(), next);
            match next {
                Some(next) => current = next,
                None => return Ok(current),
            }
        }
        Err(SpecError::at(schema, "this `$ref` leads back to itself, or through too many others"))
    }

    fn stands_for(&mut self, schema: Node<'t>) -> Result<Option<Node<'t>>, SpecError> {
        Ok(match self.target(schema)? {
            Some(target) if !self.keeps_siblings || has_only(schema, "$ref") => Some(target),
            _ => sole_branch(schema),
        })
    }

    /// What the `$ref` of `schema` points to. A reference to another document is not followed.
    pub fn target(&mut self, schema: Node<'t>) -> Result<Option<Node<'t>>, SpecError> {
        let found = match (self.dialect, schema.str_at("$ref")) {
            (Dialect::Crd, _) => return Ok(None),
            (Dialect::Swagger12, reference) => {
                let name = reference.or(schema.str_at("type").filter(|name| !PRIMITIVES.contains(name)));
                // Real specs of this age name types, such as `*v1.HostPathType`, that they do not define.
                return Ok(name.and_then(|name| self.child(self.document.get("models")?, name)));
            }
            (_, reference) => match reference.and_then(|reference| self.fragment(reference)) {
                None => return Ok(None),
                Some(pointer) if pointer.is_empty() || pointer.starts_with('/') => self.pointer(pointer),
                Some(anchor) => self.anchor(anchor),
            },
        };
        let reference = schema.str_at("$ref").unwrap_or_default();
        found.map(Some).ok_or_else(|| SpecError::at(schema, format!("`$ref` {} points to nothing", quote(reference))))
    }

    /// The `$ref` of `schema`, if it is to another document.
    pub fn foreign(&self, schema: Node<'t>) -> Option<&'t str> {
        schema.str_at("$ref").filter(|reference| self.fragment(reference).is_none())
    }

    /// The part after `#`, if the reference is to this document.
    fn fragment(&self, reference: &'t str) -> Option<&'t str> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let own_address = || self.document.str_at("$id").map(|id| id.trim_end_matches('#'));
        (address.is_empty() || own_address() == Some(address)).then_some(fragment)
    }

    fn pointer(&mut self, pointer: &str) -> Option<Node<'t>> {
        pointer.split('/').skip(1).try_fold(self.document, |node, step| self.child(node, &unescape(step)))
    }

    fn child(&mut self, parent: Node<'t>, step: &str) -> Option<Node<'t>> {
        if parent.kind() != ValueKind::Array {
            return parent.get(step);
        }
        let items = self.lists.entry(parent.id()).or_insert_with(|| parent.items().collect());
        items.get(step.parse::<usize>().ok()?).copied()
    }

    fn anchor(&mut self, name: &str) -> Option<Node<'t>> {
        let anchored = |node: Node<'t>| {
            let by_id = || node.str_at("$id").or(node.str_at("id"))?.strip_prefix('#');
            Some((node.str_at("$anchor").or_else(by_id)?, node))
        };
        let document = self.document;
        self.anchors.get_or_insert_with(|| document.descendants().filter_map(anchored).collect()).get(name).copied()
    }
}

/// OpenAPI v3 wraps a `$ref` in `allOf` in order to describe it.
fn sole_branch(schema: Node<'_>) -> Option<Node<'_>> {
    schema.get("allOf").filter(|branches| branches.len() == 1 && has_only(schema, "allOf"))?.items().next()
}

fn has_only(schema: Node<'_>, keyword: &str) -> bool {
    schema.entries().all(|(key, _)| key == keyword || ANNOTATIONS.contains(&key) || key.starts_with("x-"))
}

/// Undoes the escapes of a URL fragment, then those of a JSON pointer.
fn unescape(step: &str) -> String {
    let mut pieces = step.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend(std::iter::once(byte).chain(rest.bytes())),
            None => bytes.extend(std::iter::once(b'%').chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).replace("~1", "/").replace("~0", "~")
}
