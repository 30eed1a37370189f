//! What is applied as one unit, and what comes of rendering it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::document::{Origin, Value};
use crate::finding::{Finding, Region};
use crate::source::Footprint;
pub(crate) use crate::stored::ApplyMode;

/// A top overlay, a Flux Kustomization, an Argo CD Application, or a chart with one set of values.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// As people know it: `overlays/prod`, or `Kustomization flux-system/apps`.
    pub name: String,
    pub tool: Tool,
    /// The object that declares it, or the start of its kustomization or `Chart.yaml`.
    pub declared_at: Region,
    /// The index of the target that renders its declaration.
    pub parent: Option<usize>,
    /// The index of the first target of its cluster. Those of one cluster share CRDs, Namespaces and policies.
    pub cluster: usize,
    /// `None` if it stands alone.
    pub cluster_name: Option<Arc<ClusterName>>,
    /// Where a namespaced object goes if it names no namespace.
    pub default_namespace: Option<String>,
    /// `None` if the repository does not tell.
    pub apply_mode: Option<ApplyMode>,
    /// It deletes the objects that it no longer renders.
    pub prunes: bool,
    /// It replaces an object whose update is refused.
    pub forces: bool,
    pub rendering: Arc<Rendering>,
    /// The files that rendering it read.
    pub footprint: Arc<Footprint>,
}

/// What tells a cluster from the others of its repository. Its first target does not, since clusters share bases.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClusterName {
    /// The kustomization, `Chart.yaml` or folder of its root.
    pub root: PathBuf,
    /// Within one root: a chart's values file, and where the targets are sent.
    pub variant: [String; 2],
}

impl Target {
    /// One that stands alone, and of whose way of applying nothing is known.
    pub fn new(name: String, tool: Tool, declared_at: Region, rendering: Rendering) -> Self {
        let (parent, cluster, default_namespace, apply_mode, prunes, forces, footprint) = Default::default();
        let rendering = Arc::new(rendering);
        Self {
            name,
            tool,
            declared_at,
            parent,
            cluster,
            cluster_name: None,
            default_namespace,
            apply_mode,
            prunes,
            forces,
            rendering,
            footprint,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tool {
    Kustomize,
    Flux,
    ArgoCd,
    Helm,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kustomize => "kustomize",
            Self::Flux => "Flux",
            Self::ArgoCd => "Argo CD",
            Self::Helm => "Helm",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rendering {
    /// As they would be applied: lists taken apart, variables filled in, and what cannot be known unknown.
    pub objects: Vec<Value>,
    /// Patches whose base is not at hand.
    pub fragments: Vec<Value>,
    /// About the rendering itself. With an error among them, the tool would fail.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,

    /// A kustomize build has failed, and `objects` holds only those that the failure cannot have changed.
    pub is_partial: bool,
    /// A plugin or a remote component may complete `objects`, so a field that they lack need not be missing.
    pub lacks_edits: bool,
    /// The targets of patches that have selected an object.
    pub matched_targets: Vec<Origin>,
}

impl Rendering {
    pub fn failed(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }

    pub fn unchecked(what: impl Into<String>, reason: &'static str, at: &Origin) -> Self {
        Self { unchecked: vec![Unchecked { what: what.into(), reason, at: Region::of_origin(at) }], ..Self::default() }
    }

    pub fn absorb(&mut self, other: Self) {
        self.objects.extend(other.objects);
        self.findings.extend(other.findings);
        self.unchecked.extend(other.unchecked);
        self.fragments.extend(other.fragments);
        self.is_partial |= other.is_partial;
        self.lacks_edits |= other.lacks_edits;
        self.matched_targets.extend(other.matched_targets);
    }

    /// Whether `objects` is all that the target deploys, so that what it lacks is missing.
    pub fn is_complete(&self) -> bool {
        self.unchecked.is_empty() && !self.findings.iter().any(Finding::fails)
    }
}

/// Something that is deployed, and that we could not render.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unchecked {
    /// Its name: a URL, a chart, a plugin's kind.
    pub(crate) what: String,
    /// The summary counts by this, as in "a remote base".
    pub(crate) reason: &'static str,
    pub(crate) at: Region,
}
