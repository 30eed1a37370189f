//! Following a path through an object.

use std::borrow::Cow;

use super::effort::Effort;
use super::path::Path;
use crate::budget::size_in_parts;
use crate::cursor::Scope;
use crate::document::{self, Node, ValueKind};
use crate::path_pattern::{Segment, pod_spec};
use crate::rules::identity::Links;
use crate::stored::Request;

/// A value that a path selects.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub node: Node<'a>,
    /// The string of the object that holds this value as JSON, or the reference that leads to it, where findings have to stand.
    pub host: Option<Node<'a>>,
}

impl<'a> Subject<'a> {
    /// A value of another tree, which this one leads to.
    fn leaving_for(self, node: Node<'a>) -> Self {
        Self { node, host: self.host.or(Some(self.node)) }
    }
}

/// What lies at one end of a path.
#[derive(Clone, Copy)]
pub(super) enum Found<'a> {
    Value(Subject<'a>),
    Absent(Gap<'a>),
    Unknown,
}

/// A value that is not there, or is null.
#[derive(Clone, Copy)]
pub(super) struct Gap<'a> {
    /// The last value on the way that is there.
    pub nearest: Subject<'a>,
    /// The step that failed, and those after it.
    pub steps: &'a [Segment],
    /// The path speaks of each item of a list that has none, so nothing is missing.
    pub is_vacuous: bool,
}

/// The object that a rule looks at.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub scope: &'a Scope,
    pub root: Node<'a>,
    pub effort: &'a Effort,
    pub links: Option<&'a dyn Links>,
    /// For a Kubernetes object.
    pub request: Option<&'a Request<'a>>,
}

type Visit<'v> = &'v mut dyn FnMut(Found<'_>);

impl<'a> Object<'a> {
    pub fn whole(self) -> Found<'a> {
        Found::Value(Subject { node: self.root, host: None })
    }

    /// Takes `steps` from the rule's allowance, and says whether it may go on.
    pub fn spend(self, steps: usize) -> bool {
        self.effort.spend(self.root, steps)
    }

    /// Pays for reading all of `found`.
    pub fn may_read(self, found: Found<'_>) -> bool {
        self.spend(if let Found::Value(subject) = found { size_in_parts(subject.node) } else { 1 })
    }

    /// Visits the end of each branch of each path. Every path has at least one.
    pub fn select(self, paths: &[Path], from: Found<'_>, visit: Visit<'_>) {
        for path in paths.iter().take_while(|_| self.spend(1)) {
            match if path.is_absolute { self.whole() } else { from } {
                Found::Value(subject) => self.follow(subject, &path.segments, visit),
                // What is asked of the inside of an absent value is not asked at all.
                Found::Absent(gap) => visit(Found::Absent(Gap { is_vacuous: true, ..gap })),
                Found::Unknown => visit(Found::Unknown),
            }
        }
    }

    /// Visits each item of a list, or else `found` itself.
    pub fn spread(self, found: Found<'_>, visit: Visit<'_>) {
        match found {
            Found::Value(list) if list.node.kind() == ValueKind::Array => self.follow(list, &[Segment::Each], visit),
            _ => visit(found),
        }
    }

    fn follow(self, at: Subject<'_>, steps: &[Segment], visit: Visit<'_>) {
        let node = at.node;
        if !self.spend(1 + steps.first().map_or(0, |step| search_cost(step, node))) {
            return;
        }
        if node.kind() == ValueKind::Unknown || at.host.is_none() && self.scope.is_unknown(node) {
            let rest = steps.strip_prefix(&[Segment::Target]);
            return match rest.and_then(|rest| Some((self.links?.target(node)?, rest))) {
                Some((target, rest)) => self.follow(at.leaving_for(target), rest, visit),
                None => visit(Found::Unknown),
            };
        }
        let Some((step, rest)) = steps.split_first() else {
            let is_null = node.kind() == ValueKind::Null && !node.is_key();
            return visit(if is_null { gap(at, steps) } else { Found::Value(at) });
        };
        let mut is_empty = true;
        let mut enter = |node| {
            is_empty = false;
            self.follow(Subject { node, ..at }, rest, visit);
        };
        let children = || node.items().chain(node.pairs().map(|(_, value)| value));
        match step {
            Segment::Field(name) if at.host.is_none() && self.scope.is_unknown_field(node, name) => {
                return visit(Found::Unknown);
            }
            Segment::Field(name) => node.get(name).into_iter().for_each(enter),
            Segment::Index(index) => node.items().nth(*index).into_iter().for_each(enter),
            Segment::Each => children().for_each(enter),
            Segment::Keys => node.pairs().map(|(key, _)| key).for_each(enter),
            Segment::Deep(name) => node.descendants().filter_map(|inner| inner.get(name)).for_each(enter),
            Segment::Filter { field, value } => {
                let deciding = |item: Node<'_>| item.get(field).map(|held| canonical(held).map(|text| text == **value));
                children().filter(|item| deciding(*item) == Some(Some(true))).for_each(enter);
                if children().any(|item| item.kind() == ValueKind::Unknown || deciding(item) == Some(None)) {
                    return visit(Found::Unknown);
                }
            }
            Segment::PodSpec => match pod_spec(node) {
                Some(spec) => enter(spec),
                None => return visit(Found::Absent(Gap { nearest: at, steps, is_vacuous: true })),
            },
            Segment::Key => node.key().into_iter().for_each(enter),
            // A value that is written out refers to nothing.
            Segment::Target => {}
            Segment::Referrers(property) => {
                let found =
                    self.links.zip(node.key()).map(|(links, name)| links.referrers(name.text(), property.as_deref()));
                for referrer in found.into_iter().flatten() {
                    is_empty = false;
                    self.follow(at.leaving_for(referrer), rest, visit);
                }
            }
            Segment::Json => match node.as_str().map(document::parse_json) {
                Some(Ok(tree)) => {
                    return self.follow(at.leaving_for(tree.root()), rest, visit);
                }
                Some(Err(_)) => return visit(Found::Unknown),
                None => return self.follow(at, rest, visit),
            },
        }
        if is_empty {
            visit(gap(at, steps));
        }
    }
}

/// What `step` costs at `node`, besides the values that it selects.
fn search_cost(step: &Segment, node: Node<'_>) -> usize {
    match step {
        Segment::Field(_) | Segment::Each | Segment::Keys | Segment::PodSpec => 0,
        Segment::Key | Segment::Target | Segment::Referrers(_) => 0,
        Segment::Index(index) => node.len().min(*index) / 8,
        Segment::Deep(_) => node.descendants().count() / 2,
        Segment::Filter { field, .. } => {
            let children = node.items().chain(node.pairs().map(|(_, value)| value));
            children.map(|item| item.get(field).map_or(1, size_in_parts)).sum()
        }
        Segment::Json => node.text().len() / 8,
    }
}

fn gap<'a>(nearest: Subject<'a>, steps: &'a [Segment]) -> Found<'a> {
    let is_vacuous = steps.iter().rev().skip(1).any(Segment::fans_out);
    Found::Absent(Gap { nearest, steps, is_vacuous })
}

/// The text by which values compare, so that `"60"` is 60. `None` if the value or a part of it is unknown.
pub(super) fn canonical(node: Node<'_>) -> Option<Cow<'_, str>> {
    Some(match node.kind() {
        ValueKind::Unknown => return None,
        ValueKind::String => node.text().into(),
        _ if node.is_key() => node.text().into(),
        ValueKind::Null => "null".into(),
        ValueKind::Boolean => if node.as_bool()? { "true" } else { "false" }.into(),
        ValueKind::Integer => node.as_i64()?.to_string().into(),
        ValueKind::Number => node.as_f64()?.to_string().into(),
        ValueKind::Array => format!("[{}]", node.items().map(element).collect::<Option<Vec<_>>>()?.join(", ")).into(),
        ValueKind::Object => {
            let entry = |(key, value)| Some(format!("{}: {}", element(key)?, element(value)?));
            let mut entries = node.pairs().map(entry).collect::<Option<Vec<_>>>()?;
            entries.sort_unstable();
            format!("{{{}}}", entries.join(", ")).into()
        }
    })
}

fn element(node: Node<'_>) -> Option<String> {
    let text = canonical(node)?;
    Some(if node.is_collection() { text.into_owned() } else { serde_json::Value::from(text).to_string() })
}
