//! Making the Applications of an ApplicationSet.

use foldhash::HashSet;

use super::generators::{Generators, MOST_APPLICATIONS, settings_of};
use super::template::Dialect;
use crate::deploy::context::Context;
use crate::deploy::object::{
    is_true_at, items_at, mapping_at, merge_into, name_of, origin_of_name, parse_embedded, scalar_at, settled, title_of,
};
use crate::deploy::{Rendering, Target, Tool};
use crate::document::{Origin, Value, ValueKind};
use crate::finding::{Finding, Region, rules};
use crate::source::Reader;
use crate::wording::quote;

rules! {
    /// The Applications of an ApplicationSet have different names, and one set makes at most 10,000 of them.
    APPLICATION_SET = Error("application-set", 2, concat!(
        "//- apps.yaml\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: web}\nspec:\n",
        "  generators:\n    - list:\n        elements: [{stage: dev}, {stage: prod}]\n",
        "  template:\n    metadata: {name: web}\n    spec:\n      destination: {namespace: '{{stage}}'}\n",
    ));
}

/// A target whose objects are the Applications.
pub(in crate::deploy) fn render(set: &Value, namespace: &str, context: &Context<'_>, reader: &Reader<'_>) -> Target {
    let dialect = if is_true_at(set, &["spec", "goTemplate"]) { Dialect::Go } else { Dialect::Plain };
    let generators = Generators { context, reader, dialect, runs: 0.into() };
    let mut rendering = Rendering::default();
    for generator in items_at(set, &["spec", "generators"]) {
        match applications(set, generator, &generators) {
            Ok(objects) => rendering.objects.extend(objects),
            Err(failure) => rendering.absorb(failure),
        }
        if rendering.objects.len() > MOST_APPLICATIONS {
            rendering = too_many(generator.origin());
            break;
        }
    }
    rendering.findings.extend(repeated_name(&rendering.objects));
    let declared_at = Region::of_origin(origin_of_name(set));
    Target {
        default_namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
        prunes: true,
        ..Target::new(title_of(set, namespace), Tool::ArgoCd, declared_at, rendering)
    }
}

pub(super) fn too_many(generator: &Origin) -> Rendering {
    let message = format!("this makes more than the limit of {MOST_APPLICATIONS} Applications");
    Rendering::failed(Finding::new(&APPLICATION_SET, message).at_origin(generator))
}

fn applications(set: &Value, generator: &Value, generators: &Generators<'_>) -> Result<Vec<Value>, Rendering> {
    let Some(mut template) = set.find(&["spec", "template"]).cloned() else { return Ok(Vec::new()) };
    if let Some(own) = settings_of(generator).and_then(|(_, settings)| settings.get("template")) {
        merge_into(&mut template, &without_empty(own));
    }
    let (at, dialect) = (template.origin(), generators.dialect);
    let application = |parameters: &Value| {
        let mut application = dialect.fill(&template, parameters);
        if let Some(patch) = scalar_at(set, &["spec", "templatePatch"]).map(|patch| dialect.fill(patch, parameters)) {
            if patch.kind() == ValueKind::Unknown {
                return Err(Rendering::unchecked("templatePatch", "a Go template with logic", patch.origin()));
            }
            parse_embedded(&patch)?.inspect(|patch| merge_into(&mut application, patch));
        }
        application.set("apiVersion", Value::string("argoproj.io/v1alpha1", at.clone()));
        application.set("kind", Value::string("Application", at.clone()));
        // They all go to the namespace of their set.
        mapping_at(&mut application, "metadata", at).map(|metadata| metadata.remove("namespace"));
        Ok(application)
    };
    generators.parameters(generator)?.iter().take(MOST_APPLICATIONS + 1).map(application).collect()
}

/// A generator's template must spell out required fields, and leaves empty those that it does not override.
fn without_empty(template: &Value) -> Value {
    if template.kind() != ValueKind::Object {
        return template.clone();
    }
    let set = template.pairs().iter().filter(|(_, value)| value.is_collection() || !value.text().is_empty());
    Value::mapping(set.map(|(key, value)| (key.clone(), without_empty(value))).collect(), template.origin().clone())
}

fn repeated_name(applications: &[Value]) -> Option<Finding> {
    let mut seen = HashSet::default();
    let is_named = |application: &&Value| scalar_at(application, &["metadata", "name"]).and_then(settled).is_some();
    let repeated = applications.iter().filter(is_named).find(|it| !seen.insert(name_of(it)))?;
    let message = format!("the set makes two Applications named {}", quote(name_of(repeated)));
    let finding = Finding::new(&APPLICATION_SET, message).with_help("put a parameter that differs into the name");
    Some(finding.at_origin(origin_of_name(repeated)))
}
