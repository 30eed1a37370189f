//! A team's own rules: the match, project, validate format, Rego, Guard, admission policies, and closures.

mod error;
mod files;
mod focus;
#[cfg(feature = "guard")]
mod guard;
mod identity;
mod labels;
mod own;
mod policy;
mod read;
#[cfg(feature = "rego")]
mod rego;
mod wildcard;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::RuleError;
pub(crate) use files::is_beside_rules;
pub(crate) use identity::Identity;
#[cfg(feature = "cloudformation")]
pub(crate) use identity::Links;
pub(crate) use own::Models;
pub(crate) use policy::DeployedPolicies;

use crate::cursor::Scope;
use crate::document::{Node, Tree};
use crate::finding::{Finding, Severity, rules};
use crate::schema::{self, Input, Schema};
use crate::stored::{ApiResource, Request};
use own::OwnRules;
use policy::Policies;

rules! {
    /// Something in the rule files checks nothing. A policy that nothing binds, or an object that no policy reads, is a
    /// warning. A kind, an `apiVersion` or a path that can never match ends the run with exit code 2.
    IDLE_RULE = Warning("idle-rule", 1, concat!(
        "# validate --rules example.yaml\n",
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: few-replicas}\n",
        "spec:\n  matchConstraints:\n",
        "    resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]\n",
        "  validations: [{expression: object.spec.replicas <= 20}]\n"));
}

/// Rules of your own, from rule files, policies and closures.
///
/// ```
/// use kube_validate::rules::RuleSet;
/// use kube_validate::{Schema, Severity};
///
/// let file = b"rules: [{id: few-replicas, validate: [{path: spec.replicas, le: 20}]}]";
/// let rules = RuleSet::from_bytes(file)?.with_rule("has-metadata", Severity::Error, |object| {
///     if object.get("metadata").is_some() { vec![] } else { vec![(object, "say whose this is".to_owned())] }
/// });
///
/// let errors = rules.validate_bytes(b"{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 50}}").unwrap_err();
/// assert_eq!(errors.iter().map(|error| error.rule()).collect::<Vec<_>>(), ["has-metadata", "few-replicas"]);
/// # Ok::<(), kube_validate::rules::RuleError>(())
/// ```
#[derive(Default)]
pub struct RuleSet {
    own: OwnRules,
    /// The Kubernetes objects of the rule files, from which `policies` are compiled.
    objects: Vec<Arc<Tree>>,
    policies: Policies,
    #[cfg(feature = "rego")]
    conftest: rego::Conftest,
    #[cfg(feature = "guard")]
    guard: guard::GuardRules,
    closures: Vec<(Description, Box<Closure>)>,
}

type Closure = dyn for<'a> Fn(Node<'a>) -> Vec<(Node<'a>, String)> + Send + Sync;

/// What acknowledgements and reports know of a rule.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub id: String,
    pub severity: Severity,
    pub text: Option<String>,
}

/// What rules across objects need of one object, once all are known.
#[derive(Debug)]
pub(crate) struct Deferred {
    own: Option<own::Deferred>,
    admission: Option<Box<policy::Waiting>>,
}

impl Description {
    fn finding(&self, message: impl Into<String>) -> Finding {
        Finding { severity: self.severity, ..Finding::error(self.id.clone(), message) }
    }
}

/// One that ends the run.
fn idle(message: String) -> Finding {
    Finding::error(IDLE_RULE.id, message)
}

impl RuleSet {
    /// The rules or policies of one YAML or JSON file.
    ///
    /// # Errors
    ///
    /// If the file is faulty, or holds a policy that cannot be run without a cluster.
    pub fn from_bytes(file: &[u8]) -> Result<Self, RuleError> {
        Self::default().with_bytes(file)
    }

    /// Adds another YAML or JSON file.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes).
    pub fn with_bytes(self, file: &[u8]) -> Result<Self, RuleError> {
        self.with_files([("", file)])
    }

    /// Adds files that belong together, such as Rego with its helpers and data. The end of a name tells the language.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes).
    pub fn with_files(
        self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<Self, RuleError> {
        let owned = |(path, bytes): (&Path, &[u8])| (PathBuf::from(path), bytes.to_vec());
        let files: Vec<_> = files.into_iter().map(|(path, bytes)| owned((path.as_ref(), bytes.as_ref()))).collect();
        let rules = self.load(&files)?;
        let left_out = rules.left_out().next().map(|fault| Finding { help: None, ..fault.clone() });
        left_out.map_or(Ok(rules), |fault| Err(RuleError::from_finding(fault.into())))
    }

    /// Adds a closure as a rule. It is given each object, and returns the values at fault, each with its message.
    #[must_use]
    pub fn with_rule(
        mut self,
        id: impl Into<String>,
        severity: Severity,
        rule: impl for<'a> Fn(Node<'a>) -> Vec<(Node<'a>, String)> + Send + Sync + 'static,
    ) -> Self {
        self.closures.push((Description { id: id.into(), severity, text: None }, Box::new(rule)));
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all_descriptions().next().is_none()
    }

    /// Each id once, with the severity and description of its first rule.
    pub(crate) fn descriptions(&self) -> impl Iterator<Item = &Description> {
        let mut seen = foldhash::HashSet::default();
        self.all_descriptions().filter(move |rule| seen.insert(&rule.id))
    }

    fn all_descriptions(&self) -> impl Iterator<Item = &Description> {
        let all = self.own.descriptions().chain(&self.policies.descriptions);
        #[cfg(feature = "rego")]
        let all = all.chain(&self.conftest.descriptions);
        #[cfg(feature = "guard")]
        let all = all.chain(&self.guard.descriptions);
        all.chain(self.closures.iter().map(|(description, _)| description))
    }

    /// What would check less than its author thinks, placed in the rule files. The rule of a finding is `idle-rule`,
    /// or the name of a policy that cannot be run.
    pub(crate) fn faults(&self, models: &Models<'_>) -> Vec<Finding> {
        let mut faults = self.own.faults(models);
        faults.extend(self.left_out().chain(&self.policies.idle).cloned());
        faults.sort_by(|one, other| one.region.cmp(&other.region));
        faults.dedup();
        faults
    }

    /// The documents that hold policies.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &Tree> {
        self.objects.iter().map(Arc::as_ref)
    }

    fn left_out(&self) -> impl Iterator<Item = &Finding> {
        let all = self.policies.left_out.iter();
        #[cfg(feature = "rego")]
        let all = all.chain(&self.conftest.left_out);
        all
    }

    /// Reports what the object alone decides, and returns what `resolve` needs of it.
    pub(crate) fn admit(&self, request: &Request<'_>) -> Option<Deferred> {
        let admission = self.policies.admit(request);
        self.check_whole(request.scope, request.written());
        self.check_as_written(request.written(), &mut |finding| request.scope.push(finding));
        let own = self.visit(request.scope, request.written(), Identity::of(request)).and_then(|deferred| deferred.own);
        (own.is_some() || admission.is_some()).then_some(Deferred { own, admission })
    }

    /// Runs the rules that take a whole object or template as their input.
    #[cfg_attr(not(feature = "rego"), expect(unused_variables, reason = "only Rego does"))]
    pub(crate) fn check_whole(&self, scope: &Scope, root: Node<'_>) {
        #[cfg(feature = "rego")]
        self.conftest.check(root, &mut |finding| scope.push(finding));
    }

    /// Runs the rules that see a template's functions as they are written.
    #[cfg_attr(not(feature = "guard"), expect(unused_variables, reason = "only Guard does"))]
    pub(crate) fn check_as_written(&self, root: Node<'_>, report: &mut dyn FnMut(Finding)) {
        #[cfg(feature = "guard")]
        self.guard.check(root, report);
    }

    /// Runs rule files and closures on an object, or on one part of a template.
    pub(crate) fn visit(&self, scope: &Scope, root: Node<'_>, identity: Identity<'_>) -> Option<Deferred> {
        let own = self.own.visit(scope, root, identity);
        for (description, closure) in self.closures.iter().filter(|_| !identity.must_be_named) {
            closure(root).into_iter().for_each(|(node, message)| scope.push(description.finding(message).at(node)));
        }
        own.map(|own| Deferred { own: Some(own), admission: None })
    }

    /// The findings that needed other objects. Each object comes with a number of its own, which its findings get.
    pub(crate) fn resolve<'a>(
        &'a self,
        objects: impl IntoIterator<Item = (usize, &'a Deferred)>,
    ) -> Vec<(usize, Finding)> {
        let objects: Vec<_> = objects.into_iter().collect();
        let waiting = objects.iter().filter_map(|&(number, object)| Some((number, object.admission.as_deref()?)));
        let own: Vec<_> = objects.iter().filter_map(|&(number, object)| Some((number, object.own.as_ref()?))).collect();
        let mut findings = self.policies.resolve(waiting);
        findings.extend(self.own.resolve(&own));
        findings
    }
}

impl Schema for RuleSet {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        let mut deferred = Vec::new();
        for schema::Object { node, type_meta } in input.documents().flat_map(schema::objects) {
            // Rules work on any document. One that does not say what it is meets those that ask for no kind.
            let (api_version, kind) = type_meta.unwrap_or(("", node.str_at("kind").unwrap_or_default()));
            let scope = Scope::default();
            deferred.extend(self.admit(&Request::new(
                &scope,
                node,
                ApiResource::of(scope.version(), api_version, kind),
            )));
            findings.extend(scope.into_findings());
        }
        findings.extend(self.resolve(deferred.iter().enumerate()).into_iter().map(|(_, finding)| finding));
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.descriptions().map(|rule| &rule.id)).finish()
    }
}
