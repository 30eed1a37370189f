//! `.validate.yaml`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::{Options, OptionsError};
use crate::document::{self, FileName, Node, Position, Tree, Value, ValueKind};
use crate::finding::Region;
use crate::load::http;
use crate::source::{Disk, Files, Glob, normalized};

const NAMES: [&str; 2] = [".validate.yaml", ".validate.yml"];
const FORMAT_VERSION: i64 = 1;

/// What the options keep of the file that they were read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConfigFile {
    pub name: FileName,
    /// The absolute folder that its globs start from.
    pub folder: PathBuf,
    /// These add to those of the caller, which start at the working directory.
    pub excludes: Vec<String>,
    /// The place of each key, of each rule under `severity`, and of each item of `acknowledge`.
    places: BTreeMap<(String, String), Position>,
}

impl ConfigFile {
    /// The place of `key`, or of the entry or item `within` it.
    pub fn place(&self, key: &str, within: &str) -> Option<Region> {
        self.places.get(&(key.to_owned(), within.to_owned())).map(|&at| Region::point_in(&self.name, at))
    }
}

impl Options {
    /// The nearest `.validate.yaml` or `.validate.yml`, from `folder` upward.
    ///
    /// # Errors
    ///
    /// If one folder has both.
    pub fn find(folder: impl AsRef<Path>) -> Result<Option<PathBuf>, OptionsError> {
        let folder = folder.as_ref();
        for (depth, above) in normalized(folder).ancestors().enumerate() {
            let start = folder.components().filter(|part| *part != Component::CurDir).map(Component::as_os_str);
            let path = |name: &'static str| {
                start
                    .clone()
                    .chain(std::iter::repeat_n("..".as_ref(), depth))
                    .chain([name.as_ref()])
                    .collect::<PathBuf>()
            };
            match NAMES.map(|name| above.join(name).is_file().then(|| path(name))) {
                [Some(one), Some(other)] => {
                    return Err(OptionsError(format!(
                        "both {} and {} exist; keep one",
                        one.display(),
                        other.display()
                    )));
                }
                [None, None] => {}
                [one, other] => return Ok(one.or(other)),
            }
        }
        Ok(None)
    }

    /// The options in a configuration file. Its paths start at its folder.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or has an unknown key or a bad value. The message has the line.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, OptionsError> {
        let (path, name) = (path.as_ref(), FileName::new(path.as_ref()));
        let fault = |at: Position, message: &str| OptionsError(format!("{name}:{}:{}: {message}", at.line, at.column));
        let bytes = (&Disk as &dyn Files).read(path).map_err(OptionsError)?;
        let trees: Result<Vec<_>, _> = document::parse_file(&name, &bytes).into_iter().collect();
        let trees = trees.map_err(|error| fault(error.position, &error.message))?;
        if let Some((_, repeat)) = trees.iter().flat_map(Tree::duplicate_keys).next() {
            return Err(fault(repeat.position(), &format!("{} is given twice", repeat.shown())));
        }
        let mut file = ConfigFile { name: name.clone(), folder: normalized(&path.join("..")), ..ConfigFile::default() };
        let Some(tree) = joined(&trees) else { return Ok(Self { file: Some(file), ..Self::default() }) };
        let root = tree.root();
        // A later format may have other keys, so this comes first.
        if let Some(version) = root.get("version").filter(|version| version.as_i64() != Some(FORMAT_VERSION)) {
            let message = format!("this release reads version {FORMAT_VERSION} of the file, not {}", version.shown());
            return Err(fault(version.position(), &message));
        }
        let mut options: Self =
            root.deserialize().map_err(|error| fault(error.position.unwrap_or(Position::START), &error.message))?;
        file.places = places(root);
        file.excludes = std::mem::take(&mut options.exclude);
        let at = |key| file.place(key, "").map_or(Position::START, |place| place.start);
        if let Some(error) = file.excludes.iter().find_map(|pattern| pattern.parse::<Glob>().err()) {
            return Err(fault(at("exclude"), &error));
        }
        // The file may come with a pull request, and a report replaces whatever is in its way.
        if options.report.iter().any(|report| !stays_within(&file.folder.join(&report.path), &file.folder)) {
            let message =
                "a report named here must lie within this file's folder, and outside `.git`; `--report` takes any path";
            return Err(fault(at("report"), message));
        }
        options.start_paths_at(&path.with_file_name(""));
        Ok(Self { file: Some(file), ..options })
    }

    /// The file that these were read from.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_ref()?.name.path()
    }

    /// The files and folders that a workspace reads when it is built, this configuration among them.
    pub fn setup_files(&self) -> impl Iterator<Item = &Path> {
        let lists = [&self.crd, &self.schema, &self.rules, &self.values, &self.helm_values];
        lists.into_iter().flatten().map(PathBuf::as_path).chain(self.file())
    }

    fn start_paths_at(&mut self, folder: &Path) {
        let lists = [&mut self.values, &mut self.helm_values, &mut self.crd, &mut self.schema, &mut self.rules];
        let reports = self.report.iter_mut().map(|report| &mut report.path);
        // What names no file is a revision.
        let against = self.against.iter_mut().filter(|against| folder.join(against).exists());
        for path in lists.into_iter().flatten().chain(reports).chain(against) {
            if !path.to_str().is_some_and(http::is_url) {
                *path = folder.join(&path);
            }
        }
        for location in self.schema_location.iter_mut().filter(|it| !it.contains("://") && *it != "default") {
            *location = folder.join(&location).to_string_lossy().into_owned();
        }
    }

    /// `message`, after the place in the file of `key` or of what is `within` it, if it has one.
    pub(crate) fn fault(&self, key: &str, within: &str, message: impl std::fmt::Display) -> OptionsError {
        OptionsError(match self.file.as_ref().and_then(|file| file.place(key, within)) {
            Some(Region { file, start, .. }) => format!("{file}:{}:{}: {message}", start.line, start.column),
            None => message.to_string(),
        })
    }
}

/// The keys of all documents in one.
fn joined(trees: &[Tree]) -> Option<Tree> {
    let join = |mut all: Value, more: Value| {
        more.pairs().iter().for_each(|(key, value)| all.insert(key.clone(), value.clone()));
        if more.kind() == ValueKind::Object { all } else { more }
    };
    trees.iter().map(|tree| Value::of(tree.root())).reduce(join).as_ref().map(Value::to_tree)
}

fn places(root: Node<'_>) -> BTreeMap<(String, String), Position> {
    let mut places = BTreeMap::new();
    for (key, value) in root.pairs() {
        let entries = value.pairs().map(|(inner, _)| (inner.text().to_owned(), inner));
        let items = value.items().enumerate().map(|(index, item)| (index.to_string(), item));
        let within = entries.chain(items).chain([(String::new(), key)]);
        places.extend(within.map(|(name, node)| ((key.text().to_owned(), name), node.position())));
    }
    places
}

/// Whether `path`, as far as it exists, really lies in `folder`. git's own files do not count, since some name commands.
fn stays_within(path: &Path, folder: &Path) -> bool {
    let real = normalized(path).ancestors().find_map(|existing| existing.canonicalize().ok());
    let is_plain = |within: &Path| within.iter().all(|name| name != ".." && !name.eq_ignore_ascii_case(".git"));
    is_plain(path.strip_prefix(folder).unwrap_or(path))
        && real
            .zip(folder.canonicalize().ok())
            .is_some_and(|(real, folder)| real.strip_prefix(folder).is_ok_and(is_plain))
}
