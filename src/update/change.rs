//! A field before and after an update, and the constraints on how it may change.

use super::examples::update;
use crate::cursor::{Cursor, Scope};
use crate::document::Node;
use crate::finding::{Finding, Rule, rules};
use crate::gate::Gate;
use crate::model::Type;
use crate::stored::{ApiResource, ApplyMode, Difference, Structure, difference, entry_type};
use crate::wording::quote;

rules! {
    /// A field cannot change once its object exists: a workload's selector, a Job's template, a StatefulSet's claim
    /// templates, a claim's class, a Secret's type, and more. Undo the change, or replace the object.
    IMMUTABLE_FIELD = Error("immutable-field", 2, update!(
        "", "storage.k8s.io/v1", "StorageClass", ["provisioner: example.com/disk"],
        "reclaimPolicy: Delete" => "reclaimPolicy: Retain",
    ));
    /// A field can change, but not in this way. A claim only grows, a running pod's deadline only shortens, and a CRD
    /// keeps the version that its objects are stored in.
    FORBIDDEN_CHANGE = Error("forbidden-change", 2, update!(
        "", "v1", "PersistentVolumeClaim", ["spec:", "  accessModes: [ReadWriteOnce]"],
        "  resources: {requests: {storage: 10Gi}}" => "  resources: {requests: {storage: 5Gi}}",
    ));
}

/// What the stored forms do not tell.
pub(super) struct Update<'a> {
    pub mode: ApplyMode,
    /// The old one and the new one, as written.
    pub manifests: [Cursor<'a>; 2],
}

/// One field of the stored object, as it is and as it would be.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub old: Cursor<'a>,
    pub new: Cursor<'a>,
    pub update: &'a Update<'a>,
    of: Option<Type<'a>>,
}

impl<'a> Change<'a> {
    pub fn new(
        scope: &'a Scope,
        old: Node<'a>,
        new: Node<'a>,
        resource: &ApiResource<'a>,
        update: &'a Update<'a>,
    ) -> Self {
        let of = if let Structure::BuiltIn(root) = resource.structure { Some(root) } else { None };
        Self { old: scope.cursor(old), new: scope.cursor(new), update, of }
    }

    pub fn field(self, name: &'a str) -> Self {
        self.entry(name)
    }

    /// The value of a key that is data, such as an annotation, and so in no model.
    pub fn entry(self, name: &'a str) -> Self {
        let of = self.of.and_then(|of| entry_type(of, name));
        Self { old: self.old.entry(name), new: self.new.entry(name), of, ..self }
    }

    /// The fields that either side has.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> {
        let removed = self.old.set_fields().filter(move |(name, _)| !self.new.has_key(name));
        self.new.set_fields().chain(removed).map(move |(name, _)| (name, self.field(name)))
    }

    /// The items that have the same place in both lists.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.old.items().zip(self.new.items()).map(move |(old, new)| self.item(old, new))
    }

    /// An item of the old list and one of the new.
    pub fn item(self, old: Cursor<'a>, new: Cursor<'a>) -> Self {
        Self { old, new, of: self.of.and_then(Type::items), ..self }
    }

    /// No change unless `condition` holds.
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self { old: self.new, ..self } }
    }

    /// No change if the field had no value, for one that may be set later.
    pub fn once_set(self) -> Self {
        self.only_if(self.old.nonzero().is_present())
    }

    /// No change while `gate` is on.
    pub fn unless(self, gate: Gate) -> Self {
        self.only_if(!self.new.has(gate))
    }

    fn difference(self) -> Option<Difference<'a>> {
        let is_known = !self.old.is_unknown() && !self.new.is_unknown();
        is_known.then(|| difference(self.old.node(), self.new.node(), self.of))?
    }

    /// Whether the two sides certainly differ.
    pub fn is_changed(self) -> bool {
        self.difference().is_some()
    }

    pub fn unchanged(self, rule: &'static Rule) {
        self.refuse(rule, "cannot change");
    }

    pub fn all_unchanged(self, names: &[&'a str], rule: &'static Rule) {
        names.iter().for_each(|name| self.field(name).unchanged(rule));
    }

    pub fn unchanged_except(self, names: &[&str], rule: &'static Rule) {
        self.fields().filter(|(name, _)| !names.contains(name)).for_each(|(_, field)| field.unchanged(rule));
    }

    /// Reports the first difference, if there is one. `why` completes "`x` …".
    pub fn refuse(self, rule: &'static Rule, why: &str) {
        let Some((difference, field)) = self.difference().zip(self.new.node().or(self.old.node())) else { return };
        let path = field.path();
        let message = format!("{} {why}: {}", quote(&path.to_string()), difference.described(path.steps().len()));
        self.new.scope().push(Finding::new(rule, message).at(difference.place()));
    }
}
