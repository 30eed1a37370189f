//! What the writer of an unknown field meant: another spelling, another level, or another release.

use std::collections::VecDeque;

use super::{Visit, Walker};
use crate::document::{Node, ValueKind};
use crate::model::{Dialect, Shape, Type, bundled};
use crate::wording::{self, quote};

/// Each suggestion searches the model and the object, so an object gets only so many.
pub(super) const MOST_SUGGESTIONS: u32 = 100;
const MOST_LEVELS: usize = 4;
/// How many types, or items of a list, one search looks at.
const WIDEST_SEARCH: usize = 300;

/// A field that was probably meant.
struct Meant<'v, 'a> {
    /// The object from which `path` leads to the field.
    from: Node<'a>,
    path: Vec<&'v str>,
    help: String,
}

impl<'a> Walker<'_, 'a> {
    /// The help for an unknown field. The field that was meant becomes unknown, so that nothing reports it missing.
    pub(super) fn suggest(&mut self, visit: &Visit<'_, 'a>, name: &str, value: Node<'a>) -> Option<String> {
        self.suggestions_left = self.suggestions_left.checked_sub(1)?;
        if let Some(help) = self.other_release(visit.expected, name) {
            return Some(help);
        }
        let misspelt = misspelt(visit, name);
        let is_slip =
            |meant: &Meant<'_, '_>| meant.path.iter().all(|field| is_one_slip_from(field, name, visit, value));
        let meant = match misspelt {
            Some(meant) if is_slip(&meant) => meant,
            _ => self.misplaced(visit, name, value).or(misspelt).or_else(|| extended(visit, name))?,
        };
        // A spec that the user supplies reports every missing field, and a warning must hide no error.
        if !matches!(self.dialect, Dialect::OpenApi | Dialect::Swagger12) && !self.drops_unknown_fields {
            self.mark_meant(meant.from, &meant.path);
        }
        Some(meant.help)
    }

    fn other_release(&self, owner: Type<'_>, name: &str) -> Option<String> {
        let (version, name_shown) = (self.scope.version(), quote(name));
        match bundled::releases_with(owner, name).find(|&release| release > version) {
            Some(first) => {
                Some(format!("{name_shown} is new in Kubernetes {first}, and this is checked against {version}"))
            }
            None => {
                let last = bundled::releases_with(owner, name).next_back()?;
                Some(format!("{name_shown} was removed after Kubernetes {last}, and this is checked against {version}"))
            }
        }
    }

    /// The nearer of the places above and below that has such a field.
    fn misplaced<'v>(&self, visit: &'v Visit<'v, 'a>, name: &'v str, value: Node<'a>) -> Option<Meant<'v, 'a>> {
        let takes = |owner: Type<'_>| {
            owner.field(name).is_some_and(|field| value.kind() == ValueKind::Null || self.admits(field, value.kind()))
        };
        let enclosing = std::iter::successors(visit.above, |visit| visit.above);
        let mut enclosing = enclosing.filter(|above| above.node.kind() == ValueKind::Object).zip(1..=MOST_LEVELS);
        let up = enclosing.find(|(above, _)| takes(above.expected) && above.node.get(name).is_none());
        let down = below(visit, up.map_or(MOST_LEVELS, |(_, levels)| levels - 1), takes);
        if let Some(mut path) = down {
            let help = format!("this field belongs {} down, under {}", levels(path.len()), quote(&path.join(".")));
            path.push(name);
            return Some(Meant { from: visit.node, path, help });
        }
        let (above, distance) = up?;
        let beside = visit.node.lineage().find(|node| node.parent().map(Node::id) == Some(above.node.id()))?.key()?;
        let help = format!("this field belongs {} up, beside {}", levels(distance), quote(beside.text()));
        Some(Meant { from: above.node, path: vec![name], help })
    }

    fn mark_meant(&self, node: Node<'_>, path: &[&str]) {
        let Some((&name, rest)) = path.split_first() else { return };
        match node.get(name) {
            _ if node.kind() == ValueKind::Array => {
                node.items().take(WIDEST_SEARCH).for_each(|item| self.mark_meant(item, path))
            }
            // What was indented too little leaves its parent empty.
            Some(child) if child.kind() == ValueKind::Null => self.scope.mark_unknown(child),
            Some(child) => self.mark_meant(child, rest),
            None => self.scope.mark_unknown_field(node, name),
        }
    }
}

fn misspelt<'v, 'a>(visit: &Visit<'v, 'a>, name: &str) -> Option<Meant<'v, 'a>> {
    let fields = visit.expected.fields().map(|(field, _)| field);
    let implied = ["apiVersion", "kind", "metadata"].into_iter().filter(|_| visit.expected.is_resource());
    let bare: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    let same_letters = fields.clone().find(|field| field.eq_ignore_ascii_case(&bare));
    let field = same_letters.or_else(|| wording::closest(name, fields.chain(implied)))?;
    let help = match name.contains('\u{a0}') {
        true => "this name holds a no-break space; indent with ordinary spaces".to_owned(),
        false => format!("did you mean {}?", quote(field)),
    };
    Some(Meant { from: visit.node, path: vec![field], help })
}

/// The only absent field that starts or ends with `name`, or that `name` starts with.
fn extended<'v, 'a>(visit: &Visit<'v, 'a>, name: &str) -> Option<Meant<'v, 'a>> {
    let name = Some(name.to_lowercase()).filter(|name| name.len() >= 4)?;
    let mut fields = visit.expected.fields().map(|(field, _)| field).take(WIDEST_SEARCH).filter(|field| {
        let lower = field.to_lowercase();
        let overlaps =
            lower.starts_with(&name) || lower.ends_with(&name) || (lower.len() >= 4 && name.starts_with(&lower));
        overlaps && visit.node.get(field).is_none()
    });
    let field = fields.next().filter(|_| fields.next().is_none())?;
    Some(Meant { from: visit.node, path: vec![field], help: format!("did you mean {}?", quote(field)) })
}

/// Whether `field` is absent, holds such a value, and differs from `name` by case or one keystroke.
fn is_one_slip_from(field: &str, name: &str, visit: &Visit<'_, '_>, value: Node<'_>) -> bool {
    let holds_collection = |field: Type<'_>| matches!(field.shape(), Shape::Array | Shape::Object);
    visit.node.get(field).is_none()
        && visit.expected.field(field).is_none_or(|field| holds_collection(field) == value.is_collection())
        && strsim::osa_distance(&field.to_lowercase(), &name.to_lowercase()) <= 1
}

/// The fields that lead down to the nearest type that `takes` the field. A way that is written may be long; one
/// that is not counts only if it is short and the only one.
fn below<'v>(visit: &Visit<'v, '_>, most_levels: usize, takes: impl Fn(Type<'_>) -> bool) -> Option<Vec<&'v str>> {
    let mut queue = VecDeque::from([(Vec::new(), visit.expected, Some(visit.node))]);
    let mut unwritten = Vec::new();
    for _ in 0..WIDEST_SEARCH {
        let Some((path, owner, node)) = queue.pop_front() else { break };
        for (name, field) in owner.fields().take(WIDEST_SEARCH).filter(|_| path.len() < most_levels) {
            let field = field.items().unwrap_or(field);
            if !field.has_fields() || name == "status" {
                continue;
            }
            let child = node.and_then(|node| node.get(name)).map(|child| child.items().next().unwrap_or(child));
            let path = [&path[..], &[name]].concat();
            match (takes(field), child) {
                (true, Some(_)) => return Some(path),
                (true, None) => unwritten.push(path),
                (false, _) if child.is_some() || matches!(name, "spec" | "template") => {
                    queue.push_back((path, field, child))
                }
                (false, _) => {}
            }
        }
    }
    let shortest = unwritten.first()?.len();
    unwritten.retain(|path| path.len() == shortest);
    unwritten.pop().filter(|_| unwritten.is_empty())
}

fn levels(count: usize) -> String {
    let word = ["no", "one", "two", "three", "four"].get(count).unwrap_or(&"several");
    format!("{word} level{}", if count == 1 { "" } else { "s" })
}
