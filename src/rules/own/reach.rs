//! Following a path through the models, to tell whether it can select anything.

use foldhash::HashSet;

use crate::model::{Shape, Type, bundled};
use crate::path_pattern::{POD_SPECS, Segment};
use crate::version::KubernetesVersion;
use crate::wording::{self, is_within, quote};

/// Lists of paths within each other multiply the types. Past this many, the value may be anything.
const MOST_TYPES: usize = 1000;

/// The types that a value may have. With none, it may be anything.
#[derive(Clone)]
pub(super) struct Reach<'m> {
    types: Vec<Type<'m>>,
    /// The types are those that such a field has in a Pod. A custom kind may add to them, so only a near miss counts.
    is_guess: bool,
}

pub(super) struct DeadEnd {
    pub message: String,
    pub help: Option<String>,
}

impl<'m> Reach<'m> {
    pub fn anything() -> Self {
        Self::of(Vec::new())
    }

    pub fn of(types: Vec<Type<'m>>) -> Self {
        Self { types, is_guess: false }
    }

    /// Any one of `parts`.
    pub fn joined(parts: Vec<Self>) -> Self {
        let sizes = parts.iter().map(|part| part.types.len());
        if sizes.clone().any(|size| size == 0) || sizes.sum::<usize>() > MOST_TYPES {
            return Self::anything();
        }
        Self {
            is_guess: parts.iter().any(|part| part.is_guess),
            types: parts.into_iter().flat_map(|part| part.types).collect(),
        }
    }

    /// The items of a list, or else the value itself.
    pub fn spread(self) -> Self {
        Self { types: self.types.iter().map(|one| one.items().unwrap_or(*one)).collect(), ..self }
    }

    pub fn enter(self, segment: &Segment) -> Result<Self, DeadEnd> {
        let Some(&first) = self.types.first() else { return guess(segment) };
        let next: Option<Vec<_>> = match segment {
            Segment::Deep(name) => return self.search(name),
            Segment::PodSpec => return Ok(self.pod_specs()),
            _ => self.types.iter().map(|&one| step(one, segment)).collect(),
        };
        let Some(next) = next else { return guess(segment) };
        let next = Self { types: next.into_iter().flatten().collect(), ..self };
        if let (Segment::Filter { field, .. }, false) = (segment, next.types.is_empty()) {
            next.clone().enter(&Segment::Field(field.clone()))?;
        }
        match next.types.is_empty().then(|| dead_end(first, &self.types, segment)) {
            Some(end) if !self.is_guess || end.help.is_some() => Err(end),
            _ => Ok(next),
        }
    }

    fn pod_specs(&self) -> Self {
        let at = |root: Type<'m>, keys: &[&str]| keys.iter().try_fold(root, |of, key| of.field(key));
        let of =
            |root| POD_SPECS.iter().filter_map(|keys| at(root, keys)).find(|spec| spec.field("containers").is_some());
        Self { types: self.types.iter().copied().filter_map(of).collect(), ..*self }
    }

    /// The fields named `name` at any depth. The key of a map could be anything, so only a near miss is a dead end.
    fn search(self, name: &str) -> Result<Self, DeadEnd> {
        let (mut seen, mut pending, mut fields) = (HashSet::default(), self.types, Vec::new());
        while let Some(of) = pending.pop() {
            if seen.insert((std::ptr::from_ref(of.model()), of.id())) {
                fields.extend(of.fields());
                pending.extend(of.parts());
            }
        }
        let types: Vec<_> = fields.iter().filter(|(own, _)| *own == name).map(|(_, of)| *of).collect();
        let is_near = |own: &&str| {
            name.len() > 4 && is_within(1, name, own) && (!self.is_guess || own.strip_suffix('s') != Some(name))
        };
        match fields.iter().map(|(own, _)| *own).filter(is_near).min().filter(|_| types.is_empty()) {
            Some(meant) => Err(DeadEnd {
                message: format!("no field at any depth is named {}", quote(name)),
                help: Some(format!("did you mean {}?", quote(meant))),
            }),
            None => Ok(Self { types, is_guess: true }),
        }
    }
}

/// Where the models do not say, some names still mean the same in nearly every kind.
fn guess<'m>(segment: &Segment) -> Result<Reach<'m>, DeadEnd> {
    let version = KubernetesVersion::default();
    let pod_spec = bundled::resource(version, "v1", "Pod").and_then(|pod| pod.model.get(pod.root).field("spec"));
    let guessed = |of: Option<Type<'m>>| Reach { types: of.into_iter().collect(), is_guess: true };
    Ok(match segment {
        Segment::PodSpec => guessed(pod_spec),
        Segment::Field(name) | Segment::Deep(name) if matches!(&**name, "containers" | "initContainers") => {
            guessed(pod_spec.and_then(|spec| spec.field(name)))
        }
        Segment::Field(name) if &**name == "metadata" => guessed(Some(bundled::object_meta(version))),
        Segment::Deep(name) if name.starts_with(char::is_lowercase) => {
            guessed(pod_spec).search(name)?;
            Reach::anything()
        }
        _ => Reach::anything(),
    })
}

/// The type that `segment` leads to: `Some(None)` if there is none, and `None` if the model does not say.
fn step<'m>(from: Type<'m>, segment: &Segment) -> Option<Option<Type<'m>>> {
    match (from.shape(), segment) {
        (Shape::Any, _) | (Shape::Object, Segment::Keys) => None,
        _ if segment.leaves() => None,
        (Shape::Object, Segment::Field(name)) => {
            let is_header = from.is_resource() && matches!(&**name, "apiVersion" | "kind" | "metadata");
            let is_open = !from.has_fields() || from.preserves_unknown_fields();
            match from.field(name).or(from.values()) {
                _ if is_header => None,
                None if is_open || bundled::releases_with(from, name).next().is_some() => None,
                field => Some(field),
            }
        }
        (Shape::Object, Segment::Each | Segment::Filter { .. }) => from.values().map(Some),
        (Shape::Array, Segment::Each | Segment::Index(_) | Segment::Filter { .. }) => from.items().map(Some),
        _ => Some(None),
    }
}

/// What to say if `segment` leads nowhere from `types`, of which `first` is one.
fn dead_end(first: Type<'_>, types: &[Type<'_>], segment: &Segment) -> DeadEnd {
    let holder = first.name().filter(|_| types.len() == 1).unwrap_or("the model");
    let (message, help) = match (first.shape(), segment) {
        (Shape::Object, Segment::Field(name)) => {
            let fields = types.iter().flat_map(|one| one.fields()).map(|(name, _)| name);
            (format!("{holder} has no field {}", quote(name)), wording::did_you_mean(name, fields))
        }
        (Shape::Array, Segment::Field(name)) => {
            let is_of_items = first.items().is_some_and(|item| item.field(name).is_some());
            (
                format!("a list has no field {}", quote(name)),
                is_of_items.then(|| "write `[*]` before it, for each item".to_owned()),
            )
        }
        (_, Segment::Field(name)) => (format!("the value before {} has no fields", quote(name)), None),
        (_, Segment::Keys) => ("`keys()` needs a map".to_owned(), None),
        _ => ("the value before the brackets is not a list".to_owned(), None),
    };
    DeadEnd { message, help }
}
