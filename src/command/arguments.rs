//! The flags of a run: the command line laid over the configuration file.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};

use super::config::Config;
use super::flags::Flags;
use super::habits;

pub(super) struct Arguments {
    pub flags: Flags,
    pub config: Config,
}

impl Arguments {
    /// Exits on a bad flag, and after `--help` or `--version`.
    pub fn resolve(arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut arguments: Vec<_> = arguments.collect();
        let advice = habits::advice(&arguments);
        if !advice.is_empty() {
            return Err(advice.join("\n"));
        }
        let mut command = Flags::command();
        let turned_off = take_switch_values(&command, &mut arguments);
        let (mut flags, matches) = parse(&mut command, &arguments);

        let wanted = flags.task.is_none() && !flags.no_config;
        let path = wanted.then(|| flags.config.clone().or_else(Config::find)).flatten();
        let config = path.map(|path| Config::read(&path)).transpose()?.unwrap_or_default();
        let is_left_to_file = |name: &String| {
            !turned_off.contains(name)
                && matches.value_source(&name.replace('-', "_")) != Some(ValueSource::CommandLine)
        };
        let lasting = config.options.iter().filter(|(name, _)| is_left_to_file(name));
        let lasting: Vec<_> = lasting.flat_map(|(_, arguments)| arguments.clone()).collect();
        let has_own_context = flags.schemas.context.is_some();
        if !lasting.is_empty() {
            flags = parse(&mut command, &[lasting, arguments].concat()).0;
        }
        // One in the file is there for the runs that need it.
        if has_own_context && !flags.schemas.cluster && !flags.checks.asks_server() {
            return Err("--context needs --cluster or --dry-run=server".to_owned());
        }
        Ok(Self { flags, config })
    }
}

fn parse(command: &mut Command, arguments: &[OsString]) -> (Flags, ArgMatches) {
    let program = OsString::from("validate");
    let matches = command.try_get_matches_from_mut([&program].into_iter().chain(arguments));
    let matches = matches.unwrap_or_else(|error| error.exit());
    let mut flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());

    // Reports follow the order of the command line, however each path was given.
    let places = ["paths", "filename"].into_iter().filter_map(|id| matches.indices_of(id)).flatten();
    let mut paths: Vec<_> = places.zip(flags.input.paths.drain(..).chain(flags.input.filename.drain(..))).collect();
    paths.sort_by_key(|(place, _)| *place);
    flags.input.paths = paths.into_iter().map(|(_, path)| path).collect();
    (flags, matches)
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
