//! `validate.podSecurity`: a level of the Pod Security Standards, less the controls that are excluded.

use crate::cursor::Scope;
use crate::document::{Node, Step};
use crate::gate::Features;
use crate::path_pattern::pod_spec;
use crate::pod_security::{self, Control, Fault, Level, Omission, policy_version};
use crate::rules::RuleError;
use crate::rules::policy::matcher::Matcher;
use crate::rules::policy::review::Review;
use crate::rules::policy::verdict::{Verdict, Violation};
use crate::rules::read::{self, Read};
use crate::rules::wildcard::Wildcards;

const CONTROLS: [(&str, Control); 16] = [
    ("HostProcess", Control::HostProcess),
    ("Host Namespaces", Control::HostNamespaces),
    ("Privileged Containers", Control::PrivilegedContainers),
    ("Capabilities", Control::Capabilities),
    ("HostPath Volumes", Control::HostPathVolumes),
    ("Host Ports", Control::HostPorts),
    ("Host Probes / Lifecycle Hooks", Control::HostProbes),
    ("AppArmor", Control::AppArmor),
    ("SELinux", Control::SeLinux),
    ("/proc Mount Type", Control::ProcMount),
    ("Seccomp", Control::Seccomp),
    ("Sysctls", Control::Sysctls),
    ("Volume Types", Control::VolumeTypes),
    ("Privilege Escalation", Control::PrivilegeEscalation),
    ("Running as Non-root", Control::NonRoot),
    ("Running as Non-root user", Control::NonRootUser),
];

pub(in crate::rules::policy) struct PodSecurity {
    profile: pod_security::PodSecurity,
    /// Each with the objects that it is for.
    exclusions: Vec<(Matcher, Exclusion)>,
}

struct Exclusion {
    control: Control,
    /// With any, it is for the fields of those containers. With none, it is for the pod's own.
    images: Vec<String>,
    /// The keys of `restrictedField`.
    field: Vec<String>,
    values: Vec<String>,
}

impl PodSecurity {
    pub fn read(node: Node<'_>) -> Read<Self> {
        read::only_keys(node, "`podSecurity`", &["level", "version", "exclude"])?;
        let levels = [Level::Privileged, Level::Baseline, Level::Restricted].map(|level| (level.name(), level));
        let level = read::choice(read::required(node, "`podSecurity`", "level")?, &levels)?;
        let version = |node: Node<'_>| policy_version(node.text()).map_err(|flaw| RuleError::at(node, flaw.reason));
        let profile = pod_security::PodSecurity { level, version: read::field(node, "version", version)?.flatten() };
        let mut standard = Self { profile, exclusions: Vec::new() };
        read::field(node, "exclude", |list| standard.except(&Matcher::ALWAYS, list))?;
        Ok(standard)
    }

    /// Excludes the controls in `list` for these objects.
    pub fn except(&mut self, objects: &Matcher, list: Node<'_>) -> Read<()> {
        for node in list.items() {
            read::only_keys(node, "an exclusion", &["controlName", "images", "restrictedField", "values"])?;
            let texts = |key| read::texts(node, key).map(|texts| texts.into_iter().map(str::to_owned).collect());
            let field = read::optional_text(node, "restrictedField")?.unwrap_or_default().split(['.', '[', ']']);
            let exclusion = Exclusion {
                control: read::choice(read::required(node, "an exclusion", "controlName")?, &CONTROLS)?,
                images: texts("images")?,
                field: field.filter(|key| !matches!(*key, "" | "*")).map(str::to_owned).collect(),
                values: texts("values")?,
            };
            self.exclusions.push((objects.clone(), exclusion));
        }
        Ok(())
    }

    pub fn evaluate<'a>(&self, review: Review<'a>) -> Vec<Violation<'a>> {
        let Some(template) = pod_spec(review.object).and_then(Node::parent) else { return Vec::new() };
        let version = review.attributes.release;
        let (scope, mut found) = (Scope::with_features(Features { version, ..Features::default() }), Vec::new());
        let exclusions: Vec<_> = self.exclusions.iter().filter(|(it, _)| it.decide(review) != Ok(false)).collect();
        pod_security::violations(scope.cursor(template), &mut |violation| {
            let is_excluded = || exclusions.iter().any(|(_, exclusion)| exclusion.covers(&violation, template));
            if violation.reach.covers(self.profile, version) && !is_excluded() {
                let place = violation.at.node().or_else(|| violation.container?.node()).unwrap_or(template);
                let message = format!("{} at the level `{}`", violation.complaint(), self.profile);
                found.push(Violation::at(review.object.tree().node(place.id()), Verdict::Violated(message)));
            }
        });
        found
    }
}

impl Exclusion {
    fn covers(&self, violation: &pod_security::Violation<'_>, template: Node<'_>) -> bool {
        let any_fits = |patterns: &[String], text: &str| patterns.iter().any(|pattern| Wildcards::fits(pattern, text));
        let is_in_place = match (violation.container, violation.fault) {
            (None, _) => self.images.is_empty(),
            // The pod could have set these for all its containers.
            (_, Fault::Omitted(Omission::NonRoot | Omission::Seccomp)) if self.images.is_empty() => true,
            (Some(container), _) => container.field("image").str().is_none_or(|image| any_fits(&self.images, image)),
        };
        let is_of_field = |value: Node<'_>| {
            let (path, above) = (value.path(), template.path().steps().len());
            let keys = path.steps()[above..]
                .iter()
                .filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
            let mut scalars = value.descendants().filter(|node| !node.is_collection() && !node.is_key());
            keys.flat_map(|key| key.split('.')).zip(&self.field).all(|(own, wanted)| Wildcards::fits(wanted, own))
                && (self.values.is_empty() || scalars.any(|scalar| any_fits(&self.values, scalar.text())))
        };
        self.control == violation.control && is_in_place && violation.at.node().is_none_or(is_of_field)
    }
}
