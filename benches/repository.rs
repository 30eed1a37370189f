//! `validate .` on a repository, beside `kustomize build` piped into kubeconform and beside its own other runs.
//!
//! `cargo bench --bench repository -- REPOSITORY [--schemas DIR] [--changed FILE]`; docs/performance.md has the method.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use rayon::prelude::*;
use serde_json::json;

#[allow(dead_code, clippy::unwrap_used, reason = "shared with the tests")]
#[path = "../tests/cli/editor.rs"]
mod editor;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Parser)]
struct Options {
    /// A git work tree
    repository: PathBuf,
    /// kubeconform's JSON Schemas. Without them, the peer is not run
    #[arg(long)]
    schemas: Option<PathBuf>,
    /// The file that a hook names, from the top of the repository
    #[arg(long)]
    changed: Option<String>,
    /// How often each of our runs is made. The median counts
    #[arg(long, default_value_t = 7)]
    runs: usize,
    /// How many edits are made to that file
    #[arg(long, default_value_t = 50)]
    edits: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Fallible<()> {
    let options = Options::parse();
    let cache = tempfile::tempdir()?;
    let ours = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_validate"));
        command.args(["--no-config", "--kubernetes-version=1.34", "--ignore-missing-schemas"]).args(arguments);
        command.current_dir(&options.repository).env("KUBE_VALIDATE_CACHE", cache.path()).stdout(Stdio::null());
        timed(|| if matches!(command.status()?.code(), Some(0 | 1)) { Ok(()) } else { Err("validate failed".into()) })
    };
    let first = ours(&["."])?;
    let mut cases = vec![("`validate .`", vec!["."]), ("`--against HEAD`", vec![".", "--against=HEAD"])];
    cases.extend(
        options.changed.as_deref().map(|file| ("One file, as a hook names it", vec!["--skip-non-manifests", file])),
    );
    // They take turns, so that a machine that drifts slows them alike.
    let mut times = vec![Vec::new(); cases.len()];
    for _ in 0..options.runs.max(1) {
        for ((_, arguments), times) in cases.iter().zip(&mut times) {
            times.push(ours(arguments)?);
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    let mut rows: Vec<_> = cases.iter().zip(&times).map(|((name, _), times)| (*name, times[times.len() / 2])).collect();
    let edits = options.changed.as_deref().map(|file| edits(&options, file, cache.path())).transpose()?;
    rows.extend(edits.as_ref().map(|(time, _)| ("An edit to that file, in an editor", *time)));
    rows.push(("The first run, with an empty cache", first));
    if let Some(schemas) = &options.schemas {
        let folders = local_kustomizations(&options.repository)?;
        rows.push(("kustomize into kubeconform", timed(|| peer(&folders, schemas))?));
    }
    println!("| Run | Time | Times `validate .` |\n|---|---|---|");
    for (name, time) in &rows {
        println!("| {name} | {time:.1?} | {:.2} |", time.as_secs_f64() / rows[0].1.as_secs_f64());
    }
    edits.into_iter().for_each(|(_, memory)| println!("\nThe server's memory after each fifth of the edits: {memory}"));
    Ok(())
}

/// The median time from an edit to its diagnostics, and the language server's memory along the way.
fn edits(options: &Options, file: &str, cache: &Path) -> Fallible<(Duration, String)> {
    let mut lsp = Command::new(env!("CARGO_BIN_EXE_validate"));
    lsp.arg("lsp").current_dir(&options.repository).env("KUBE_VALIDATE_CACHE", cache);
    let mut editor = editor::Editor::start(lsp, &options.repository, json!({}));
    let text = std::fs::read_to_string(options.repository.join(file))?;
    editor.open(file, &text);
    editor.diagnostics(file);
    let (mut times, mut memory) = (Vec::new(), Vec::new());
    for number in 1..=options.edits.max(5) {
        let start = Instant::now();
        editor.change(file, json!({"text": format!("{text}\nfield{number}: 1\n")}));
        let is_seen = editor.diagnostics(file).iter().any(|it| it.to_string().contains(&format!("field{number}")));
        times.push(is_seen.then(|| start.elapsed()).ok_or("an unknown field in the changed file gives no finding")?);
        if number % (options.edits / 5).max(1) == 0 {
            let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap_or_default();
            memory.extend(status.lines().find_map(|line| Some(line.strip_prefix("VmRSS:")?.trim().to_owned())));
        }
    }
    times.sort();
    Ok((times[times.len() / 2], memory.join(", ")))
}

/// The folders with a kustomization that needs no network, chart or plugin.
fn local_kustomizations(repository: &Path) -> Fallible<Vec<PathBuf>> {
    let files = ignore::Walk::new(repository).flatten().map(ignore::DirEntry::into_path);
    let kustomizations = files.filter(|file| file.file_stem().is_some_and(|stem| stem == "kustomization"));
    let mut folders = Vec::new();
    for folder in kustomizations.map(|file| file.with_file_name("")) {
        let mut render = Command::new(env!("CARGO_BIN_EXE_validate"));
        // With no PATH, it cannot hand the folder to kustomize.
        let said = render.args(["render", "--no-config", "-k"]).arg(&folder).env("PATH", "").output()?.stderr;
        folders.extend((!String::from_utf8_lossy(&said).contains("left out: ")).then_some(folder));
    }
    Ok(folders)
}

/// Builds and checks one folder for each core at a time. One that fails has taken its time too.
fn peer(folders: &[PathBuf], schemas: &Path) -> Fallible<()> {
    let location = format!("-schema-location={}/{{{{.ResourceKind}}}}{{{{.KindSuffix}}}}.json", schemas.display());
    folders.par_iter().with_max_len(1).try_for_each(|folder| {
        let mut build = Command::new("kustomize");
        build.args(["build", "--load-restrictor=LoadRestrictionsNone"]).arg(folder);
        let mut build = build.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut check = Command::new("kubeconform");
        check.args(["-strict", "-ignore-missing-schemas", &location]).stdout(Stdio::null());
        check.stdin(build.stdout.take().ok_or("no pipe")?).status()?;
        Ok(build.wait().map(drop)?)
    })
}

fn timed(work: impl FnOnce() -> Fallible<()>) -> Fallible<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
