//! The labels of a Namespace that decide what it admits.

use super::admin_access;
use super::examples::guarded;
use super::workload::Pod;
use crate::cursor::Cursor;
use crate::finding::{Finding, Region, Rule, rules};
use crate::pod_security::{Level, Omission, PodSecurity, Reach, policy_version};
use crate::version::KubernetesVersion;
use crate::wording;

rules! {
    /// A pod meets the Pod Security level that its Namespace enforces, or else that of `--pod-security`. The server
    /// stores a workload that does not, and refuses each of its pods.
    POD_SECURITY = Error("pod-security", 2, guarded!(
        "Namespace", "  labels: {pod-security.kubernetes.io/enforce: baseline}", "securityContext: {privileged: true}"
    ));
    /// A pod meets the Pod Security level that its Namespace has for `warn` or `audit`. One that does not still starts.
    POD_SECURITY_WARNING = Warning("pod-security-warning", 2, guarded!(
        "Namespace", "  labels: {pod-security.kubernetes.io/warn: baseline}", "securityContext: {privileged: true}"
    ));
    /// A Namespace's Pod Security level is `privileged`, `baseline` or `restricted`, and its version is `latest` or a
    /// release such as `v1.30`.
    POD_SECURITY_LABEL = Error(
        "pod-security-label", 2,
        "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  labels: {pod-security.kubernetes.io/enforce: Restricted}\n",
    );
}

/// The labels of each mode's level and version.
const MODES: [[&str; 2]; 3] = [
    ["pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"],
    ["pod-security.kubernetes.io/warn", "pod-security.kubernetes.io/warn-version"],
    ["pod-security.kubernetes.io/audit", "pod-security.kubernetes.io/audit-version"],
];

pub(super) fn check_labels(labels: Cursor<'_>) {
    for [level, version] in MODES {
        labels.entry(level).conforms(|text| Level::parse(text).map(drop), &POD_SECURITY_LABEL);
        labels.entry(version).conforms(|text| policy_version(text).map(drop), &POD_SECURITY_LABEL);
    }
}

#[derive(Default)]
pub(super) struct Labels {
    /// In the order of `MODES`.
    modes: [Mode; 3],
    pub allows_admin_access: bool,
}

/// What is not written is left to the cluster.
#[derive(Default)]
struct Mode {
    level: Option<Level>,
    version: Option<Option<u32>>,
    label: Option<Region>,
}

impl Labels {
    pub fn read(labels: Cursor<'_>) -> Self {
        let modes = MODES.map(|names| match names.map(|name| labels.entry(name)) {
            [level, version] if level.is_unknown() || version.is_unknown() => {
                Mode { level: Some(Level::Privileged), ..Mode::default() }
            }
            [level, version] => Mode {
                level: level.str().and_then(|text| Level::parse(text).ok()),
                version: version.str().and_then(|text| policy_version(text).ok()),
                label: level.node().map(Region::of),
            },
        });
        Self { modes, allows_admin_access: admin_access::is_allowed_by(labels) }
    }

    /// `default` is what the cluster enforces where no label says.
    pub fn judge(&self, pod: &Pod, default: PodSecurity, server: KubernetesVersion, findings: &mut Vec<Finding>) {
        let unlabelled = PodSecurity::default();
        let modes =
            [(&POD_SECURITY, default), (&POD_SECURITY_WARNING, unlabelled), (&POD_SECURITY_WARNING, unlabelled)];
        let standards: Vec<_> =
            self.modes.iter().zip(modes).map(|(mode, (rule, default))| mode.standard(rule, default)).collect();
        // A violation is reported once, for the first mode that minds it.
        let minding = |reach: Reach| standards.iter().position(|standard| reach.covers(standard.profile, server));
        for (index, standard) in standards.iter().enumerate() {
            for forbidden in pod.forbidden().iter().filter(|forbidden| minding(forbidden.reach) == Some(index)) {
                findings.push(
                    standard.finding(&forbidden.complaint).at_place(&forbidden.place).with_help(forbidden.instead),
                );
            }
            for container in &pod.containers {
                let omitted = Omission::ALL.into_iter().zip(container.omissions);
                let omitted = omitted.filter(|(_, reach)| reach.and_then(minding) == Some(index));
                let settings = wording::list(omitted.map(|(omission, _)| omission.setting()), "and");
                if !settings.is_empty() {
                    let complaint = format!("this container's `securityContext` must have {settings}");
                    findings.push(pod.at_container(standard.finding(&complaint), container));
                }
            }
        }
    }
}

/// A level that is in force, and the label that says so.
struct Standard<'g> {
    rule: &'static Rule,
    profile: PodSecurity,
    label: Option<&'g Region>,
}

impl Mode {
    fn standard(&self, rule: &'static Rule, default: PodSecurity) -> Standard<'_> {
        let profile = PodSecurity {
            level: self.level.unwrap_or(default.level),
            version: self.version.unwrap_or(default.version),
        };
        Standard { rule, profile, label: self.label.as_ref() }
    }
}

impl Standard<'_> {
    fn finding(&self, complaint: &str) -> Finding {
        let message = format!("{complaint} at the Pod Security level `{}`", self.profile);
        match self.label {
            Some(label) => Finding::new(self.rule, message).with_related_region(label.clone(), "the namespace's level"),
            None => Finding::new(self.rule, format!("{message}, which is the cluster's default")),
        }
    }
}
