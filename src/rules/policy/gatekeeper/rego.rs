//! Running a template's Rego on an AdmissionReview.

use std::sync::Arc;

use regorus::Value;

use crate::document::Node;
use crate::rules::RuleError;
use crate::rules::policy::cluster::Cluster;
use crate::rules::policy::review::{Attributes, Review};
use crate::rules::policy::verdict::{Verdict, Violation};
use crate::rules::read::Read;
use crate::rules::rego::{self, Module, Program, Unknowns, object, to_rego};

/// The inventory differs for each object, and changing `data` would compile the policy again.
const ENTRY: &str = "package kube_validate\n\
    violations := found if { found := PACKAGE.violation with data.inventory as input.inventory }";

pub(super) struct RegoTemplate {
    program: Program,
    rule: String,
    /// The one field that it reads, if there is only one.
    field: Option<Vec<String>>,
    reads_inventory: bool,
    reads_namespace: bool,
    reads_user: bool,
}

pub(in crate::rules::policy) struct RegoConstraint {
    template: Arc<RegoTemplate>,
    parameters: Value,
}

impl RegoTemplate {
    pub fn compile(main: Node<'_>, libs: Vec<Node<'_>>) -> Read<Self> {
        let own = Module::embedded(main)?;
        if !own.rules().any(|rule| rule == "violation") {
            return Err(RuleError::at(main, "the template's Rego has no rule named `violation`"));
        }
        let (package, field) = (format!("data.{}", own.package()), rego::only_field([&own], "input.review.object."));
        let mut modules: Vec<_> =
            [Ok(own)].into_iter().chain(libs.into_iter().map(Module::embedded)).collect::<Read<_>>()?;
        modules.iter().try_for_each(|module| module.check_calls(&modules))?;
        let mentions = |word| modules.iter().any(|module| module.mentions(word));
        let [reads_inventory, reads_namespace, reads_user] = ["inventory", "namespaceObject", "userInfo"].map(mentions);
        let mut rule = format!("{package}.violation");
        if reads_inventory {
            modules.push(Module::generated(ENTRY.replace("PACKAGE", &package), main)?);
            rule = "data.kube_validate.violations".to_owned();
        }
        let program = Program::compile(&modules, &[], &rule)?;
        Ok(Self { program, rule, field, reads_inventory, reads_namespace, reads_user })
    }

    pub fn with_parameters(self: &Arc<Self>, parameters: Node<'_>) -> RegoConstraint {
        RegoConstraint { template: Arc::clone(self), parameters: to_rego(parameters, Unknowns::AsText) }
    }
}

impl RegoConstraint {
    pub fn reads_inventory(&self) -> bool {
        self.template.reads_inventory
    }

    pub fn reads_namespace(&self) -> bool {
        self.template.reads_namespace
    }

    pub fn evaluate<'a>(&self, review: Review<'a>) -> Vec<Violation<'a>> {
        let template = &*self.template;
        let lacks_namespace =
            template.reads_namespace && review.attributes.namespace.is_some() && review.namespace().is_none();
        if lacks_namespace {
            let reason = "it needs the Namespace, in the input or beside the policy".to_owned();
            return vec![Violation::at(review.object, Verdict::Unchecked(reason))];
        }
        let evaluate = |unknowns| template.program.evaluate(&template.rule, self.input(review, unknowns));
        let results = match rego::results(review.object, template.field.as_deref(), evaluate) {
            Ok(results) => results,
            Err(reason) => return vec![Violation::at(review.object, Verdict::Broken(reason))],
        };
        let verdict = |message| match template.reads_user {
            true => Verdict::Uncertain(message, "who sends the request".to_owned()),
            false => Verdict::Violated(message),
        };
        results.into_iter().map(|(node, message)| Violation::at(node, verdict(message))).collect()
    }

    fn input(&self, review: Review<'_>, unknowns: Unknowns) -> Value {
        let Attributes { kind, resource, name, namespace, operation, .. } = review.attributes;
        let (group, version) = (review.attributes.group(), review.attributes.version());
        let typed =
            |key, name: &str| object([("group", group.into()), ("version", version.into()), (key, name.into())]);
        let optional = |node: Option<Node<'_>>| node.map_or(Value::Null, |node| to_rego(node, unknowns));
        let always = [
            ("kind", typed("kind", kind)),
            ("resource", typed("resource", resource)),
            ("operation", Value::from(*operation)),
            ("object", to_rego(review.object, unknowns)),
            ("oldObject", optional(review.old)),
            ("userInfo", Value::new_object()),
        ];
        let is_absent = review.attributes.has_unknown_namespace && unknowns == Unknowns::Absent;
        let names = [("name", name.as_deref()), ("namespace", namespace.as_deref().filter(|_| !is_absent))];
        let names = names.into_iter().filter_map(|(key, text)| Some((key, text?.into())));
        let namespace = review.namespace().filter(|_| self.template.reads_namespace);
        let namespace = namespace.map(|namespace| ("namespaceObject", to_rego(namespace, unknowns)));
        let inventory = self.template.reads_inventory.then(|| ("inventory", inventory_without(review)));
        let review = object(always.into_iter().chain(names).chain(namespace));
        object([("review", review), ("parameters", self.parameters.clone())].into_iter().chain(inventory))
    }
}

/// The keys under which the inventory has an object.
fn address(attributes: &Attributes) -> Option<Vec<&str>> {
    let home = attributes.namespace.as_deref().map_or(vec!["cluster"], |namespace| vec!["namespace", namespace]);
    Some([home, vec![&attributes.api_version, &attributes.kind, attributes.name.as_deref()?]].concat())
}

/// The map at `keys`, made if need be. Only the maps on the way are copied.
fn map_at<'v>(root: &'v mut Value, keys: &[&str]) -> Option<&'v mut regorus::value::Object> {
    keys.iter().try_fold(root.as_object_mut().ok()?, |map, &key| {
        map.get_or_insert_with(key.into(), Value::new_object).as_object_mut().ok()
    })
}

fn inventory(cluster: &Cluster<'_>) -> Value {
    let mut inventory = Value::new_object();
    for stored in cluster.input.iter().copied().chain(cluster.given) {
        let Some(address) = address(&stored.attributes) else { continue };
        let Some((&name, holder)) = address.split_last() else { continue };
        let mut value = to_rego(stored.tree.root(), Unknowns::Absent);
        // A message about another object could quote it.
        if let Some(secret) = map_at(&mut value, &[]).filter(|_| stored.attributes.is("Secret")) {
            secret.remove(&"data".into());
        }
        map_at(&mut inventory, holder).map(|map| map.insert(name.into(), value));
    }
    inventory
}

/// The cluster's other objects.
fn inventory_without(review: Review<'_>) -> Value {
    let mut others = review.cluster.inventory.get_or_init(|| inventory(review.cluster)).clone();
    if let Some((&name, holder)) = address(review.attributes).as_deref().and_then(<[_]>::split_last) {
        map_at(&mut others, holder).map(|map| map.remove(&name.into()));
    }
    others
}
