//! What a run says about one object.

use std::path::Path;
use std::sync::Arc;

use super::excerpt::Excerpt;
use crate::document::{FileName, Node};
use crate::finding::{Finding, Region};
use crate::schema::availability::MISSING_SCHEMA;

/// The verdict on one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has no error that is not acknowledged.
    Valid,
    /// It has such an error.
    Invalid,
    /// It was not checked.
    Skipped,
}

impl Status {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Skipped => "skipped",
        }
    }
}

/// Why an object was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    NoManifest,
    Chart,
    Kustomize,
    NotDeployed,
    /// The entry holds findings about a target, and no object.
    NoObject,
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
            Self::NotDeployed => "no target deploys it",
            Self::NoObject => "no object",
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    text: Box<str>,
    ends: [u32; 4],
}

impl Label {
    pub fn new(parts: [Option<&str>; 4]) -> Self {
        let parts = parts.map(Option::unwrap_or_default);
        let mut end = 0;
        let ends = [0, 1, 2, 3].map(|index| {
            end += parts[index].len() as u32;
            end
        });
        Self { text: parts.concat().into(), ends }
    }

    pub fn of(object: Node<'_>, api_version: Option<&str>, kind: Option<&str>) -> Self {
        let metadata = object.get("metadata");
        let field = |name| metadata?.get(name)?.as_label();
        let own = |name, text| object.get(name).and_then(Node::as_label).or(text);
        Self::new([own("apiVersion", api_version), own("kind", kind), field("name"), field("namespace")])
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
        self.part(self.ends[2], self.ends[3])
    }

    /// Adds the path of the CDK construct that made a resource.
    #[cfg(feature = "cloudformation")]
    pub fn with_construct(self, path: &str) -> Self {
        Self { text: [&self.text, path].concat().into(), ..self }
    }

    pub fn construct(&self) -> Option<&str> {
        self.part(self.ends[3], self.text.len() as u32)
    }
}

impl std::fmt::Display for Label {
    /// "Deployment shop/web".
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.kind().unwrap_or("document"))?;
        match (self.namespace(), self.construct().or(self.name())) {
            (Some(namespace), Some(name)) => write!(f, " {namespace}/{name}"),
            (None, Some(name)) => write!(f, " {name}"),
            _ => Ok(()),
        }
    }
}

/// A finding, with what reports show beside it.
#[derive(Clone, Debug)]
pub(crate) struct Reported {
    pub finding: Finding,
    /// Acknowledged by the configuration, rather than in the document.
    pub is_exempted: bool,
    /// For its own place and then for each related one, as far as they have been cut.
    pub excerpts: Vec<Option<Excerpt>>,
}

impl Finding {
    pub(crate) fn lacks_schema(&self) -> bool {
        self.rule == MISSING_SCHEMA.id && self.acknowledgement.is_none()
    }
}

impl Reported {
    pub fn regions_without_excerpt(&self) -> impl Iterator<Item = &Region> {
        let has_excerpt = |place: usize| self.excerpts.get(place).is_some_and(Option::is_some);
        self.finding.regions().enumerate().filter(move |(place, _)| !has_excerpt(*place)).map(|(_, region)| region)
    }
}

impl From<Finding> for Reported {
    fn from(finding: Finding) -> Self {
        Self { finding, is_exempted: false, excerpts: Vec::new() }
    }
}

/// One object with its findings in one file, or findings about a file that belong to no object.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) file: FileName,
    pub(crate) line: u32,
    /// The number of its loose file or target in the run.
    pub(crate) unit: u32,
    /// How many objects the summary counts for it: none if another entry has the same object.
    pub(crate) objects: u32,
    pub(crate) label: Label,
    /// The Helm template that a stream says it was rendered from.
    pub(crate) template: Option<Box<str>>,
    pub(crate) skip: Option<Skip>,
    /// The object has an error in another file.
    pub(crate) fails_elsewhere: bool,
    pub(crate) findings: Vec<Reported>,
    pub(crate) targets: Vec<Arc<str>>,
}

impl Entry {
    pub(crate) fn at(file: &FileName, line: u32) -> Self {
        let (label, template, skip, findings, targets) = Default::default();
        Self {
            file: file.clone(),
            line,
            unit: 0,
            objects: 1,
            label,
            template,
            skip,
            fails_elsewhere: false,
            findings,
            targets,
        }
    }

    /// The file in which the lines of its findings count, as it was named.
    pub fn file(&self) -> &Path {
        self.file.path().unwrap_or(Path::new(""))
    }

    /// The line at which the object starts in that file, or else that of its first finding there.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The object's `apiVersion`.
    pub fn api_version(&self) -> Option<&str> {
        self.label.api_version()
    }

    /// The object's `kind`, or the type of a CloudFormation resource.
    pub fn kind(&self) -> Option<&str> {
        self.label.kind()
    }

    /// The object's name.
    pub fn name(&self) -> Option<&str> {
        self.label.name()
    }

    /// The namespace that the object names.
    pub fn namespace(&self) -> Option<&str> {
        self.label.namespace()
    }

    /// The path of the CDK construct that made a CloudFormation resource, such as `Shop/Store/Resource`.
    pub fn construct_path(&self) -> Option<&str> {
        self.label.construct()
    }

    /// The names of the targets that deploy the object.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().map(Arc::as_ref)
    }

    /// In source order, acknowledged ones too.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().map(|reported| &reported.finding)
    }

    /// The verdict on the object.
    pub fn status(&self) -> Status {
        match self.skip {
            _ if self.fails_elsewhere || self.findings().any(Finding::fails) => Status::Invalid,
            Some(_) => Status::Skipped,
            None => Status::Valid,
        }
    }
}
