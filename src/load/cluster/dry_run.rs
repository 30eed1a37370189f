//! The server's own dry run of many objects, in few calls of kubectl.

use std::ffi::OsString;
use std::io;

use foldhash::{HashMap, HashSet};
use tempfile::TempDir;

use super::Cluster;
use super::refusal::{self, Refusal};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, rules};
use crate::load::kubectl::{ClusterError, Reply};
use crate::wording::quote;

rules! {
    /// The cluster refused the object in a dry run, although it passed every offline check. The cause is usually a
    /// webhook, a policy, a quota, a permission, or a field of the stored object that cannot be changed.
    SERVER_REFUSAL = Error("server-refusal", 1, "\
# validate --dry-run=server
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: 192.0.2.1, ports: [{port: 80}]}
");
    /// The cluster accepted the object in a dry run, and sent a warning with its answer. The cause is usually a
    /// deprecation, Pod Security admission, or a webhook or policy that is not enforced yet.
    SERVER_WARNING = Warning("server-warning", 2, "\
# validate --dry-run=server
apiVersion: v1
kind: Endpoints
metadata: {name: web}
");
    /// The cluster could not judge the object in a dry run, because it needs a namespace, a CRD or another object that
    /// the same input would create, or because it holds a placeholder. It has passed the offline checks alone.
    DRY_RUN_INCOMPLETE = Warning("dry-run-incomplete", 1, "\
# validate --dry-run=server
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: shop}
");
}

/// An object to send. An item of a typed list has its `api_version` and `kind` from the list.
#[derive(Clone, Copy)]
pub(crate) struct Submission<'a> {
    pub object: Node<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

impl<'a> Submission<'a> {
    fn name(self) -> Option<&'a str> {
        self.object.get("metadata")?.str_at("name").filter(|name| !name.is_empty())
    }

    /// As `kubectl --output=name` lists it.
    fn label(self) -> String {
        let group = self.api_version.split_once('/').map_or("", |(group, _)| group);
        let kind = format!("{}.{group}", self.kind.to_lowercase());
        format!("{}/{}", kind.trim_end_matches('.'), self.name().unwrap_or_default())
    }
}

impl Cluster {
    /// What the cluster says against these objects, each finding with the index of its object.
    pub fn dry_run(&self, objects: &[Submission<'_>]) -> Result<Vec<(usize, Finding)>, ClusterError> {
        let (mut findings, mut named, mut unnamed) = (Vec::new(), Vec::new(), Vec::new());
        for (index, submission) in objects.iter().enumerate() {
            match submission.object.descendants().find(|node| node.kind() == ValueKind::Unknown) {
                Some(unknown) => findings.push((index, incomplete("this value is filled in later").at(unknown))),
                None if submission.name().is_some() => named.push(index),
                None => unnamed.push(index),
            }
        }
        // `apply` takes no `generateName`.
        let mut answers = Answers::default();
        self.submit("apply", objects, &named, &mut answers)?;
        self.submit("create", objects, &unnamed, &mut answers)?;
        findings.extend(answers.warnings);
        let pending = Pending::of(objects);
        for (index, refusal) in answers.refusals {
            let submission = objects[index];
            match pending.needed_by(submission, &refusal) {
                Some(cause) => findings.push((index, incomplete(&cause).at(submission.object))),
                None => findings.extend(refusal.findings(submission.object).into_iter().map(|found| (index, found))),
            }
        }
        findings.sort_by_key(|&(index, _)| index);
        Ok(findings)
    }

    /// One call for all of `batch`. Those on which kubectl's answer is unclear are halved and sent again.
    fn submit(
        &self,
        verb: &str,
        objects: &[Submission<'_>],
        batch: &[usize],
        answers: &mut Answers,
    ) -> Result<(), ClusterError> {
        if batch.is_empty() {
            return Ok(());
        }
        let reply = self.call(verb, objects, batch)?;
        refusal::no_outage(&reply.stderr)?;
        let is_new = |warning: &&str| !self.standing_warnings.iter().any(|standing| standing == warning);
        let warnings: Vec<_> = refusal::warnings(&reply.stderr).filter(is_new).collect();
        if let [only] = *batch {
            let placed = warnings.iter().map(|warning| refusal::warning_finding(warning, objects[only].object));
            answers.warnings.extend(placed.map(|finding| (only, finding)));
            if !reply.succeeded {
                answers.refusals.push((only, refusal::sole(&reply.stderr)?));
            }
            return Ok(());
        }
        let unclear = match (warnings.is_empty(), reply.succeeded) {
            (false, _) => batch.to_vec(),
            (true, true) => Vec::new(),
            (true, false) => answers.take_refusals(&reply, objects, batch)?,
        };
        let mut halves = unclear.chunks(unclear.len().div_ceil(2).max(1));
        halves.try_for_each(|half| self.submit(verb, objects, half, answers))
    }

    fn call(&self, verb: &str, objects: &[Submission<'_>], batch: &[usize]) -> Result<Reply, ClusterError> {
        let folder = write_files(objects, batch)
            .map_err(|error| ClusterError(format!("cannot write temporary files for kubectl: {error}")))?;
        let flags = [verb, "--dry-run=server", "--validate=strict", "--output=name", "--filename"].map(OsString::from);
        self.kubectl.run(&[&flags[..], &[folder.path().into()]].concat())
    }
}

/// What the server has said so far, beside the index of each object.
#[derive(Default)]
struct Answers {
    refusals: Vec<(usize, Refusal)>,
    warnings: Vec<(usize, Finding)>,
}

impl Answers {
    /// Keeps the refusals that name their object, and returns those of `batch` whose fate is unclear.
    fn take_refusals(
        &mut self,
        reply: &Reply,
        objects: &[Submission<'_>],
        batch: &[usize],
    ) -> Result<Vec<usize>, ClusterError> {
        let mut refusals = refusal::by_file(&reply.stderr);
        refusals.retain(|(index, _)| batch.binary_search(index).is_ok());
        let refused: HashSet<usize> = refusals.iter().map(|&(index, _)| index).collect();
        let unclear = unconfirmed(objects, batch.iter().copied().filter(|index| !refused.contains(index)), reply);
        if unclear.is_empty() && refusals.is_empty() {
            return Err(ClusterError::complaint(&reply.stderr));
        }
        self.refusals.extend(refusals);
        Ok(unclear)
    }
}

fn incomplete(cause: &str) -> Finding {
    Finding::new(&DRY_RUN_INCOMPLETE, format!("the cluster has not judged this object, because {cause}"))
}

/// A file for each object, because a file's name is how kubectl says which object it means.
fn write_files(objects: &[Submission<'_>], batch: &[usize]) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    // The objects may be Secrets.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("kube-validate-").tempdir()?;
    for &index in batch {
        let Submission { object, api_version, kind } = objects[index];
        let mut json = object.to_json();
        if let Some(fields) = json.as_object_mut() {
            fields.extend([("apiVersion".to_owned(), api_version.into()), ("kind".to_owned(), kind.into())]);
        }
        std::fs::write(folder.path().join(refusal::file_name(index)), json.to_string())?;
    }
    Ok(folder)
}

/// Those of `candidates` that kubectl has not surely listed as accepted. Its list leaves out namespaces.
fn unconfirmed(objects: &[Submission<'_>], candidates: impl Iterator<Item = usize>, reply: &Reply) -> Vec<usize> {
    let labelled: Vec<_> = candidates.map(|index| (index, objects[index].label())).collect();
    let mut unlisted = HashMap::<&str, usize>::default();
    for (_, label) in &labelled {
        *unlisted.entry(label).or_default() += 1;
    }
    for line in String::from_utf8_lossy(&reply.stdout).lines() {
        if let Some(count) = unlisted.get_mut(line) {
            *count = count.saturating_sub(1);
        }
    }
    labelled.iter().filter(|(_, label)| unlisted.get(label.as_str()) != Some(&0)).map(|&(index, _)| index).collect()
}

/// What the input would create, and a dry run does not.
#[derive(Default)]
struct Pending<'a> {
    /// By kind and name.
    objects: HashSet<(&'a str, &'a str)>,
    /// By group, version and kind.
    custom_kinds: HashSet<(&'a str, &'a str, &'a str)>,
}

/// Kinds whose absence makes the server refuse another object, and its words before the absent one's name.
const PREREQUISITES: [(&str, &str); 6] = [
    ("Namespace", "namespaces \""),
    ("ServiceAccount", "serviceaccount \""),
    ("PriorityClass", "no PriorityClass with name "),
    ("RuntimeClass", "RuntimeClass \""),
    ("Role", "roles.rbac.authorization.k8s.io \""),
    ("ClusterRole", "clusterroles.rbac.authorization.k8s.io \""),
];

impl<'a> Pending<'a> {
    fn of(objects: &[Submission<'a>]) -> Self {
        let mut pending = Self::default();
        for submission in objects {
            pending.objects.extend(submission.name().map(|name| (submission.kind, name)));
            let spec = submission.object.get("spec").filter(|_| submission.kind == "CustomResourceDefinition");
            let Some(spec) = spec else { continue };
            let versions = spec.get("versions").into_iter().flat_map(Node::items);
            pending.custom_kinds.extend(versions.filter_map(|version| {
                Some((spec.str_at("group")?, version.str_at("name")?, spec.get("names")?.str_at("kind")?))
            }));
        }
        pending
    }

    /// Completes "the cluster has not judged this object, because …", if that is all that `refusal` means.
    fn needed_by(&self, submission: Submission<'a>, refusal: &Refusal) -> Option<String> {
        let (group, version) = submission.api_version.split_once('/').unwrap_or_default();
        if refusal.is_of_unknown_kind() && self.custom_kinds.contains(&(group, version, submission.kind)) {
            return Some("its CRD is only in the input".to_owned());
        }
        PREREQUISITES.iter().find_map(|&(kind, words)| {
            let name = refusal.absent_name_after(words).filter(|name| self.objects.contains(&(kind, name)))?;
            Some(format!("the {kind} {} is only in the input", quote(name)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    #[test]
    fn only_what_the_input_would_create_is_excused() {
        let tree = parse_json(r#"{"metadata": {"name": "shop"}}"#).unwrap();
        let objects =
            ["Namespace", "PriorityClass"].map(|kind| Submission { object: tree.root(), api_version: "v1", kind });
        let is_excused = |reason: &str| {
            let refusal = refusal::sole(&format!("Error from server: {reason}")).unwrap();
            Pending::of(&objects).needed_by(objects[0], &refusal).is_some()
        };
        assert!(is_excused(r#"namespaces "shop" not found"#));
        assert!(is_excused("no PriorityClass with name shop was found"));
        assert!(!is_excused(r#"namespaces "other" not found"#));
        assert!(!is_excused(r#"namespaces "shop" is forbidden"#));
        assert!(!is_excused(r#"serviceaccount "shop" not found"#));
    }
}
