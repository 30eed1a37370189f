//! The rules that Kyverno derives for pod controllers from a rule about Pods.

use crate::document::Node;
use crate::kind_name::KindName;
use crate::rules::RuleError;
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::read::{self, Read};
use crate::wording::quote;

/// Kinds that have their pod template in one place.
pub(in crate::rules::policy) struct Controllers {
    kinds: Vec<&'static str>,
    /// The path of the template.
    pub template: &'static str,
    /// What the name of a derived rule starts with.
    pub prefix: &'static str,
}

const KINDS: [(&str, &str); 7] = [
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "ReplicaSet"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "Job"),
    ("batch/v1", "CronJob"),
    ("v1", "ReplicationController"),
];

impl Controllers {
    fn grouped(kinds: impl Iterator<Item = &'static str>) -> Vec<Self> {
        let (cron_jobs, others) = kinds.partition(|kind| *kind == "CronJob");
        let both = [
            Self { kinds: others, template: "spec.template", prefix: "autogen-" },
            Self { kinds: cron_jobs, template: "spec.jobTemplate.spec.template", prefix: "autogen-cronjob-" },
        ];
        both.into_iter().filter(|controllers| !controllers.kinds.is_empty()).collect()
    }

    fn named(names: &[&str], place: Node<'_>) -> Read<Vec<Self>> {
        let kind = |name: &&str| {
            let parsed = name.parse::<KindName>().ok();
            let found = KINDS.iter().find(|(api, kind)| parsed.as_ref().is_some_and(|name| name.matches(api, kind)));
            let unknown = || RuleError::unsupported(place, &format!("rules derived for {}", quote(name.trim())));
            found.map(|(_, kind)| *kind).ok_or_else(unknown)
        };
        Ok(Self::grouped(names.iter().map(kind).collect::<Read<Vec<_>>>()?.into_iter()))
    }

    pub fn matcher(&self) -> Matcher {
        let groups = Matcher::attribute(Attribute::Group, ["apps", "batch", ""]);
        Matcher::All(vec![Matcher::attribute(Attribute::Kind, self.kinds.iter().copied()), groups])
    }

    /// Makes an expression about a pod one about the template. As in Kyverno, this replaces text.
    pub fn rewrite(&self, expression: &str) -> String {
        let mut text = expression.to_owned();
        for object in ["object", "oldObject"] {
            let template = format!("{object}.{}", self.template);
            for field in ["spec", "metadata"] {
                text = text.replace(&format!("{object}.{field}"), &format!("{template}.{field}"));
            }
            // A template has no namespace of its own.
            text = text.replace(&format!("{template}.metadata.namespace"), &format!("{object}.metadata.namespace"));
        }
        text
    }
}

/// For the rules of a Policy or ClusterPolicy. One rule that picks single objects turns it off for all.
pub(super) fn controllers_of_rules(policy: Node<'_>, rules: &[Node<'_>]) -> Read<Vec<Controllers>> {
    let blocks = rules.iter().flat_map(|rule| ["match", "exclude"].map(|key| rule.get(key))).flatten();
    let mut descriptions = blocks.flat_map(super::matching::filters).filter_map(|filter| filter.get("resources"));
    let picks_objects = |resources: Node<'_>| {
        let mixes_kinds = resources.get("kinds").is_some_and(|kinds| kinds.len() > 1 && kinds.items().any(is_pod));
        mixes_kinds || ["name", "names", "selector", "annotations"].iter().any(|key| resources.get(key).is_some())
    };
    match policy.find(&["metadata", "annotations", "pod-policies.kyverno.io/autogen-controllers"]) {
        _ if descriptions.any(picks_objects) => Ok(Vec::new()),
        Some(names) if names.text() == "none" => Ok(Vec::new()),
        Some(names) if names.text() != "all" => Controllers::named(&names.text().split(',').collect::<Vec<_>>(), names),
        _ => Ok(Controllers::grouped(KINDS.iter().map(|(_, kind)| *kind))),
    }
}

pub(super) fn is_pod(kind: Node<'_>) -> bool {
    kind.text().rsplit('/').next() == Some("Pod")
}

/// For the `spec` of a ValidatingPolicy or MutatingPolicy, which has to be about all pods and nothing else.
pub(in crate::rules::policy) fn controllers_of_spec(spec: Node<'_>) -> Read<Vec<Controllers>> {
    let constraints = read::required(spec, "a policy", "matchConstraints")?;
    let is_set = |node: Node<'_>, key| node.get(key).is_some_and(|value| value.len() > 0);
    let is_about_pods = |rule: Node<'_>| {
        let is = |key, only| read::texts(rule, key).is_ok_and(|texts| texts == [only]);
        is("apiGroups", "") && is("apiVersions", "v1") && is("resources", "pods") && !is_set(rule, "resourceNames")
    };
    let has_one_rule =
        constraints.get("resourceRules").is_some_and(|all| all.len() == 1 && all.items().all(is_about_pods));
    if !has_one_rule || is_set(constraints, "objectSelector") || is_set(constraints, "excludeResourceRules") {
        return Ok(Vec::new());
    }
    match spec.find(&["autogen", "podControllers"]).filter(|it| it.get("controllers").is_some()) {
        Some(chosen) => Controllers::named(&read::texts(chosen, "controllers")?, chosen),
        None => Ok(Controllers::grouped(KINDS.iter().filter(|(api, _)| *api != "v1").map(|(_, kind)| *kind))),
    }
}
