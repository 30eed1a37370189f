//! Finding the model of each object, in lists and embedded ones too, and handing over those of other groups.

use super::spec::Spec;
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, FindingKind};
use crate::model::{Codec, Type};
use crate::schema::availability::{MISSING_SCHEMA, UNKNOWN_KIND};
use crate::schema::objects::{implied_type, is_list, list_items, type_field};
use crate::schema::{Extent, Input, Schema, walk};
use crate::wording::{did_you_mean, quote};

type KindId<'a> = (&'a str, &'a str);

/// Who checks an object of some `apiVersion` and kind.
pub(super) enum Route<'s> {
    Model(Type<'s>),
    /// This spec has the `apiVersion`, but not the kind. Such an object is never delegated.
    NoSuchKind(&'s Spec),
    Delegate(&'s dyn Schema),
    Nowhere,
}

pub(super) fn check<'s>(input: &Input<'_>, findings: &mut Vec<Finding>, route: &dyn Fn(KindId<'_>) -> Route<'s>) {
    let mut dispatch = Dispatch { input, findings, route };
    input.documents().for_each(|document| dispatch.object(document, None));
}

struct Dispatch<'d, 's> {
    input: &'d Input<'d>,
    findings: &'d mut Vec<Finding>,
    route: &'d dyn Fn(KindId<'_>) -> Route<'s>,
}

impl Dispatch<'_, '_> {
    fn object<'a>(&mut self, object: Node<'a>, implied: Option<KindId<'a>>) {
        let Some(id) = implied.or_else(|| self.stated_type(object)) else { return };
        match (self.route)(id) {
            Route::Model(model) => self.against(model, object, id),
            // A plain list belongs to no group.
            _ if id == ("v1", "List") => self.list(object, id),
            Route::Delegate(delegate) if self.input.hand_over(object, delegate, self.findings) => {}
            Route::NoSuchKind(_) if is_list(object, id) => self.list(object, id),
            Route::NoSuchKind(spec) => self.findings.push(not_found(object, id, Some(spec))),
            Route::Delegate(_) | Route::Nowhere => self.findings.push(not_found(object, id, None)),
        }
    }

    fn stated_type<'a>(&mut self, object: Node<'a>) -> Option<KindId<'a>> {
        let mut field = |name| type_field(object, name).map_err(|finding| self.findings.push(*finding)).ok();
        let api_version = field("apiVersion");
        let kind = if object.kind() == ValueKind::Object { field("kind") } else { None };
        api_version.zip(kind)
    }

    fn against<'a>(&mut self, model: Type<'_>, object: Node<'a>, id: KindId<'a>) {
        let is_object_type = |item: Type<'_>| {
            item.codec() == Codec::Embedded || (item.field("apiVersion").is_some() && item.field("kind").is_some())
        };
        let holds_objects = id == ("v1", "List")
            || (id.1.ends_with("List") && model.field("items").and_then(Type::items).is_some_and(is_object_type));
        let items = object.get("items").filter(|items| holds_objects && items.kind() == ValueKind::Array);

        let scope = Scope::default();
        items.inspect(|&items| scope.mark_unknown(items));
        let embedded = walk(&scope, object, model.model(), model.id(), Extent::Whole);
        self.findings.extend(scope.into_findings());
        embedded.into_iter().for_each(|item| self.object(item, None));
        items.into_iter().for_each(|items| self.items(items, id));
    }

    fn list<'a>(&mut self, list: Node<'a>, id: KindId<'a>) {
        match list_items(list) {
            Ok(items) => self.items(items, id),
            Err(finding) => self.findings.push(*finding),
        }
    }

    fn items<'a>(&mut self, items: Node<'a>, list: KindId<'a>) {
        items.items().for_each(|item| self.object(item, implied_type(item, list)));
    }
}

fn not_found(object: Node<'_>, (api_version, kind): KindId<'_>, spec: Option<&Spec>) -> Finding {
    let (rule, field, message) = match spec {
        Some(_) => (&UNKNOWN_KIND, "kind", format!("{} has no kind {}", quote(api_version), quote(kind))),
        None => {
            (&MISSING_SCHEMA, "apiVersion", format!("there is no schema for {} in {}", quote(kind), quote(api_version)))
        }
    };
    let siblings = spec.into_iter().flat_map(Spec::kinds).filter(|(other, _)| *other == api_version);
    let finding = Finding::new(rule, message)
        .with_kind(FindingKind::TypeNotFound { api_version: api_version.to_owned(), kind: kind.to_owned() })
        .at(object.get(field).unwrap_or(object));
    Finding { help: did_you_mean(kind, siblings.map(|(_, kind)| kind)), ..finding }
}
