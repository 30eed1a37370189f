//! `validate` beside kubeconform, as whole processes, in one run.
//!
//! `cargo bench --bench compare -- INPUTS [--schemas DIR] [--crd DIR]`; docs/performance.md has the method.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Each program runs at least this often and this long. The median of its runs counts.
const LEAST_RUNS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(5);
const PIECE_BYTES: u64 = 64 << 10;

/// The command's own, for the sake of the floors.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// A folder of manifests, or one with one.yaml, tree/, stream.yaml, stream10.yaml and custom.yaml
    inputs: PathBuf,
    /// kubeconform's JSON Schemas [default: INPUTS/schemas]
    #[arg(long)]
    schemas: Option<PathBuf>,
    /// The CRDs of the custom resources
    #[arg(long)]
    crd: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Case {
    name: String,
    input: PathBuf,
    is_piped: bool,
    needs_crds: bool,
    /// A shorter input to compare with, in place of kubeconform.
    shorter: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    peak_kib: Option<u64>,
}

/// A command line with its input, and how many copies of it run at once.
struct Program<'a> {
    words: Vec<String>,
    input: &'a Path,
    copies: usize,
}

fn main() -> Fallible<()> {
    let options = Options::parse();
    let threads = std::thread::available_parallelism()?.get();
    println!(
        "| Input | kubeconform | validate | Ratio | Scaling | Ceiling | Reading | Parsing |\n{}|",
        "|---".repeat(8)
    );
    for case in cases(&options) {
        let ours = |threads, copies| Program { words: ours(&options, &case, threads), input: &case.input, copies };
        let other = match &case.shorter {
            Some(input) => Program { input, ..ours(threads, 1) },
            None => Program { words: peer(&options, threads), ..ours(threads, 1) },
        };
        let costs = measure(&case, &[ours(threads, 1), ours(1, 1), ours(1, threads), other])?;
        let (ours, alone, side_by_side, other) = (costs[0], costs[1], costs[2], costs[3]);
        let ratio = |slow: Cost, fast: Cost| slow.time.as_secs_f64() / fast.time.as_secs_f64();
        let (peer, lead) = match case.shorter {
            Some(_) => (String::new(), format!("{:.1} times `stream.yaml`", ratio(ours, other))),
            None => (other.to_string(), format!("{:.0}", ratio(other, ours))),
        };
        let (scaling, ceiling) = (ratio(alone, ours), threads as f64 * ratio(alone, side_by_side));
        let (reading, parsing) = (floor(&case.input, |_| {})?, floor(&case.input, parse)?);
        println!("| {} | {peer} | {ours} | {lead} | {scaling:.2} | {ceiling:.2} | {reading} | {parsing} |", case.name);
    }
    Ok(())
}

fn cases(options: &Options) -> Vec<Case> {
    let case = |name: &str, is_piped| Case {
        name: format!("`{name}`{}", if is_piped { ", piped" } else { "" }),
        input: options.inputs.join(name),
        is_piped,
        needs_crds: matches!(name, "custom.yaml" | "."),
        shorter: (name == "stream10.yaml").then(|| options.inputs.join("stream.yaml")),
    };
    if !options.inputs.join("stream10.yaml").is_file() {
        return vec![case(".", false)];
    }
    let standard =
        [("one.yaml", false), ("tree", false), ("stream.yaml", false), ("stream.yaml", true), ("stream10.yaml", true)];
    standard
        .into_iter()
        .chain(options.crd.is_some().then_some(("custom.yaml", false)))
        .map(|(name, is_piped)| case(name, is_piped))
        .collect()
}

fn ours(options: &Options, case: &Case, threads: usize) -> Vec<String> {
    let crds = options.crd.iter().filter(|_| case.needs_crds).map(|folder| format!("--crd={}", folder.display()));
    let program = [env!("CARGO_BIN_EXE_validate"), "--no-config", "--kubernetes-version=1.34"].map(str::to_owned);
    program.into_iter().chain([format!("--jobs={threads}")]).chain(crds).collect()
}

fn peer(options: &Options, threads: usize) -> Vec<String> {
    let schemas = options.schemas.clone().unwrap_or_else(|| options.inputs.join("schemas"));
    let location = format!("-schema-location={}/{{{{.ResourceKind}}}}{{{{.KindSuffix}}}}.json", schemas.display());
    vec!["kubeconform".to_owned(), "-strict".to_owned(), format!("-n={threads}"), location]
}

/// The next run is always that of the program that has had least time, so a machine that drifts slows them alike.
fn measure(case: &Case, programs: &[Program<'_>]) -> Fallible<Vec<Cost>> {
    let mut runs: Vec<_> = programs.iter().map(|program| (program, Duration::ZERO, Vec::new())).collect();
    while runs.iter().any(|(_, total, times)| *total < LEAST_TIME || times.len() < LEAST_RUNS) {
        let (program, total, times) = runs.iter_mut().min_by_key(|(_, total, _)| *total).ok_or("no program")?;
        let time = run_copies(case, program)?;
        *total += time;
        times.push(time);
    }
    let cost =
        |(program, _, times): (&Program<'_>, _, _)| Cost { time: median(times), peak_kib: peak_kib(case, program) };
    Ok(runs.into_iter().map(cost).collect())
}

/// The time of the slowest copy.
fn run_copies(case: &Case, program: &Program<'_>) -> Fallible<Duration> {
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..program.copies).map(|_| scope.spawn(|| run(case, program))).collect();
        let own = run(case, program)?;
        others.into_iter().try_fold(own, |slowest, other| Ok(slowest.max(other.join().map_err(|_| "a copy failed")??)))
    })
}

/// From GNU time, if it is there, in a run of its own since it adds to the wall time.
fn peak_kib(case: &Case, program: &Program<'_>) -> Option<u64> {
    let log = tempfile::NamedTempFile::new().ok()?;
    let timed = ["time", "--quiet", "--format=%M", &format!("--output={}", log.path().display())].map(str::to_owned);
    run(case, &Program { words: [&timed, &program.words[..]].concat(), ..*program }).ok()?;
    std::fs::read_to_string(log.path()).ok()?.trim().parse().ok()
}

fn run(case: &Case, program: &Program<'_>) -> Fallible<Duration> {
    let mut command = Command::new(&program.words[0]);
    command.args(&program.words[1..]).arg(if case.is_piped { Path::new("-") } else { program.input });
    command.stdin(if case.is_piped { Stdio::piped() } else { Stdio::null() }).stdout(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn().map_err(|error| format!("cannot run {}: {error}", program.words[0]))?;
    if let Some(mut pipe) = child.stdin.take() {
        std::io::copy(&mut File::open(program.input)?, &mut pipe)?;
    }
    match child.wait()?.code() {
        Some(0 | 1) => Ok(start.elapsed()),
        _ => Err(format!("{} failed on {}", program.words[0], case.name).into()),
    }
}

/// The median time that one thread takes to read the input and do `work` on each piece.
fn floor(input: &Path, work: fn(&[u8])) -> Fallible<Cost> {
    let mut buffer = Vec::new();
    let mut timed = |_| {
        let start = Instant::now();
        read_pieces(input, &mut buffer, work).map(|()| start.elapsed())
    };
    Ok(Cost { time: median((0..LEAST_RUNS).map(&mut timed).collect::<Fallible<_>>()?), peak_kib: None })
}

/// Each piece is whole documents, and about as large as those that the command parses at a time.
fn read_pieces(path: &Path, buffer: &mut Vec<u8>, work: fn(&[u8])) -> Fallible<()> {
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| read_pieces(&entry?.path(), buffer, work));
    }
    if !path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known)) {
        return Ok(());
    }
    let file = File::open(path)?;
    while (&file).take(PIECE_BYTES).read_to_end(buffer)? as u64 == PIECE_BYTES {
        if let Some(end) = memchr::memmem::rfind(buffer, b"\n---") {
            work(&buffer[..=end]);
            buffer.drain(..=end);
        }
    }
    work(buffer);
    buffer.clear();
    Ok(())
}

fn parse(piece: &[u8]) {
    std::hint::black_box(kube_validate::Input::new(piece).documents().count());
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1} ms", self.time.as_secs_f64() * 1000.0)?;
        self.peak_kib.map_or(Ok(()), |kib| write!(f, ", {} MiB", kib / 1024))
    }
}
