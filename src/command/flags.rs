//! The command line. The configuration file holds the same options under the same names.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};

use crate::report::Format;
use crate::version::KubernetesVersion;

const EXAMPLES: &str = "\
Examples:
  validate -f manifest.yaml
  validate . --crd crds/ --kubernetes-version 1.33
  helm template chart/ | validate --report sarif=validate.sarif
  validate -k overlays/prod --complete

Exit status: 0 no error, 1 an error finding, 2 the run itself failed.
Lasting options go in .validate.yaml. A switch set there is turned off by --SWITCH=false.";

/// Says what the Kubernetes API server would say to your manifests, without a cluster.
#[derive(Debug, Parser)]
#[command(name = "validate", version, after_help = EXAMPLES, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub(super) struct Flags {
    #[command(subcommand)]
    pub task: Option<Task>,
    #[command(flatten, next_help_heading = "Input")]
    pub input: InputFlags,
    #[command(flatten, next_help_heading = "Schemas")]
    pub schemas: SchemaFlags,
    #[command(flatten, next_help_heading = "Checks")]
    pub checks: CheckFlags,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputFlags,
    /// Read options from FILE instead of the nearest .validate.yaml
    #[arg(long, value_name = "FILE", help_heading = "Run")]
    pub config: Option<PathBuf>,
    /// Read no configuration file
    #[arg(long, conflicts_with = "config", help_heading = "Run")]
    pub no_config: bool,
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = "Run", value_parser = threads)]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Debug, Subcommand)]
pub(super) enum Task {
    /// List the rules, or show one with an example
    Explain {
        /// A rule's id, as a finding shows it
        rule: Option<String>,
    },
    /// Save a cluster's schemas and CRDs for --schema and --crd
    Snapshot {
        /// The folder to write
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The kubeconfig context to use
        #[arg(long, value_name = "NAME")]
        context: Option<String>,
    },
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Debug, Args)]
pub(super) struct InputFlags {
    /// Like --filename
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// A file, a folder, or - for standard input
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub filename: Vec<PathBuf>,
    /// Render DIR with kustomize and check the result
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub kustomize: Vec<PathBuf>,
    /// What reports call standard input
    #[arg(long, value_name = "NAME")]
    pub stdin_name: Option<String>,
    /// Leave out matching files and folders
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Also check what .gitignore matches
    #[arg(long)]
    pub no_gitignore: bool,
    /// Skip these kinds (Kind or apiVersion/Kind)
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub skip: Vec<String>,
    /// Skip other YAML in named files, as in folders
    #[arg(long)]
    pub skip_non_manifests: bool,
    /// Succeed when no object is found
    #[arg(long)]
    pub allow_empty: bool,
    /// Treat values that hold ${VAR} as unknown
    #[arg(long)]
    pub placeholders: bool,
    /// Fill in placeholders and parameters (YAML or dotenv)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub values: Vec<PathBuf>,
    /// Fill in one placeholder or parameter
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
    /// Accept files encrypted by SOPS
    #[arg(long)]
    pub sops: bool,
}

#[derive(Debug, Args)]
pub(super) struct SchemaFlags {
    /// 1.29 to 1.37; repeat to plan an upgrade [default: 1.37]
    #[arg(long, value_name = "V", value_delimiter = ',')]
    pub kubernetes_version: Vec<Release>,
    /// Turn on an API that is off by default
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',', value_parser = group_version)]
    pub enable_api: Vec<String>,
    /// CustomResourceDefinitions: a file, folder or URL
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub crd: Vec<PathBuf>,
    /// Swagger, OpenAPI or CloudFormation schemas
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub schema: Vec<PathBuf>,
    /// A catalogue of JSON Schemas, as for kubeconform
    #[arg(long, value_name = "TEMPLATE", value_hint = ValueHint::AnyPath)]
    pub schema_location: Vec<String>,
    /// Download nothing; use the cache alone
    #[arg(long)]
    pub offline: bool,
    /// Skip custom kinds that have no schema
    #[arg(long)]
    pub ignore_missing_schemas: bool,
    /// Take version, APIs and CRDs from kubectl's cluster
    #[arg(long)]
    pub cluster: bool,
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
}

#[derive(Debug, Args)]
pub(super) struct CheckFlags {
    /// Your own rules and admission policies
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub rules: Vec<PathBuf>,
    /// Fail these kinds (Kind or apiVersion/Kind)
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub reject: Vec<String>,
    /// Warn of references to what the input lacks
    #[arg(long)]
    pub complete: bool,
    /// none, or server to ask the cluster, changing nothing
    #[arg(long, value_name = "MODE", hide_possible_values = true)]
    pub dry_run: Option<DryRun>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Stop at the first invalid object
    #[arg(long)]
    pub fail_fast: bool,
}

impl CheckFlags {
    pub fn asks_server(&self) -> bool {
        self.dry_run == Some(DryRun::Server)
    }
}

#[derive(Debug, Args)]
pub(super) struct OutputFlags {
    /// text, short, json, sarif, junit, tap, github or gitlab
    #[arg(
        short,
        long,
        value_name = "FORMAT",
        default_value = "text",
        hide_possible_values = true,
        hide_default_value = true
    )]
    pub output: Format,
    /// Also write a report to a file
    #[arg(long, value_name = "FORMAT=PATH", value_parser = report)]
    pub report: Vec<(Format, PathBuf)>,
    /// Show errors alone
    #[arg(short, long, overrides_with = "verbose")]
    pub quiet: bool,
    /// Also list every object and acknowledged findings
    #[arg(short, long, overrides_with = "quiet")]
    pub verbose: bool,
    /// auto, always or never
    #[arg(long, value_name = "WHEN", default_value = "auto", hide_possible_values = true, hide_default_value = true)]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum DryRun {
    None,
    Server,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number from 1 up")
}

fn group_version(text: &str) -> Result<String, &'static str> {
    let is_whole = text.split_once('/').is_some_and(|(group, version)| !group.is_empty() && version.starts_with('v'));
    if is_whole { Ok(text.to_owned()) } else { Err("expected GROUP/VERSION, such as resource.k8s.io/v1beta1") }
}

fn report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("expected FORMAT=PATH")?;
    if path == "-" {
        return Err("`--output FORMAT` writes to standard output".to_owned());
    }
    let formats = || Format::value_variants().iter().filter_map(Format::to_possible_value);
    let unknown =
        |_| format!("the format must be {}", crate::wording::list(formats().map(|f| f.get_name().to_owned()), "or"));
    Ok((Format::from_str(format, false).map_err(unknown)?, path.into()))
}

/// A version, and how it was written: a schema catalogue has a folder for each patch release.
#[derive(Clone, Debug)]
pub(super) struct Release {
    pub version: KubernetesVersion,
    pub written: String,
}

impl std::str::FromStr for Release {
    type Err = crate::version::VersionError;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        Ok(Self { version: written.parse()?, written: written.to_owned() })
    }
}
