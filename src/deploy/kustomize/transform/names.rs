//! `namePrefix` and `nameSuffix`.

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::{Create, FieldSpec, Purpose};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::id::Gvk;
use crate::deploy::kustomize::size::Size;
use crate::document::{Value, ValueKind};

/// The lengths that the names of various kinds must keep within.
const LONGEST_NAMES: [usize; 3] = [52, 63, 253];

/// `side` is `Prefix` or `Suffix`.
pub(in super::super) fn add_affix(affix: &Value, side: &Purpose, specs: &[FieldSpec], into: &mut Accumulation) {
    let is_prefix = *side == Purpose::Prefix;
    into.edit_all(|resource, size| {
        let gvk = resource.original_id().gvk.clone();
        for spec in specs.iter().filter(|spec| spec.gvk.selects(&gvk) && !has_fixed_name(&gvk)) {
            if spec.path == "metadata/name" {
                resource.remember_id();
                if is_prefix { &mut resource.prefixes } else { &mut resource.suffixes }.push(affix.text().into());
            }
            spec.edit(resource, Create::Scalar(affix.origin()), &mut |name| {
                if name.is_collection() {
                    return Err(spec.obstacle(name, "text"));
                }
                size.grow(Size::of(affix), affix.origin())?;
                Ok(Some(joined(name, affix, is_prefix)))
            })?;
        }
        Ok(())
    });
}

fn has_fixed_name(Gvk { group, kind, .. }: &Gvk) -> bool {
    kind == "CustomResourceDefinition"
        || kind == "Namespace"
        || (kind == "APIService" && group == "apiregistration.k8s.io")
}

/// The new name stands at the affix if that is what could make it invalid, and otherwise stays where it was.
fn joined(name: &Value, affix: &Value, is_prefix: bool) -> Value {
    let text = if is_prefix { [affix.text(), name.text()] } else { [name.text(), affix.text()] }.concat();
    let has_bad_end = if is_prefix { !text.starts_with(char::is_alphabetic) } else { text.ends_with('-') };
    let is_suspect = has_bad_end
        || affix.text().contains(|c| !matches!(c, 'a'..='z' | '0'..='9' | '-'))
        || LONGEST_NAMES.iter().any(|longest| (name.text().len()..text.len()).contains(longest));
    let origin = if is_suspect { affix } else { name }.origin();
    let is_unknown = [name, affix].iter().any(|part| part.kind() == ValueKind::Unknown);
    if is_unknown { Value::unknown(&text, origin.clone()) } else { dialect::in_style_of(name, &text, origin) }
}
