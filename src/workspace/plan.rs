//! What a run checks: which files as they lie, and which targets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::inputs::Stream;
use crate::deploy::{Target, Unchecked};
use crate::document::{FileName, Position};
use crate::finding::{Finding, Region};
use crate::foreign::OtherTools;
use crate::source::Found;
use crate::validator::{Comments, Role, Skip};
use crate::values::Filling;

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// In the order of the inputs.
    pub loose: Vec<Loose<'a>>,
    pub targets: Vec<Planned>,
    /// About files, beside what their targets find.
    pub findings: Vec<Finding>,
    pub comments: HashMap<FileName, Comments>,
    pub unchecked: Vec<Unchecked>,
    pub failures: Vec<String>,
    /// The absolute path of every file that the inputs name or hold.
    pub named: Vec<PathBuf>,
    /// Targets were not looked for, on the guess that the named files declare none.
    pub is_guess: bool,
}

/// A file or stream that is checked as it lies.
pub(super) struct Loose<'a> {
    pub name: FileName,
    pub content: Content<'a>,
    pub role: Role,
    /// `None` for that of the options.
    pub filling: Option<Arc<Filling>>,
    /// If not, it is read only for its CRDs.
    pub is_reported: bool,
}

pub(super) enum Content<'a> {
    File,
    Stream(&'a Stream),
    /// What another program has rendered.
    Output(Vec<u8>),
    Unread(Skip),
}

pub(super) struct Planned {
    /// Its `parent` and `cluster` count among the targets of the plan.
    pub target: Target,
    /// If not, it is there only for what it gives to the others.
    pub is_reported: bool,
}

impl Plan<'_> {
    pub fn leave_out_other_tools(&mut self) {
        let tools = OtherTools::among(self.loose.iter().filter_map(Loose::path));
        let is_foreign =
            |loose: &Loose<'_>| loose.role == Role::Mixed && loose.path().is_some_and(|path| tools.own(path));
        let foreign: Vec<_> = (0..self.loose.len()).filter(|&index| is_foreign(&self.loose[index])).collect();
        foreign.into_iter().for_each(|index| self.loose[index].content = Content::Unread(Skip::NoManifest));
    }

    pub fn add(&mut self, found: Found) {
        let mut leave_out = |path: PathBuf, reason| {
            log::debug!("{}: left out, since it is {reason}", path.display());
            let at = Region::point_in(&FileName::new(&path), Position::START);
            self.unchecked.push(Unchecked { what: path.to_string_lossy().into_owned(), reason, at });
        };
        match found {
            Found::File(file) => self.loose.push(Loose::new(file, Content::File, Role::Mixed)),
            Found::Ignored(path) => leave_out(path, IGNORED),
            Found::LinkedFolder(link) => leave_out(link, "a link to a folder outside the repository"),
            Found::Failure(failure) => self.failures.push(failure),
        }
    }
}

pub(super) const IGNORED: &str = "ignored by git";

impl<'a> Loose<'a> {
    pub fn new(name: impl Into<PathBuf>, content: Content<'a>, role: Role) -> Self {
        Self { name: FileName::new(name), content, role, filling: None, is_reported: true }
    }

    /// `None` unless it is a file.
    pub fn path(&self) -> Option<&Path> {
        self.name.path().filter(|_| matches!(self.content, Content::File | Content::Unread(_)))
    }
}
