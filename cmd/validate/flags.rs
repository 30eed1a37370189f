//! The command line. The configuration file holds the same options under the same names.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueHint};
use kube_validate::{
    ApiVersion, ApplyMode, Color, DryRun, FeatureGates, Format, KindName, PodSecurity, PullPart, Releases, ReportFile,
    Variable,
};

const EXAMPLES: &str = "\
Examples:
  validate init
  validate .
  validate . --against origin/main
  validate -f manifest.yaml --kubernetes-version 1.33
  helm template chart/ | validate --report sarif=validate.sarif
  validate -k overlays/prod --complete

Exit status: 0 no error, 1 an error finding, 2 the run itself failed.
Lasting options go in .validate.yaml. A switch set there is turned off by --SWITCH=false.";

/// Says whether your manifests, overlays and charts will deploy, and which line to fix, without a cluster.
#[derive(Debug, Parser)]
#[command(name = "validate", version, after_help = EXAMPLES, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub(crate) struct Flags {
    #[command(subcommand)]
    pub task: Option<Task>,
    #[command(flatten)]
    pub source: SourceFlags,
    #[command(flatten, next_help_heading = "Checks")]
    pub checks: CheckFlags,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputFlags,
    #[command(flatten, next_help_heading = "Fixes")]
    pub fixes: FixFlags,
    /// Check again whenever a file changes
    #[arg(long, help_heading = "Run", conflicts_with = "fixing")]
    pub watch: bool,
}

/// These write files, so no configuration can turn them on.
#[derive(Clone, Copy, Debug, Args)]
#[command(about = None, long_about = None, group(ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true)))]
pub(crate) struct FixFlags {
    /// Apply the safe fixes, and report what remains
    #[arg(long)]
    pub fix: bool,
    /// Print the fixes as a diff, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// With --fix or --diff, also apply the guesses
    #[arg(long, requires = "fixing")]
    pub unsafe_fixes: bool,
}

// What says which objects there are. A doc comment here would become the help of each task.
#[derive(Debug, Args)]
pub(crate) struct SourceFlags {
    #[command(flatten, next_help_heading = "Input")]
    pub input: InputFlags,
    #[command(flatten, next_help_heading = "Schemas")]
    pub schemas: SchemaFlags,
    #[command(flatten, next_help_heading = "Run")]
    pub run: RunFlags,
}

#[derive(Debug, Args)]
pub(crate) struct RunFlags {
    /// Read options from FILE instead of the nearest .validate.yaml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no configuration file
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = threads)]
    pub jobs: Option<NonZeroUsize>,
    /// Say why each file is taken or left, and which schema each kind gets
    #[arg(long)]
    pub debug: bool,
}

// A run that is no task does not pay for building their flags.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Task {
    /// Write .validate.yaml, pull, and run a first check
    Init {
        #[command(flatten)]
        pull: PullFlags,
        #[command(flatten)]
        source: SourceFlags,
    },
    /// Fetch the charts, sources and schemas that the repository names
    Pull {
        #[command(flatten)]
        pull: PullFlags,
        #[command(flatten)]
        source: SourceFlags,
    },
    /// Print the objects as they would be applied
    Render {
        /// Print the values of Secrets too
        #[arg(long)]
        show_secrets: bool,
        #[command(flatten)]
        source: SourceFlags,
    },
    /// List what is deployed, as a tree
    Targets {
        #[command(flatten)]
        source: SourceFlags,
    },
    /// Serve an editor, by the Language Server Protocol
    Lsp {
        /// What some editors pass. There is no other way to connect
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// List the rules, or show one with an example
    Explain {
        /// A rule's id, as a finding shows it
        rule: Option<String>,
        /// Your own rules and admission policies
        #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
        rules: Vec<PathBuf>,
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

#[derive(Clone, Debug, Args)]
pub(crate) struct PullFlags {
    /// Only charts, sources or schemas
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    pub only: Vec<PullPart>,
    /// Resolve ranges and branches again, and fetch all anew
    #[arg(long)]
    pub update: bool,
    /// Allow plain http for other hosts than this one
    #[arg(long)]
    pub allow_http: bool,
}

#[derive(Debug, Args)]
pub(crate) struct InputFlags {
    /// Like --filename
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// A file, a folder, or - for standard input
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub filename: Vec<PathBuf>,
    /// The kustomization in DIR, even if others use it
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
    /// Check every file as it lies, and render nothing
    #[arg(long)]
    pub no_targets: bool,
    /// Skip these kinds (Kind or apiVersion/Kind)
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub skip: Vec<KindName>,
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
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<Variable>,
    /// Accept files encrypted by SOPS
    #[arg(long)]
    pub sops: bool,
    /// More values for the charts that nothing deploys
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub helm_values: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct SchemaFlags {
    /// 1.29 to 1.37; a list or range plans an upgrade [default: 1.37]
    #[arg(long, value_name = "V", value_delimiter = ',')]
    pub kubernetes_version: Vec<Releases>,
    /// Turn feature gates on or off
    #[arg(long, value_name = "NAME=BOOL,…")]
    pub feature_gates: Vec<FeatureGates>,
    /// The Pod Security level of namespaces without the label
    #[arg(long, value_name = "LEVEL")]
    pub pod_security: Option<PodSecurity>,
    /// Turn on an API that is off by default
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    pub enable_api: Vec<ApiVersion>,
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
pub(crate) struct CheckFlags {
    /// Your own rules and admission policies
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub rules: Vec<PathBuf>,
    /// Fail these kinds (Kind or apiVersion/Kind)
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub reject: Vec<KindName>,
    /// Warn of references to what the input lacks
    #[arg(long)]
    pub complete: bool,
    /// Check as an update of a git revision, file or folder
    #[arg(long, value_name = "REV|PATH", value_hint = ValueHint::AnyPath)]
    pub against: Option<PathBuf>,
    /// server or client, where a target does not say
    #[arg(long, value_name = "MODE")]
    pub apply: Option<ApplyMode>,
    /// Report only the findings that --against lacks
    #[arg(long)]
    pub only_new: bool,
    /// none, or server to ask the cluster or AWS, changing nothing
    #[arg(long, value_name = "MODE")]
    pub dry_run: Option<DryRun>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Stop at the first invalid object
    #[arg(long)]
    pub fail_fast: bool,
}

#[derive(Debug, Args)]
pub(crate) struct OutputFlags {
    /// text, short, json, sarif, junit, tap, github or gitlab
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Format>,
    /// Also write a report to a file
    #[arg(long, value_name = "FORMAT=PATH")]
    pub report: Vec<ReportFile>,
    /// Show errors alone
    #[arg(short, long, overrides_with = "verbose")]
    pub quiet: bool,
    /// Also list every object and acknowledged findings
    #[arg(short, long, overrides_with = "quiet")]
    pub verbose: bool,
    /// auto, always or never
    #[arg(long, value_name = "WHEN")]
    pub color: Option<Color>,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number from 1 up")
}
