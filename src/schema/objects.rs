//! The objects in a document, and what each says that it is.

use super::walk::wrong_type;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, FindingKind, rules};
use crate::model::bundled;
use crate::repair;
use crate::version::KubernetesVersion;
use crate::wording::{self, quote};

rules! {
    /// Each document, and each item of a `List`, is a mapping with an `apiVersion` and a `kind`.
    TYPE_META = Error("type-meta", 1, "apiversion: v1\nkind: ConfigMap\nmetadata: {name: app}\n");
    /// A list of objects has its objects under `items`, and none of them is a list itself.
    OBJECT_LIST = Error("object-list", 1, "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: List, items: []}\n");
}

/// An `apiVersion` and a `kind`, or why an object has none.
pub(crate) type TypeMeta<'a> = Result<(&'a str, &'a str), Box<Finding>>;

/// One thing that kubectl would send to the server.
pub(crate) struct Object<'a> {
    pub node: Node<'a>,
    pub type_meta: TypeMeta<'a>,
}

impl Object<'_> {
    /// Its `apiVersion` or `kind` is filled in later, so it is to be skipped rather than failed.
    pub fn has_unknown_type(&self) -> bool {
        self.type_meta.is_err()
            && ["apiVersion", "kind"].iter().any(|name| self.node.get(name).map(Node::kind) == Some(ValueKind::Unknown))
    }
}

/// The document itself, or the items of a list.
pub(crate) fn objects(root: Node<'_>) -> impl Iterator<Item = Object<'_>> {
    let list = match type_meta(root) {
        Ok(id) if is_list(root, id) => list_items(root).map(|items| (items, id)).map_err(Err),
        type_meta => Err(type_meta),
    };
    let items = list.as_ref().ok().map(|&(items, id)| items.items().map(move |item| list_item(item, id)));
    items.into_iter().flatten().chain(list.err().map(|type_meta| Object { node: root, type_meta }))
}

pub(crate) fn type_meta(object: Node<'_>) -> TypeMeta<'_> {
    Ok((type_field(object, "apiVersion")?, type_field(object, "kind")?))
}

pub(super) fn type_field<'a>(object: Node<'a>, name: &str) -> Result<&'a str, Box<Finding>> {
    object.str_at(name).filter(|text| !text.is_empty()).ok_or_else(|| Box::new(bad_type_field(object, name)))
}

#[cold]
fn bad_type_field(object: Node<'_>, name: &str) -> Finding {
    let missing =
        |message| Finding::new(&TYPE_META, message).with_kind(FindingKind::MissingField { field: name.into() });
    match object.get(name) {
        _ if object.kind() != ValueKind::Object => {
            let what = if object.parent().is_some() { "an item of a list of objects" } else { "a document" };
            let message = format!("{what} must be a mapping with an `apiVersion` and a `kind`");
            let help = (object.kind() == ValueKind::Array).then(|| "separate objects with `---` lines".to_owned());
            let kind = wrong_type(object, &[ValueKind::Object]).kind;
            Finding { help, ..Finding::new(&TYPE_META, message).with_kind(kind).at(object) }
        }
        Some(value) if value.kind() == ValueKind::Unknown => {
            missing(format!("{} is not known, so this object cannot be checked", quote(name))).at(value)
        }
        Some(value) if matches!(value.kind(), ValueKind::Null | ValueKind::String) => {
            missing(format!("{} is required, and cannot be empty", quote(name))).at(value)
        }
        Some(value) => wrong_type(value, &[ValueKind::String]),
        None => {
            let finding = missing(format!("{} is required", quote(name)));
            let written = wording::closest(name, object.entries().map(|(key, _)| key));
            match written.and_then(|written| object.get(written)?.key()) {
                Some(key) => finding
                    .at(key)
                    .with_help(format!("did you mean {}?", quote(name)))
                    .with_fix(repair::respell(key, name, [])),
                None => finding.at_missing(object, name),
            }
        }
    }
}

/// A custom kind may end in `List` without being one. A real list has no name, and holds objects.
pub(super) fn is_list(object: Node<'_>, (api_version, kind): (&str, &str)) -> bool {
    // No real type is near this, and each item would get a copy of it.
    const LONGEST_TYPE: usize = 1000;
    let item_kind = kind.strip_suffix("List").filter(|_| api_version.len() + kind.len() <= LONGEST_TYPE);
    let Some(item_kind) = item_kind else { return false };
    let is_named = ["name", "generateName"].iter().any(|name| object.find(&["metadata", name]).is_some());
    let is_object = |item: Node<'_>| item.get("metadata").or(item.get("kind")).is_some();
    let holds_objects =
        |items: Node<'_>| items.kind() == ValueKind::Array && (items.len() == 0 || items.items().any(is_object));
    (api_version, kind) == ("v1", "List")
        || KubernetesVersion::all().any(|version| bundled::resource(version, api_version, item_kind).is_some())
        || (!is_named && object.get("items").is_some_and(holds_objects))
}

pub(super) fn list_items(list: Node<'_>) -> Result<Node<'_>, Box<Finding>> {
    match list.get("items") {
        Some(items) if items.kind() == ValueKind::Array => Ok(items),
        Some(items) => Err(Box::new(wrong_type(items, &[ValueKind::Array]))),
        None => {
            let finding = Finding::new(&OBJECT_LIST, "a list of objects needs `items`").at_missing(list, "items");
            Err(Box::new(finding.with_kind(FindingKind::MissingField { field: "items".to_owned() })))
        }
    }
}

/// The type of an item that states none, as those of a `PodList` from the server do not.
pub(super) fn implied_type<'a>(item: Node<'a>, (api_version, kind): (&'a str, &'a str)) -> Option<(&'a str, &'a str)> {
    let states = |name| item.get(name).is_some_and(|value| value.kind() != ValueKind::Null);
    let item_kind = kind.strip_suffix("List").filter(|item_kind| !item_kind.is_empty())?;
    (item.kind() == ValueKind::Object && !states("apiVersion") && !states("kind")).then_some((api_version, item_kind))
}

fn list_item<'a>(node: Node<'a>, list: (&'a str, &'a str)) -> Object<'a> {
    let type_meta = match implied_type(node, list).map_or_else(|| type_meta(node), Ok) {
        Ok(id) if is_list(node, id) => {
            let finding = Finding::new(&OBJECT_LIST, "kubectl cannot read a list of objects within another");
            Err(Box::new(finding.at(node).with_help("move its items into the outer list")))
        }
        type_meta => type_meta,
    };
    Object { node, type_meta }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_all;

    fn listed(text: &str) -> Vec<String> {
        let tree = parse_all(text.as_bytes()).remove(0).unwrap();
        let describe = |object: Object<'_>| match object.type_meta {
            Ok((api_version, kind)) => format!("{api_version} {kind}"),
            Err(finding) => format!("{} at {}", finding.rule(), finding.path()),
        };
        objects(tree.root()).map(describe).collect()
    }

    #[test]
    fn flattens_lists_as_kubectl_does() {
        let items = "items: [{apiVersion: a/v1, kind: B}, {}, {kind: Pod}, null, {apiVersion: v1, kind: List}]";
        let expected = [
            "a/v1 B",
            "v1 Pod",
            "type-meta at items[2].apiVersion",
            "type-meta at items[3]",
            "object-list at items[4]",
        ];
        assert_eq!(listed(&format!("apiVersion: v1\nkind: PodList\n{items}")), expected);
        assert_eq!(listed("apiVersion: v1\nkind: List\nitems: [{}]"), ["type-meta at items[0].apiVersion"]);
        assert_eq!(listed("apiVersion: v1\nkind: List"), ["object-list at items"]);
        assert!(listed("apiVersion: v1\nkind: List\nitems: []").is_empty());
    }

    #[test]
    fn a_custom_kind_may_end_in_list() {
        assert_eq!(
            listed("apiVersion: a.io/v1\nkind: AllowList\nmetadata: {name: a}\nitems: [{}]"),
            ["a.io/v1 AllowList"]
        );
        assert_eq!(listed("apiVersion: a.io/v1\nkind: WidgetList\nitems: [{metadata: {}}]"), ["a.io/v1 Widget"]);
        assert_eq!(listed("apiVersion: a.io/v1\nkind: AllowList\nitems: [{cidr: a}]"), ["a.io/v1 AllowList"]);
    }

    #[test]
    fn points_at_a_misspelt_key() {
        assert_eq!(listed("apiversion: v1\nkind: Pod"), ["type-meta at apiversion"]);
    }
}
