//! A CRD's own name, its group, and the names of its kind.

use crate::crd::{kind_name, own_metadata};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, name, url};
use crate::meta::{NAME_FORMAT, REQUIRED, Scoped};
use crate::wording::quote;

macro_rules! named {
    ($name:literal, $group:literal) => {
        concat!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: ",
            $name,
            "}\nspec:\n  group: ",
            $group,
            "
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
"
        )
    };
}

rules! {
    /// A CRD is named after its plural and its group, joined by a dot. Its `listKind` differs from its `kind`.
    CRD_NAME = Error("crd-name", 1, named!("widget.example.com", "example.com"));
    /// The groups under `k8s.io` and `kubernetes.io` belong to the Kubernetes project. A CRD in one of them needs the
    /// annotation `api-approved.kubernetes.io`, with the URL of its approval or a text that starts with `unapproved`.
    CRD_APPROVAL = Error("crd-approval", 1, named!("widgets.tools.k8s.io", "tools.k8s.io"));
}

const APPROVAL: &str = "api-approved.kubernetes.io";

pub(super) fn check(metadata: Cursor<'_>, spec: Cursor<'_>) {
    own_metadata(metadata, Scoped::Cluster);
    let group = spec.field("group").nonzero().required(&REQUIRED).conforms(group_name, &NAME_FORMAT);
    let names = spec.field("names").required(&REQUIRED);
    let plural = names.field("plural").nonzero().required(&REQUIRED).conforms(name::dns_1035_label, &NAME_FORMAT);
    names.field("singular").nonzero().conforms(name::dns_1035_label, &NAME_FORMAT);
    for alias in names.field("shortNames").items().chain(names.field("categories").items()) {
        alias.conforms(name::dns_1035_label, &NAME_FORMAT);
    }
    kinds(names);
    if let (Some(plural), Some(group)) = (plural.str(), group.str()) {
        own_name(metadata, &format!("{plural}.{group}"));
    }
    if group.str().is_some_and(is_protected) {
        approval(metadata.field("annotations").entry(APPROVAL).nonzero());
    }
}

fn group_name(text: &str) -> Result<(), Flaw> {
    name::dns_subdomain(text)?;
    if text.contains('.') { Ok(()) } else { Err(Flaw::new("a group", "it must be a domain, such as `example.com`")) }
}

fn kinds(names: Cursor<'_>) {
    let kind = names.field("kind").nonzero().required(&REQUIRED).conforms(kind_name, &NAME_FORMAT);
    let list_kind = names.field("listKind").nonzero().conforms(kind_name, &NAME_FORMAT);
    let Some(text) = kind.str() else { return };
    list_kind.fail_if(list_kind.is(text), &CRD_NAME, || "`listKind` must differ from `kind`".to_owned());
    kind.fail_if(list_kind.is_absent() && text.len() + "List".len() > 63, &CRD_NAME, || {
        "`kind` leaves no room for `List` in the 63 characters of the default `listKind`".to_owned()
    });
}

fn own_name(metadata: Cursor<'_>, expected: &str) {
    let name = metadata.field("name").nonzero().required(&CRD_NAME);
    for name in [name, metadata.field("generateName").nonzero()] {
        name.must_be(name.is_absent() || name.is(expected), &CRD_NAME, || {
            format!("{}, the plural and the group", quote(expected))
        });
    }
}

fn is_protected(group: &str) -> bool {
    let is_under = |domain| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    is_under("k8s.io") || is_under("kubernetes.io")
}

fn approval(annotation: Cursor<'_>) {
    let is_link = |text| url::parse(text).is_ok_and(|url| !url.scheme.is_empty() && !url.host.is_empty());
    if !annotation.str().is_some_and(|text| text.starts_with("unapproved") || is_link(text)) {
        let message = format!("a group of the Kubernetes project needs the URL of its approval in `{APPROVAL}`");
        annotation.report(&CRD_APPROVAL, message).help("use a group of your own, or start the value with `unapproved`");
    }
}
