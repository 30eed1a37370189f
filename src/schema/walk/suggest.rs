//! What the writer of an unknown field meant: another spelling, another level, or another release.

use std::collections::VecDeque;

use super::{Visit, Walker};
use crate::document::{Node, ValueKind};
use crate::finding::Fix;
use crate::model::{Dialect, Shape, Type, bundled};
use crate::repair;
use crate::wording::{self, quote};

/// Each suggestion searches the model and the object, so an object gets only so many.
pub(super) const MOST_SUGGESTIONS: u32 = 100;
const MOST_LEVELS: usize = 4;
/// How many types, fields or items one search looks at.
pub(super) const WIDEST_SEARCH: usize = 300;
/// No field has a longer name, so nothing is suggested for one.
const LONGEST_NAME: usize = 256;
const MOST_FIELDS_LISTED: usize = 8;

/// A guess at what was meant.
struct Meant<'v, 'a> {
    help: String,
    /// The fields that it may have been, each as a path from `from`.
    paths: Vec<Vec<&'v str>>,
    from: Node<'a>,
    fix: Option<Fix>,
}

/// An unknown field of the object that `visit` is at.
struct Stray<'v, 'a> {
    walker: &'v Walker<'v, 'a>,
    visit: &'v Visit<'v, 'a>,
    key: Node<'a>,
    name: &'v str,
    value: Node<'a>,
}

impl<'a> Walker<'_, 'a> {
    /// The help and fix for an unknown field. The field that was meant becomes unknown, so that nothing reports it
    /// missing.
    pub(super) fn suggest(
        &mut self,
        visit: &Visit<'_, 'a>,
        key: Node<'a>,
        value: Node<'a>,
    ) -> (Option<String>, Option<Fix>) {
        let name = key.text();
        if name.len() > LONGEST_NAME || !self.takes_a_suggestion() {
            return (None, None);
        }
        let stray = Stray { walker: self, visit, key, name, value };
        if let Some(help) = stray.other_release() {
            return (Some(help), None);
        }
        let Some(meant) = stray.old_backend().or_else(|| stray.best_guess()) else {
            return (list_of_fields(visit.expected), None);
        };
        // A spec that the user supplies reports every missing field, and a warning must hide no error.
        if !matches!(self.dialect, Dialect::OpenApi | Dialect::Swagger12) && !self.drops_unknown_fields {
            meant.paths.iter().for_each(|path| self.mark_meant(meant.from, path));
        }
        (Some(meant.help), meant.fix)
    }

    pub(super) fn takes_a_suggestion(&mut self) -> bool {
        self.suggestions_left.checked_sub(1).map(|fewer| self.suggestions_left = fewer).is_some()
    }

    fn mark_meant(&self, node: Node<'_>, path: &[&str]) {
        let Some((&name, rest)) = path.split_first() else { return };
        if node.kind() == ValueKind::Array {
            return node.items().take(WIDEST_SEARCH).for_each(|item| self.mark_meant(item, path));
        }
        match node.get(name) {
            // What was indented too little leaves its parent empty.
            Some(child) if child.kind() == ValueKind::Null => self.scope.mark_unknown(child),
            Some(child) => self.mark_meant(child, rest),
            None => self.scope.mark_unknown_field(node, name),
        }
    }
}

impl<'v, 'a> Stray<'v, 'a> {
    fn best_guess(&self) -> Option<Meant<'v, 'a>> {
        let misspelt = self.misspelt();
        (misspelt.filter(|field| self.is_one_slip_from(field)).map(|field| self.named(vec![field])))
            .or_else(|| self.misplaced(1))
            .or_else(|| self.in_namesake())
            .or_else(|| misspelt.map(|field| self.named(vec![field])))
            .or_else(|| self.shortened())
            .or_else(|| self.misplaced(MOST_LEVELS))
            .or_else(|| self.entry_of_a_map())
    }

    /// What is left of an Ingress of which only the `apiVersion` was migrated.
    fn old_backend(&self) -> Option<Meant<'v, 'a>> {
        let is_old =
            self.visit.expected.name() == Some("IngressBackend") && matches!(self.name, "serviceName" | "servicePort");
        is_old.then(|| Meant { fix: repair::nest_backend(self.key), ..self.named(vec!["service"]) })
    }

    fn other_release(&self) -> Option<String> {
        let releases = || bundled::releases_with(self.visit.expected, self.name);
        Some(match releases().find(|&release| release > self.walker.scope.version()) {
            Some(first) => format!("{} is new in Kubernetes {first}", quote(self.name)),
            None => format!("{} was removed after Kubernetes {}", quote(self.name), releases().next_back()?),
        })
    }

    fn misspelt(&self) -> Option<&'v str> {
        let owner = self.visit.expected;
        let fields = owner.fields().take(WIDEST_SEARCH).map(|(field, _)| field);
        let implied = ["apiVersion", "kind", "metadata"].into_iter().filter(|_| owner.is_resource());
        let letters: String = self.name.chars().filter(|c| c.is_alphanumeric()).collect();
        let same_letters = fields.clone().find(|field| field.eq_ignore_ascii_case(&letters));
        same_letters.or_else(|| wording::closest(self.name, fields.chain(implied)))
    }

    /// Whether `field` is absent, holds such a value, and differs by case or one keystroke.
    fn is_one_slip_from(&self, field: &str) -> bool {
        let fits =
            |field: Type<'_>| matches!(field.shape(), Shape::Array | Shape::Object) == self.value.is_collection();
        self.visit.node.get(field).is_none()
            && self.visit.expected.field(field).is_none_or(fits)
            && wording::is_within(1, field, self.name)
    }

    /// The few absent fields that start or end with the name, or that it starts with.
    fn shortened(&self) -> Option<Meant<'v, 'a>> {
        const SHORTEST: usize = 4;
        let name = Some(self.name.to_lowercase()).filter(|name| name.len() >= SHORTEST)?;
        let overlaps = |field: &&str| {
            let field = if field.len() <= LONGEST_NAME { field.to_lowercase() } else { String::new() };
            field.starts_with(&name) || field.ends_with(&name) || (field.len() >= SHORTEST && name.starts_with(&field))
        };
        let fields = self.visit.expected.fields().take(WIDEST_SEARCH).map(|(field, _)| field).filter(overlaps);
        let fields: Vec<_> = fields.filter(|field| self.visit.node.get(field).is_none()).collect();
        (1..=3).contains(&fields.len()).then(|| self.named(fields))
    }

    fn named(&self, mut fields: Vec<&'v str>) -> Meant<'v, 'a> {
        fields.sort_unstable();
        let help = if self.name.contains('\u{a0}') {
            "this name holds a no-break space; indent with ordinary spaces".to_owned()
        } else {
            format!("did you mean {}?", wording::list(&fields, "or"))
        };
        let known = self.visit.expected.fields().take(WIDEST_SEARCH).map(|(field, _)| field);
        let rivals = known.filter(|field| self.visit.node.get(field).is_none());
        let fix = if let [only] = fields[..] { repair::respell(self.key, only, rivals) } else { None };
        Meant { help, paths: fields.into_iter().map(|field| vec![field]).collect(), from: self.visit.node, fix }
    }

    /// The nearer of the places above and below that has such a field.
    fn misplaced(&self, most_levels: usize) -> Option<Meant<'v, 'a>> {
        let mut enclosing = self.enclosing().zip(1..=most_levels);
        let up = enclosing.find(|(above, _)| self.fits_in(above.expected) && above.node.get(self.name).is_none());
        if let Some(mut path) = self.below(up.map_or(most_levels, |(_, levels)| levels - 1)) {
            let help = format!("this field belongs {} down, under {}", levels(path.len()), quote(&path.join(".")));
            let fix = repair::move_down(self.key, &path);
            path.push(self.name);
            return Some(Meant { help, paths: vec![path], from: self.visit.node, fix });
        }
        let (above, distance) = up?;
        let beside = self.value.lineage().find(|node| node.parent().map(Node::id) == Some(above.node.id()))?.key()?;
        let help = format!("this field belongs {} up, beside {}", levels(distance), quote(beside.text()));
        Some(Meant { help, paths: vec![vec![self.name]], from: above.node, fix: repair::move_up(self.key, distance) })
    }

    /// The fields that lead down to the nearest type with such a field. A way that is not written counts only if
    /// it is the only one.
    fn below(&self, most_levels: usize) -> Option<Vec<&'v str>> {
        let mut queue = VecDeque::from([(Vec::new(), self.visit.expected, Some(self.visit.node))]);
        let mut unwritten = Vec::new();
        for _ in 0..WIDEST_SEARCH {
            let Some((path, owner, node)) = queue.pop_front().filter(|(path, ..)| path.len() < most_levels) else {
                break;
            };
            for (name, field) in structs_in(owner).filter(|(name, _)| *name != "status") {
                let child = node.and_then(|node| node.get(name)).map(|child| child.items().next().unwrap_or(child));
                let path = [&path[..], &[name]].concat();
                match (self.fits_in(field), child.is_some()) {
                    (true, true) => return Some(path),
                    (true, false) => unwritten.push(path),
                    (false, false) if !matches!(name, "spec" | "template") => {}
                    (false, _) => queue.push_back((path, field, child)),
                }
            }
        }
        let shortest = unwritten.first()?.len();
        unwritten.retain(|path| path.len() == shortest);
        unwritten.pop().filter(|_| unwritten.is_empty())
    }

    /// A pod and its containers each have a `securityContext`, with different fields.
    fn in_namesake(&self) -> Option<Meant<'v, 'a>> {
        let key = self.visit.node.key()?.text();
        let has_namesake = |owner: Type<'_>| owner.field(key).is_some_and(|namesake| self.fits_in(namesake));
        let mut enclosing = self.enclosing();
        let (parent, grandparent) = (enclosing.next()?, enclosing.next());
        let place = match grandparent.filter(|above| has_namesake(above.expected)) {
            Some(_) => "one level further out".to_owned(),
            None => {
                let mut inner = structs_in(parent.expected).filter(|&(_, inner)| has_namesake(inner));
                format!("under {}", quote(inner.find(|(name, _)| parent.node.get(name).is_some())?.0))
            }
        };
        let help = format!("this field belongs in the {} {place}", quote(key));
        Some(Meant { help, paths: Vec::new(), from: self.visit.node, fix: None })
    }

    /// A map that is written but empty, or the maps of a type with little else, such as a selector's `matchLabels`.
    fn entry_of_a_map(&self) -> Option<Meant<'v, 'a>> {
        let Visit { node, expected, .. } = *self.visit;
        let is_small = expected.fields().nth(3).is_none();
        let maps = expected.fields().take(WIDEST_SEARCH).filter(|&(name, field)| {
            field.values().is_some_and(|values| self.walker.admits(values, self.value.kind()))
                && (is_small || node.get(name).is_some_and(|map| map.kind() == ValueKind::Null))
        });
        let mut maps = Some(maps.map(|(name, _)| name).collect::<Vec<_>>()).filter(|maps| !maps.is_empty())?;
        maps.sort_unstable();
        let help = format!("if this is an entry of {}, it belongs one level down", wording::list(&maps, "or"));
        let fix = if maps.len() == 1 { repair::move_down(self.key, &maps) } else { None };
        Some(Meant { help, paths: maps.into_iter().map(|map| vec![map]).collect(), from: node, fix })
    }

    fn fits_in(&self, owner: Type<'_>) -> bool {
        let kind = self.value.kind();
        owner.field(self.name).is_some_and(|field| kind == ValueKind::Null || self.walker.admits(field, kind))
    }

    /// The objects around this one, innermost first.
    fn enclosing(&self) -> impl Iterator<Item = &'v Visit<'v, 'a>> + use<'v, 'a> {
        std::iter::successors(self.visit.above, |visit| visit.above)
            .filter(|above| above.node.kind() == ValueKind::Object)
    }
}

/// The fields that hold a struct or a list of structs, each with that struct.
fn structs_in(owner: Type<'_>) -> impl Iterator<Item = (&str, Type<'_>)> {
    let fields = owner.fields().take(WIDEST_SEARCH).map(|(name, field)| (name, field.items().unwrap_or(field)));
    fields.filter(|(_, field)| field.has_fields())
}

/// Names the fields of a type that has only a few.
pub(super) fn list_of_fields(owner: Type<'_>) -> Option<String> {
    let mut names: Vec<_> = owner.fields().map(|(name, _)| name).take(MOST_FIELDS_LISTED + 1).collect();
    names.sort_unstable();
    match names.len() {
        1 => Some(format!("its only field is {}", wording::list(names, "and"))),
        2..=MOST_FIELDS_LISTED => Some(format!("its fields are {}", wording::list(names, "and"))),
        _ => None,
    }
}

fn levels(count: usize) -> String {
    let word = ["no", "one", "two", "three", "four"].get(count).unwrap_or(&"several");
    format!("{word} level{}", if count == 1 { "" } else { "s" })
}
