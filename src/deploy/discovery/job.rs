//! The rendering of one target, as a key under which it is remembered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use crate::deploy::context::Context;
use crate::deploy::inventory::Lookups;
use crate::deploy::object::{Declaration, Shared, objects_in};
use crate::deploy::{Target, Tool, argo, flux, helm, kustomize};
use crate::document::{Position, Value};
use crate::finding::Region;
use crate::source::Reader;
use crate::values::Filling;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Job {
    Overlay(PathBuf),
    /// A chart that nothing uses, with one of its sets of values.
    Chart(PathBuf, usize),
    Kustomization(flux::Kustomization),
    HelmRelease(flux::HelmRelease),
    Application(Shared, String),
    ApplicationSet(Shared, String),
}

pub(super) struct Rendered {
    pub target: Target,
    /// The folder of a Flux Kustomization.
    pub folder: Option<PathBuf>,
    /// The files in which its declaration, its source and its values were written.
    pub inputs: Arc<[PathBuf]>,
}

impl Job {
    /// `None` if `object` declares too little to render.
    pub fn declared_by(object: &Value, namespace: &str, is_orphan: bool, lookups: &mut Lookups<'_>) -> Option<Self> {
        let shared = Shared(object.clone());
        Some(match Declaration::of(object)? {
            Declaration::Kustomization => {
                Self::Kustomization(flux::Kustomization::new(object, namespace, is_orphan, lookups)?)
            }
            Declaration::HelmRelease => Self::HelmRelease(flux::HelmRelease::new(object, namespace, lookups)?),
            Declaration::Application if argo::sources_of(object).is_empty() => return None,
            Declaration::Application => Self::Application(shared, namespace.to_owned()),
            Declaration::ApplicationSet => Self::ApplicationSet(shared, namespace.to_owned()),
        })
    }

    pub fn may_run_helm(&self) -> bool {
        matches!(self, Self::HelmRelease(_) | Self::Application(..))
    }

    pub fn render(&self, context: &Context<'_>, reader: &Reader<'_>) -> Option<Rendered> {
        let (flags, loose) = (&context.settings.filling, context.loose_filling);
        let (target, filling) = match self {
            Self::Kustomization(kustomization) => {
                let (target, folder) = kustomization.render(context, reader);
                return Some(Rendered { target, folder, inputs: self.input_files(reader) });
            }
            Self::Overlay(folder) => (overlay(context, reader, folder), loose),
            Self::Chart(folder, index) => (chart(context, reader, folder, *index)?, loose),
            Self::HelmRelease(release) => (release.render(context, reader), flags),
            Self::Application(object, namespace) => {
                (argo::render_application(object, namespace, context, reader), flags)
            }
            Self::ApplicationSet(set, namespace) => {
                (argo::render_application_set(set, namespace, context, reader), flags)
            }
        };
        Some(Rendered { target: filled(target, filling), folder: None, inputs: self.input_files(reader) })
    }

    fn input_files(&self, reader: &Reader<'_>) -> Arc<[PathBuf]> {
        let mut pending = match self {
            Self::Overlay(_) | Self::Chart(..) => Vec::new(),
            Self::Kustomization(kustomization) => kustomization.inputs(),
            Self::HelmRelease(release) => release.inputs(),
            Self::Application(object, _) | Self::ApplicationSet(object, _) => vec![&**object],
        };
        let (mut sources, mut files) = (HashSet::default(), BTreeSet::new());
        while let Some(node) = pending.pop() {
            if sources.insert(Arc::as_ptr(node.origin().source())) {
                files.insert(node.origin().source().file());
            }
            pending.extend(node.items().iter().chain(node.pairs().iter().map(|(_, value)| value)));
        }
        files.into_iter().filter_map(|file| reader.repository().path_of(file)).collect()
    }
}

fn filled(mut target: Target, filling: &Filling) -> Target {
    let rendering = Arc::make_mut(&mut target.rendering);
    filling.fill(&mut rendering.objects, &mut rendering.findings);
    filling.fill(&mut rendering.fragments, &mut rendering.findings);
    target
}

fn overlay(context: &Context<'_>, reader: &Reader<'_>, folder: &Path) -> Target {
    let repository = reader.repository();
    let file = kustomize::file_in(reader, folder).unwrap_or_else(|| folder.to_owned());
    let start = Region::point_in(&repository.name(&file), Position::START);
    let name = Some(repository.name(folder).to_string()).filter(|name| !name.is_empty()).unwrap_or(".".to_owned());
    Target::new(name, Tool::Kustomize, start, context.build(reader, folder))
}

fn chart(context: &Context<'_>, reader: &Reader<'_>, folder: &Path, index: usize) -> Option<Target> {
    let (name, release) = helm::standalone(reader, folder, &context.settings.helm_values).into_iter().nth(index)?;
    let start = Region::point_in(&reader.repository().name(&folder.join("Chart.yaml")), Position::START);
    Some(Target::new(name, Tool::Helm, start, context.helm.render(reader, &release)))
}

/// The objects of a file that no target reaches. What is wrong with them is reported when it is checked as it lies.
pub(super) fn loose_objects(reader: &Reader<'_>, file: &Path, filling: &Filling) -> Vec<Value> {
    let mut objects = objects_in(reader, file);
    filling.fill(&mut objects, &mut Vec::new());
    objects
}
