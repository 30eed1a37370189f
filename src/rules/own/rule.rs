//! One rule of a rule file: how it is read, and how it is applied to an object.

use super::ByKind;
use super::check::{Check, Reader, Slot};
use super::decide::Frame;
use super::explain::{Explainer, Objection};
use super::message::Wording;
use super::path::Path;
use super::pool::Member;
use super::select::{Found, Object};
use super::selector::{self, Selector};
use super::truth::{Stance, Truth};
use crate::document::{FileName, Node, NodeId, ValueKind};
use crate::finding::Severity;
use crate::path_pattern::Segment;
use crate::rules::read::{self, Read};
use crate::rules::{Description, Identity, RuleError};
use crate::wording::quote;

pub(super) struct Rule {
    pub description: Description,
    pub file: FileName,
    pub selector: Selector,
    pub exclusions: Vec<Selector>,
    /// The parts of the object that are checked one by one. With none, the object is checked as a whole.
    pub each: Vec<Path>,
    /// Leads from a part to the parts inside it.
    pub nested: Vec<Path>,
    pub projections: Vec<Vec<Path>>,
    pub check: Check,
}

/// A projection from other objects.
pub(super) struct Source {
    /// The rule that it belongs to.
    pub rule: Description,
    pub file: FileName,
    pub selector: Selector,
    pub paths: Vec<Path>,
    pub crosses_namespaces: bool,
}

impl AsRef<Selector> for Rule {
    fn as_ref(&self) -> &Selector {
        &self.selector
    }
}

impl AsRef<Selector> for Source {
    fn as_ref(&self) -> &Selector {
        &self.selector
    }
}

pub(super) const KEYS: [&str; 11] =
    ["id", "description", "severity", "match", "exclude", "each", "nested", "project", "validate", "message", "help"];

/// Reads a document with `rules`, and adds their projections from other objects to `sources`.
pub(super) fn read_all(root: Node<'_>, sources: &mut ByKind<Source>) -> Read<Vec<Rule>> {
    if let Some(version) = root.get("version").filter(|version| version.text() != "1") {
        return Err(read::expected(version, "1").with_help("a later format needs a later release of this program"));
    }
    read::only_keys(root, "a rule file", &["version", "rules"])?;
    let rules = read::required(root, "a rule file", "rules")?;
    if rules.kind() != ValueKind::Array {
        return Err(read::expected(rules, "a list"));
    }
    rules.items().map(|rule| Rule::read(rule, sources)).collect()
}

impl Rule {
    fn read(node: Node<'_>, sources: &mut ByKind<Source>) -> Read<Self> {
        read::only_keys(node, "a rule", &KEYS)?;
        let description = read_description(node)?;
        let (mut slots, mut projections) = (Vec::new(), Vec::new());
        for (name, projection) in read::optional(node, "project", read::entries)?.into_iter().flatten() {
            let paths = projection_paths(projection)?;
            if let Some(from) = projection.get("from") {
                slots.push((name, Slot::Shared(sources.push(Source::read(from, paths, &description)?))));
            } else {
                slots.push((name, Slot::Own(projections.len())));
                projections.push(paths);
            }
        }
        let paths = |key| Ok(read::optional(node, key, Path::read_several)?.unwrap_or_default());
        let (each, nested): (Vec<_>, Vec<_>) = (paths("each")?, paths("nested")?);
        if let Some((path, list)) = nested.iter().find(|path| !path.descends()).zip(node.get("nested")) {
            return Err(RuleError::at(list, format!("{} must lead further into the part", quote(path.as_ref())))
                .with_help("a path of `nested` cannot be `.`, or use `$`, `**` or `json()`"));
        }
        let selector = |what, node, slots| {
            read::only_keys(node, what, &selector::KEYS)?;
            Selector::read(node, Reader::new(slots, false))
        };
        let exclusions =
            read::optional(node, "exclude", |list| read::several(list, |one| selector("`exclude`", one, &[])))?;
        let check = Reader::new(&slots, !each.is_empty()).all(read::required(node, "a rule", "validate")?)?;
        Ok(Self {
            description,
            file: node.file().clone(),
            selector: read::optional(node, "match", |one| selector("`match`", one, &slots))?.unwrap_or_default(),
            exclusions: exclusions.unwrap_or_default(),
            each,
            nested,
            projections,
            check: Wording::read(node)?.around(check),
        })
    }

    /// Whether this rule is about the object.
    pub fn applies(&self, object: Object<'_>, identity: Identity<'_>) -> Truth {
        let frame = Frame::new(object, object.whole(), &self.projections);
        let is_excluded = |exclusion: &Selector| exclusion.select(&frame, identity, Stance::Possible).is(true);
        match self.selector.select(&frame, identity, Stance::Certain) {
            applies if applies.is(false) || !self.exclusions.iter().any(is_excluded) => applies,
            _ => Truth::Known(false),
        }
    }

    pub fn check(&self, object: Object<'_>, identity: Identity<'_>, raise: &mut dyn FnMut(Objection, Option<NodeId>)) {
        if self.each.is_empty() {
            self.check_part(object, object.whole(), identity, raise);
        }
        object.select(&self.each, object.whole(), &mut |part| self.check_part(object, part, identity, raise));
    }

    fn check_part(
        &self,
        object: Object<'_>,
        part: Found<'_>,
        identity: Identity<'_>,
        raise: &mut dyn FnMut(Objection, Option<NodeId>),
    ) {
        if matches!(part, Found::Value(_)) {
            let frame = Frame::new(object, part, &self.projections);
            Explainer::new(&frame, identity).explain(&self.check, part, raise);
            object.select(&self.nested, part, &mut |inner| self.check_part(object, inner, identity, raise));
        }
    }
}

fn read_description(rule: Node<'_>) -> Read<Description> {
    let id = read::required(rule, "a rule", "id")?;
    let text = read::text(id)?;
    if !text.starts_with(char::is_alphanumeric) || !text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return Err(read::expected(id, "a word of letters, digits, `-`, `_`, `.` and `/`"));
    }
    let severities = [("error", Severity::Error), ("warning", Severity::Warning)];
    Ok(Description {
        id: text.to_owned(),
        severity: read::optional(rule, "severity", |word| read::choice(word, &severities))?.unwrap_or(Severity::Error),
        text: read::optional(rule, "description", read::text)?.map(|text| text.trim().to_owned()),
    })
}

fn projection_paths(projection: Node<'_>) -> Read<Vec<Path>> {
    if projection.kind() != ValueKind::Object {
        return Path::read_several(projection);
    }
    read::only_keys(projection, "a projection", &["from", "path"])?;
    Path::read_several(read::required(projection, "a projection", "path")?)
}

impl Source {
    fn read(from: Node<'_>, paths: Vec<Path>, rule: &Description) -> Read<Self> {
        read::only_keys(from, "`from`", &[&selector::KEYS[..], &["anyNamespace"]].concat())?;
        let any_namespace = read::optional(from, "anyNamespace", read::boolean)?;
        Ok(Self {
            rule: Description { id: rule.id.clone(), severity: rule.severity, text: None },
            file: from.file().clone(),
            selector: Selector::read(from, Reader::default())?,
            paths,
            crosses_namespaces: any_namespace.unwrap_or(from.get("namespace").is_some()),
        })
    }

    /// Whether a suggestion from this projection could give away what a Secret holds.
    pub fn may_hold_secrets(&self) -> bool {
        let is_harmless = |path: &Path| {
            path.segments.first() == Some(&Segment::Field("metadata".into()))
                || path.segments.get(1) == Some(&Segment::Keys)
        };
        self.selector.admits_kind("v1", "Secret") && !self.paths.iter().all(is_harmless)
    }

    /// What the object adds to this projection.
    pub fn gather(&self, object: Object<'_>, identity: Identity<'_>) -> Vec<Member> {
        let frame = Frame::new(object, object.whole(), &[]);
        let mut members = Vec::new();
        if self.selector.select(&frame, identity, Stance::Certain).is(true) {
            Member::gather(object, &self.paths, object.whole(), &mut members);
        } else if self.selector.select(&frame, identity, Stance::Possible).is(true) {
            members.push(Member::Unknown);
        }
        if object.effort.obstacle().is_some() { vec![Member::Unknown] } else { members }
    }
}
