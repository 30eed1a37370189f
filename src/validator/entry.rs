//! What a run says about one object.

use super::excerpt::Excerpt;
use crate::document::Node;
use crate::finding::Finding;
use crate::schema::availability::MISSING_SCHEMA;
use crate::version::KubernetesVersion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Valid,
    Invalid,
    Skipped,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Skipped => "skipped",
        }
    }
}

/// Why an object was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    NoManifest,
    Chart,
    Kustomize,
    NoSchema,
    UnknownType,
    Selection,
    #[cfg(feature = "cloudformation")]
    Transform,
    Stopped,
    Settings,
}

impl Skip {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoManifest => "no manifest",
            Self::Chart => "part of a Helm chart",
            Self::Kustomize => "read by kustomize",
            Self::NoSchema => "no schema",
            #[cfg(feature = "cloudformation")]
            Self::Transform => "rewritten by a transform",
            Self::UnknownType => "its kind is encrypted or filled in later",
            Self::Selection => "named by --skip",
            Self::Stopped => "the run stopped before its schema was known",
            Self::Settings => "settings of the run",
        }
    }
}

/// An object's `apiVersion`, `kind`, name and namespace, in one allocation since a run keeps them all.
#[derive(Debug, Default)]
pub(crate) struct Label {
    text: Box<str>,
    ends: [u32; 3],
}

impl Label {
    pub fn new(parts: [Option<&str>; 4]) -> Self {
        let parts = parts.map(Option::unwrap_or_default);
        let mut end = 0;
        let ends = [0, 1, 2].map(|index| {
            end += parts[index].len() as u32;
            end
        });
        Self { text: parts.concat().into(), ends }
    }

    pub fn of(object: Node<'_>, api_version: Option<&str>, kind: Option<&str>) -> Self {
        let metadata = object.get("metadata");
        let field = |name| metadata?.str_at(name);
        Self::new([api_version, kind, field("name"), field("namespace")])
    }

    fn part(&self, start: u32, end: u32) -> Option<&str> {
        self.text.get(start as usize..end as usize).filter(|part| !part.is_empty())
    }

    pub fn api_version(&self) -> Option<&str> {
        self.part(0, self.ends[0])
    }

    pub fn kind(&self) -> Option<&str> {
        self.part(self.ends[0], self.ends[1])
    }

    pub fn name(&self) -> Option<&str> {
        self.part(self.ends[1], self.ends[2])
    }

    pub fn namespace(&self) -> Option<&str> {
        self.part(self.ends[2], self.text.len() as u32)
    }
}

impl std::fmt::Display for Label {
    /// "Deployment shop/web".
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.kind().unwrap_or("document"))?;
        match (self.namespace(), self.name()) {
            (Some(namespace), Some(name)) => write!(f, " {namespace}/{name}"),
            (None, Some(name)) => write!(f, " {name}"),
            _ => Ok(()),
        }
    }
}

/// A finding, with what reports show beside it.
#[derive(Debug)]
pub(crate) struct Reported {
    pub finding: Finding,
    /// The versions that it holds for, if it does not hold for all of the run's.
    pub versions: Vec<KubernetesVersion>,
    /// Acknowledged by the configuration, rather than in the document.
    pub is_exempted: bool,
    /// Found after its document was dropped, and so without an excerpt yet.
    pub is_late: bool,
    pub excerpt: Option<Excerpt>,
    pub related_excerpt: Option<Excerpt>,
}

impl Reported {
    pub fn lacks_schema(&self) -> bool {
        self.finding.rule == MISSING_SCHEMA.id && self.finding.acknowledgement.is_none()
    }
}

impl From<Finding> for Reported {
    fn from(finding: Finding) -> Self {
        Self { finding, versions: Vec::new(), is_exempted: false, is_late: false, excerpt: None, related_excerpt: None }
    }
}

/// One object, or one document that holds none.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    /// The index of its file in the run.
    pub file: u32,
    pub line: u32,
    pub label: Label,
    /// The Helm template that it was rendered from.
    pub template: Option<Box<str>>,
    pub skip: Option<Skip>,
    pub findings: Vec<Reported>,
}

impl Entry {
    pub fn status(&self) -> Status {
        match self.skip {
            _ if self.findings.iter().any(|reported| reported.finding.fails()) => Status::Invalid,
            Some(_) => Status::Skipped,
            None => Status::Valid,
        }
    }
}
