//! What may be written at a spot.

use super::description::{allowed_values, type_name};
use super::spot::{Part, Spot};
use super::{Completion, KindModel};
use crate::document::{Step, ValueKind, plain_kind};
use crate::model::Shape;
use crate::version::KubernetesVersion;

const IDENTITY: [&str; 3] = ["apiVersion", "kind", "metadata"];

impl Spot {
    /// For the value of `apiVersion` or `kind`. `kinds` are all that are known, each after its `apiVersion`.
    pub fn complete_type(&self, kinds: impl FnOnce() -> Vec<(String, String)>) -> Option<Vec<Completion>> {
        let is_kind = match (&self.path[..], self.part) {
            ([Step::Key(key)], Part::Value) if matches!(&**key, "apiVersion" | "kind") => &**key == "kind",
            ([.., Step::Key(owner), Step::Key(key)], Part::Value) if (&**owner, &**key) == ("target", "kind") => true,
            _ => return None,
        };
        let (mut pairs, other): (Vec<_>, _) = match is_kind {
            true => (kinds().into_iter().map(|(api, kind)| (kind, api)).collect(), &self.subject.api_version),
            false => (kinds(), &self.subject.kind),
        };
        let fits = |(_, own): &(String, String)| Some(own) == other.as_ref() && self.path.len() == 1;
        if pairs.iter().any(fits) {
            pairs.retain(fits);
        }
        pairs.dedup_by(|later, first| later.0 == first.0);
        Some(
            pairs
                .into_iter()
                .map(|(own, other)| Completion { detail: is_kind.then_some(other), ..self.value(own, true) })
                .collect(),
        )
    }

    /// `probe` gives the values that the server's own rules allow here.
    pub fn complete(
        &self,
        model: Option<KindModel<'_>>,
        version: KubernetesVersion,
        probe: impl FnOnce() -> Vec<String>,
    ) -> Vec<Completion> {
        let owner = &self.path[..self.path.len().saturating_sub(usize::from(self.part != Part::Value))];
        let own = model.and_then(|model| model.at(owner, version));
        // What follows a dash may be a value, or the first key of a mapping.
        let may_be_key = self.part != Part::Value || matches!(self.path.last(), Some(Step::Index(_)));
        let mut all = Vec::new();
        if let Some(own) = own.filter(|_| may_be_key) {
            all.extend(own.root.fields().map(|(name, root)| self.field(name, Some(KindModel { root, ..own }))));
        }
        if may_be_key && owner.is_empty() {
            all.extend(IDENTITY.map(|name| self.field(name, None)));
        }
        if let Some(own) = own.filter(|own| self.part == Part::Value && !own.root.has_fields()) {
            let is_string = own.root.shape() == Shape::String;
            let values = match own.root.shape() {
                Shape::Boolean => vec!["true".to_owned(), "false".to_owned()],
                _ => allowed_values(own, probe),
            };
            all.extend(values.into_iter().filter(|value| !value.is_empty()).map(|value| self.value(value, is_string)));
        }
        all.retain(|completion| !self.siblings.contains(&completion.label));
        all
    }

    fn field(&self, name: &str, model: Option<KindModel<'_>>) -> Completion {
        let is_bare = self.is_quoted || matches!(self.part, Part::Pointer | Part::Key { has_colon: true });
        Completion {
            label: name.to_owned(),
            text: if is_bare { name.to_owned() } else { format!("{name}: ") },
            range: self.range.clone(),
            is_field: true,
            detail: model.map(|model| type_name(model.root)),
            description: model.and_then(KindModel::description),
        }
    }

    fn value(&self, value: String, is_string: bool) -> Completion {
        let is_simple = value.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        let needs_quotes = is_string && !self.is_quoted && !(is_simple && plain_kind(&value) == ValueKind::String);
        let text = if needs_quotes { serde_json::Value::from(value.as_str()).to_string() } else { value.clone() };
        Completion { label: value, text, range: self.range.clone(), is_field: false, detail: None, description: None }
    }
}
