//! `.validate.yaml`: lasting options, severities and acknowledgements.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use clap::{Arg, CommandFactory, Parser, ValueHint};

use super::flags::Flags;
use crate::document::{self, Node, Position, ValueKind};
use crate::finding::Severity;
use crate::load::excludes;
use crate::load::files::{self, normalized};
use crate::validator::{Exemption, Policy, RULESET, catalogue};
use crate::wording::did_you_mean;

const FILE_NAME: &str = ".validate.yaml";
const FORMAT_VERSION: i64 = 1;
const OWN_KEYS: [&str; 4] = ["version", "ruleset", "severity", "acknowledge"];
/// Flags that describe one run, and so have no place in the file.
const PASSING_FLAGS: [&str; 7] = ["filename", "kustomize", "stdin-name", "config", "no-config", "help", "version"];
const EXEMPTION_KEYS: [&str; 7] = ["rule", "reason", "files", "kind", "name", "namespace", "path"];

#[derive(Debug, Default)]
pub(super) struct Config {
    pub path: PathBuf,
    /// The absolute folder that its paths and globs start from.
    pub folder: PathBuf,
    /// Each option by its flag's name, as the arguments that set it.
    pub options: Vec<(String, Vec<OsString>)>,
    /// These start from `folder`, and add to those of the command line.
    pub excludes: Vec<String>,
    pub policy: Policy,
    /// The rule ids under `severity`, to be checked once the user's own rules are known.
    pub graded_rules: Vec<(String, Position)>,
}

struct Fault(Position, String);

fn fault<T>(node: Node<'_>, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault(node.key().unwrap_or(node).position(), message.into()))
}

impl Config {
    /// The nearest file, from the working directory upward.
    pub fn find() -> Option<PathBuf> {
        let here = std::env::current_dir().ok()?;
        let depth = here.ancestors().position(|folder| folder.join(FILE_NAME).is_file())?;
        Some(std::iter::repeat_n("..", depth).chain([FILE_NAME]).collect())
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let folder = normalized(&path.join(".."));
        let mut config = Self { path: path.to_owned(), folder, ..Self::default() };
        for document in document::parse_all(&files::read(path)?) {
            let tree = document.map_err(|error| config.locate(error.position, &error.message))?;
            if let Some((_, repeat)) = tree.duplicate_keys().next() {
                return Err(config.locate(repeat.position(), &format!("{} is given twice", repeat.shown())));
            }
            config.add(tree.root()).map_err(|Fault(at, message)| config.locate(at, &message))?;
        }
        Ok(config)
    }

    pub fn locate(&self, at: Position, message: &str) -> String {
        format!("{}:{}:{}: {message}", self.path.display(), at.line, at.column)
    }

    fn add(&mut self, root: Node<'_>) -> Result<(), Fault> {
        let command = Flags::command();
        let lasting = || command.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag)));
        let lasting = || lasting().filter(|(name, _)| !PASSING_FLAGS.contains(name));
        if let Some(version) = root.get("version").filter(|version| version.as_i64() != Some(FORMAT_VERSION)) {
            return fault(
                version,
                format!("this release reads version {FORMAT_VERSION} of the file, not {}", version.shown()),
            );
        }
        known_keys(root, &lasting().map(|(name, _)| name).chain(OWN_KEYS).collect::<Vec<_>>())?;
        for (key, value) in root.entries().filter(|(_, value)| value.kind() != ValueKind::Null) {
            match key {
                "exclude" => {
                    for pattern in one_or_many(value) {
                        excludes::matcher(text(pattern)?).or_else(|error| fault(pattern, error))?;
                        self.excludes.push(pattern.text().to_owned());
                    }
                }
                "ruleset" => self.pin(value)?,
                "severity" => self.grade(value)?,
                "acknowledge" if value.kind() != ValueKind::Array => {
                    return fault(value, "`acknowledge` must be a list");
                }
                "acknowledge" => {
                    self.policy.exemptions =
                        value.items().map(|item| exemption(item, &self.folder)).collect::<Result<_, _>>()?
                }
                _ => lasting().filter(|(name, _)| *name == key).try_for_each(|(_, flag)| self.set(key, flag, value))?,
            }
        }
        Ok(())
    }

    fn set(&mut self, name: &str, flag: &Arg, value: Node<'_>) -> Result<(), Fault> {
        let values: Vec<String> = match value.kind() {
            _ if !flag.get_action().takes_values() => {
                let Some(is_on) = value.as_bool() else {
                    return fault(value, format!("`{name}` must be true or false"));
                };
                self.options.extend(is_on.then(|| (name.to_owned(), vec![format!("--{name}").into()])));
                return Ok(());
            }
            ValueKind::Object if matches!(name, "set" | "report") => {
                value.entries().map(|(key, value)| Ok(format!("{key}={}", text(value)?))).collect::<Result<_, _>>()?
            }
            _ => one_or_many(value).map(|item| text(item).map(str::to_owned)).collect::<Result<_, _>>()?,
        };
        // The file may come with a pull request, and a report replaces whatever is in its way.
        let mut reports = values.iter().filter_map(|value| value.split_once('=')).filter(|_| name == "report");
        if reports.any(|(_, path)| !stays_within(&self.folder.join(path), &self.folder)) {
            return fault(value, "a report named here must lie within this file's folder; `--report` takes any path");
        }
        let argument = |value: &String| {
            let is_path = matches!(flag.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath);
            let (prefix, path) = match value.split_once('=') {
                Some((format, path)) if name == "report" => (format!("--{name}={format}="), Some(path)),
                _ if is_path && !value.contains("://") && value != "default" => {
                    (format!("--{name}="), Some(value.as_str()))
                }
                _ => (format!("--{name}={value}"), None),
            };
            let mut argument = OsString::from(prefix);
            argument.push(path.map(|path| self.path.with_file_name("").join(path)).unwrap_or_default());
            argument
        };
        let arguments: Vec<_> = values.iter().map(argument).collect();
        if let Err(error) = Flags::try_parse_from([OsString::new()].iter().chain(&arguments)) {
            let message = error.to_string();
            let lines = message.lines().map(str::trim).take_while(|line| !line.is_empty());
            return fault(value, lines.collect::<Vec<_>>().join(" ").trim_start_matches("error: "));
        }
        self.options.push((name.to_owned(), arguments));
        Ok(())
    }

    fn pin(&mut self, ruleset: Node<'_>) -> Result<(), Fault> {
        let Some(pinned) = ruleset.as_i64().filter(|pinned| (1..=RULESET.into()).contains(pinned)) else {
            return fault(ruleset, format!("there is no ruleset {}; the newest is {RULESET}", ruleset.shown()));
        };
        self.policy.too_new =
            catalogue::all().filter(|rule| i64::from(rule.ruleset) > pinned).map(|rule| rule.id).collect();
        Ok(())
    }

    fn grade(&mut self, severities: Node<'_>) -> Result<(), Fault> {
        if severities.kind() != ValueKind::Object {
            return fault(severities, "`severity` must map rule ids to `error`, `warning` or `off`");
        }
        for (rule, severity) in severities.pairs() {
            let severity = match severity.text() {
                _ if !catalogue::can_be_accepted(rule.text()) => return fault(rule, UNPARSABLE),
                "error" => Some(Severity::Error),
                "warning" => Some(Severity::Warning),
                "off" => None,
                _ => {
                    return fault(
                        severity,
                        format!("a severity is `error`, `warning` or `off`, not {}", severity.shown()),
                    );
                }
            };
            self.policy.severities.insert(rule.text().to_owned(), severity);
            self.graded_rules.push((rule.text().to_owned(), rule.position()));
        }
        Ok(())
    }
}

const UNPARSABLE: &str = "input that cannot be parsed is always an error; leave the file out with `exclude`";

fn exemption(node: Node<'_>, folder: &Path) -> Result<Exemption, Fault> {
    known_keys(node, &EXEMPTION_KEYS)?;
    let optional = |key| node.get(key).map(|value| text(value).map(str::to_owned)).transpose();
    let required = |key| match optional(key)? {
        Some(text) if !text.trim().is_empty() => Ok(text),
        _ => fault(node, format!("an acknowledgement needs a `{key}`")),
    };
    let matcher = |key| {
        let compile = |value| excludes::matcher(text(value)?).or_else(|error| fault(value, error));
        node.get(key).map(compile).transpose()
    };
    let rule = required("rule")?;
    if !catalogue::can_be_accepted(&rule) {
        return fault(node, UNPARSABLE);
    }
    Ok(Exemption {
        rule,
        reason: required("reason")?,
        files: matcher("files")?.map(|glob| (folder.to_owned(), glob)),
        kind: optional("kind")?,
        name: matcher("name")?,
        namespace: matcher("namespace")?,
        path: optional("path")?,
        written_at: node.position(),
        is_used: Default::default(),
    })
}

/// Whether `path`, as far as it exists, really lies in `folder`.
fn stays_within(path: &Path, folder: &Path) -> bool {
    let real = normalized(path).ancestors().find_map(|existing| existing.canonicalize().ok());
    let climbs = path.strip_prefix(folder).unwrap_or(path).components().any(|part| part == Component::ParentDir);
    !climbs && real.zip(folder.canonicalize().ok()).is_some_and(|(real, folder)| real.starts_with(folder))
}

fn one_or_many(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.items().chain((node.kind() != ValueKind::Array).then_some(node))
}

/// A scalar as written, so that `1.30` keeps its zero.
fn text(node: Node<'_>) -> Result<&str, Fault> {
    if node.is_collection() { fault(node, "expected a single value here") } else { Ok(node.text()) }
}

fn known_keys(mapping: Node<'_>, known: &[&str]) -> Result<(), Fault> {
    if mapping.kind() != ValueKind::Object {
        return fault(mapping, "expected a mapping here");
    }
    let Some((key, _)) = mapping.pairs().find(|(key, _)| !known.contains(&key.text())) else { return Ok(()) };
    let help = did_you_mean(key.text(), known.iter().copied()).map(|help| format!("; {help}"));
    fault(key, format!("unknown key {}{}", key.shown(), help.unwrap_or_default()))
}
