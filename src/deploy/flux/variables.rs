//! The variables of a Kustomization's `postBuild`, and the data of ConfigMaps and Secrets.

use crate::deploy::inventory::{Lookups, Reference};
use crate::deploy::object::{Shared, items_at, kind_of, pairs_at, text_at};
use crate::document::{Value, ValueKind};
use crate::finding::{Finding, rules};
use crate::values::{self, Filling, Unset, Values};
use crate::wording::quote;

rules! {
    /// The name of a variable in `postBuild`, and each key of a ConfigMap or Secret that `substituteFrom` names, has
    /// only letters, digits and `_`, and no digit first. Any other fails the build, even if nothing uses it.
    VARIABLE_NAME = Error("variable-name", 2, concat!(
        "//- apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
        "metadata: {name: apps, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  path: ./apps\n",
        "  sourceRef: {kind: GitRepository, name: flux-system}\n  postBuild:\n    substitute: {cluster-name: prod}\n",
        "//- apps/shop.yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
    ));
}

/// What `postBuild` depends on, beside the Kustomization itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Variables {
    /// For each item of `substituteFrom`. `None` if it is not in the repository.
    sources: Vec<Option<Shared>>,
    unset: Unset,
}

impl Variables {
    pub fn find(kustomization: &Value, namespace: &str, lookups: &mut Lookups<'_>) -> Option<Self> {
        let post_build = kustomization.find(&["spec", "postBuild"]).filter(|it| it.kind() != ValueKind::Null)?;
        let source = |written| lookups.find(&Reference::read(written, "", namespace)?);
        let sources = items_at(post_build, &["substituteFrom"]).iter().map(source).collect();
        let controller = lookups.find(&Reference::new("Deployment", "", "kustomize-controller"));
        let is_strict = controller.and_then(|controller| is_strict(&controller)).unwrap_or(true);
        Some(Self { sources, unset: if is_strict { Unset::Refused } else { Unset::Empty } })
    }

    pub fn sources(&self) -> impl Iterator<Item = &Value> {
        self.sources.iter().flatten().map(|source| &**source)
    }

    /// Adds the variables to `filling`, whose own values stand in for those that the repository does not tell.
    pub fn add_to(&self, filling: &mut Filling, kustomization: &Value, findings: &mut Vec<Finding>) {
        let Some(post_build) = kustomization.find(&["spec", "postBuild"]) else { return };
        let has_unknown = |value: &Value| value.pairs().iter().any(|(_, it)| it.kind() == ValueKind::Unknown);
        let (mut values, mut is_complete) = (Values::default(), post_build.is_collection() && !has_unknown(post_build));
        for source in &self.sources {
            match source.as_ref().filter(|source| !has_unknown(source)) {
                Some(source) => data_of(source).for_each(|(key, value)| define(&mut values, key, &value, findings)),
                // It may replace any value so far.
                None => (values, is_complete) = (Values::default(), false),
            }
        }
        for (key, value) in pairs_at(post_build, &["substitute"]) {
            define(&mut values, key, value, findings);
        }
        let is_always = post_build.str_at("substituteStrategy") == Some("Always");
        if !values.is_empty() || !self.sources.is_empty() && !is_complete || is_always {
            let is_told = is_complete || !filling.values.is_empty();
            let unset = if is_told { Unset::DefaultOrUnknown } else { Unset::Unknown };
            filling.post_build = Some(if is_complete { self.unset } else { unset });
        }
        filling.placeholders |= !is_complete && filling.post_build.is_none();
        values.complete_with(&filling.values);
        filling.values = values;
    }
}

fn define(values: &mut Values, key: &Value, value: &Value, findings: &mut Vec<Finding>) {
    let name = key.text();
    if name.starts_with(|c: char| c.is_ascii_digit()) || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    {
        let finding = Finding::new(&VARIABLE_NAME, format!("Flux refuses {} as the name of a variable", quote(name)));
        findings.push(finding.with_help("use letters, digits and `_`, and no digit first").at_origin(key.origin()));
    }
    match value.kind() {
        ValueKind::Unknown | ValueKind::Array | ValueKind::Object => values.define(name, None, false),
        // The server drops an entry that is null.
        ValueKind::Null => {}
        _ => values.define(name, Some(value.text().to_owned()), value.is_secret()),
    }
}

/// The keys of a ConfigMap or a Secret, each with its text. What is encrypted is unknown.
pub(super) fn data_of(object: &Value) -> impl Iterator<Item = (&Value, Value)> {
    let read = |is_encoded: bool, value: &Value| {
        let text = if is_encoded { value.as_str().and_then(values::from_base64) } else { Some(value.text().into()) };
        match text.filter(|text| !text.contains("ENC[AES256_GCM,")) {
            Some(text) if is_encoded => Value::string(&text, value.origin().secret()),
            Some(_) => value.clone(),
            None => Value::unknown("", value.origin().clone()),
        }
    };
    let fields = [("data", kind_of(object) == "Secret"), ("stringData", false)].into_iter();
    fields.flat_map(move |(field, is_encoded)| {
        pairs_at(object, &[field]).iter().map(move |(key, value)| (key, read(is_encoded, value)))
    })
}

/// Whether this kustomize-controller refuses a variable that is not set. `None` if its version cannot be told.
fn is_strict(controller: &Value) -> Option<bool> {
    const STRICT_SINCE: (u32, u32) = (1, 9);
    let container = items_at(controller, &["spec", "template", "spec", "containers"]).first()?;
    let gate = |argument: &Value| Some(argument.text().split_once("StrictPostBuildSubstitutions=")?.1.starts_with('t'));
    items_at(container, &["args"]).iter().rev().find_map(gate).or_else(|| {
        let mut numbers = text_at(container, &["image"])?.split_once(":v")?.1.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?) >= STRICT_SINCE)
    })
}
