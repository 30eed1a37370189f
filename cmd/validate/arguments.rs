//! The options of a run: the command line laid over the configuration file.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory, FromArgMatches};
use kube_validate::{DryRun, Inputs, Options};

use crate::flags::{CheckFlags, Flags, InputFlags, OutputFlags, SchemaFlags, SourceFlags, Task};
use crate::{Failure, debug, foreign_flags};

pub(crate) struct Arguments {
    pub flags: Flags,
    /// In the order of the command line, however each was given.
    paths: Vec<PathBuf>,
    /// The switches that are given as `--SWITCH=false`.
    turned_off: Vec<String>,
    /// Where the search for a configuration starts.
    start: PathBuf,
}

/// What to run on, and how.
pub(crate) struct Request {
    pub options: Options,
    /// `-` is standard input.
    pub paths: Vec<PathBuf>,
    pub kustomizations: Vec<PathBuf>,
    pub stdin_name: Option<String>,
}

impl Arguments {
    /// Exits on a bad flag, and after `--help` or `--version`.
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut arguments: Vec<_> = arguments.collect();
        let advice = foreign_flags::advice(&arguments);
        if !advice.is_empty() {
            return Err(advice.join("\n"));
        }
        let mut command = Flags::command();
        let turned_off = take_switch_values(&command, &mut arguments);
        let matches = command.try_get_matches_from_mut([OsString::from("validate")].into_iter().chain(arguments));
        let matches = matches.unwrap_or_else(|error| error.exit());
        let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());

        let own = matches.subcommand().map_or(&matches, |(_, own)| own);
        let given = |id: &str| Some(own.try_get_many::<PathBuf>(id).ok()??.cloned().zip(own.indices_of(id)?));
        let mut paths: Vec<_> = ["paths", "filename"].into_iter().filter_map(given).flatten().collect();
        paths.sort_by_key(|(_, place)| *place);
        Ok(Self { flags, paths: paths.into_iter().map(|(path, _)| path).collect(), turned_off, start: ".".into() })
    }

    /// For a task that is about one repository.
    pub fn folder(&self) -> Result<&Path, Failure> {
        match &self.paths[..] {
            [] => Ok(Path::new(".")),
            [folder] => Ok(folder),
            _ => Err("name one folder at most".into()),
        }
    }

    /// Takes the configuration of that repository, wherever the working directory is.
    pub fn at_named_folder(self) -> Result<Self, Failure> {
        Ok(Self { start: self.folder()?.to_owned(), ..self })
    }

    pub fn request(self) -> Result<Request, Failure> {
        let Flags { task, source, mut checks, output, .. } = self.flags;
        let is_check = task.is_none();
        let SourceFlags { input, schemas, run } = match task {
            Some(Task::Render { source, .. } | Task::Targets { source }) => source,
            Some(Task::Init { source, .. } | Task::Pull { source, .. }) => source,
            Some(Task::Explain { rules, .. }) => {
                checks.rules = rules;
                source
            }
            _ => source,
        };
        if run.debug {
            debug::turn_on();
        }
        let file = match run.config {
            None if !run.no_config => Options::find(&self.start)?,
            named => named,
        };
        let mut options = file.map(Options::read).transpose()?.unwrap_or_default();
        let (mut paths, kustomizations, stdin_name) = (self.paths, input.kustomize.clone(), input.stdin_name.clone());
        let has_own_context = schemas.context.is_some();
        let mut overrides = Overrides { options: &mut options, turned_off: &self.turned_off };
        overrides.input(input);
        overrides.schemas(schemas);
        overrides.checks(checks);
        overrides.output(output);
        options.jobs = run.jobs.or(options.jobs);
        // One in the file is there for the runs that need it.
        if has_own_context && !options.cluster && options.dry_run != DryRun::Server {
            return Err("--context needs --cluster or --dry-run=server".into());
        }
        if paths
            .iter()
            .filter_map(|path| path.to_str())
            .any(|path| path.starts_with("http://") || path.starts_with("https://"))
        {
            return Err("manifests are not downloaded; pipe them in, as in `curl -fsSL URL | validate`".into());
        }
        if paths.is_empty() && kustomizations.is_empty() {
            if is_check && io::stdin().is_terminal() {
                return Err(
                    "nothing to check: name a file or a folder, or pipe manifests in; see `validate --help`".into()
                );
            }
            paths.push(if is_check { "-" } else { "." }.into());
        }
        Ok(Request { options, paths, kustomizations, stdin_name })
    }
}

impl Request {
    pub fn inputs(&self) -> Inputs {
        let mut has_pipe = false;
        let inputs = self.paths.iter().fold(Inputs::new(), |inputs, path| match path == Path::new("-") {
            false => inputs.path(path),
            true if std::mem::replace(&mut has_pipe, true) => inputs,
            true => inputs.stream(self.stdin_name.as_deref().unwrap_or("-"), standard_input()),
        });
        self.kustomizations.iter().fold(inputs, Inputs::kustomization)
    }
}

fn standard_input() -> io::Stdin {
    // In a pipe of the usual 64 KiB, every batch would wait for the writer to be scheduled. It may be no pipe at all.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20);
    io::stdin()
}

/// A flag replaces the same key of the file.
struct Overrides<'a> {
    options: &'a mut Options,
    turned_off: &'a [String],
}

/// Lays each named flag over the option of the same name.
macro_rules! lay_over {
    ($self:ident, $flags:ident; switches: $($switch:ident),*; lists: $($list:ident),*; values: $($value:ident),*) => {
        $(
            let is_turned_off = $self.turned_off.contains(&stringify!($switch).replace('_', "-"));
            $self.options.$switch = $flags.$switch || ($self.options.$switch && !is_turned_off);
        )*
        $(if !$flags.$list.is_empty() {
            $self.options.$list = $flags.$list;
        })*
        $(if let Some(value) = $flags.$value {
            $self.options.$value = value.into();
        })*
    };
}

impl Overrides<'_> {
    fn input(&mut self, flags: InputFlags) {
        lay_over! { self, flags;
            switches: no_gitignore, no_targets, skip_non_manifests, allow_empty, placeholders, sops;
            lists: exclude, skip, values, set, helm_values;
            values:
        }
    }

    fn schemas(&mut self, flags: SchemaFlags) {
        lay_over! { self, flags;
            switches: offline, ignore_missing_schemas, cluster;
            lists: kubernetes_version, feature_gates, enable_api, crd, schema, schema_location;
            values: context, pod_security
        }
    }

    fn checks(&mut self, flags: CheckFlags) {
        lay_over! { self, flags;
            switches: complete, only_new, deny_warnings, fail_fast;
            lists: rules, reject;
            values: against, apply, dry_run
        }
    }

    fn output(&mut self, flags: OutputFlags) {
        self.options.quiet &= !flags.verbose;
        lay_over! { self, flags;
            switches: quiet, verbose;
            lists: report;
            values: output, color
        }
    }
}

/// Turns `--switch=true` into `--switch`, and takes out each `--switch=false`, whose names it returns.
fn take_switch_values(command: &Command, arguments: &mut Vec<OsString>) -> Vec<String> {
    let is_switch = |name: &str| {
        command.get_arguments().any(|flag| flag.get_long() == Some(name) && !flag.get_action().takes_values())
    };
    let mut turned_off = Vec::new();
    arguments.retain_mut(|argument| {
        match argument.to_str().and_then(|text| text.strip_prefix("--")?.split_once('=')) {
            Some((name, "true")) if is_switch(name) => *argument = format!("--{name}").into(),
            Some((name, "false")) if is_switch(name) => {
                turned_off.push(name.to_owned());
                return false;
            }
            _ => {}
        }
        true
    });
    turned_off
}
