//! Where reports go: standard output, and files.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use kube_validate::Color;

use crate::arguments::Request;
use crate::paths::real_path;

const BUFFER: usize = 64 << 10;

/// Where the report for people goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    Output,
    /// Standard output has the fixed stream.
    Errors,
}

impl Screen {
    pub fn show(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
        match self {
            Self::Output => to_stdout(write),
            Self::Errors => buffered(io::stderr().lock(), write).map_err(|error| error.to_string()),
        }
    }
}

pub(crate) fn wants_color(choice: Color) -> bool {
    let wanted = match choice {
        Color::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        Color::Always => true,
        Color::Never => false,
    };
    if wanted {
        // Creating the stream is what makes a Windows console understand escape codes.
        _ = anstream::AutoStream::always(io::stdout());
    }
    wanted
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// Refuses a report that would take the place of an input, or of another report.
pub(crate) fn protect_inputs(request: &Request) -> Result<(), String> {
    let (options, mut taken) = (&request.options, Vec::new());
    let is_device = |path: &Path| path.metadata().is_ok_and(|existing| !existing.is_file());
    for (path, real) in
        options.report.iter().filter(|it| !is_device(&it.path)).map(|it| (&it.path, real_path(&it.path)))
    {
        let mut named = request.paths.iter().chain(&options.against).map(PathBuf::as_path).chain(options.setup_files());
        if taken.contains(&real) {
            return Err(format!("two reports would go to {}", path.display()));
        } else if named.any(|input| real_path(input) == real) || holds_manifests(path) {
            return Err(format!("a report would overwrite {}, which is an input or may be one", path.display()));
        }
        taken.push(real);
    }
    Ok(())
}

/// No report is YAML, and each of ours in JSON starts in one of a few ways.
fn holds_manifests(path: &Path) -> bool {
    const STARTS: [&str; 4] = ["{\"version\":1,\"resources\"", "{\"$schema\"", "[\n{", "[\n]"];
    let content =
        || std::fs::read_to_string(path).ok().filter(|text| !STARTS.iter().any(|start| text.starts_with(start)));
    match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
        Some("yaml" | "yml" | "template") => content().is_some_and(|text| !text.is_empty()),
        Some("json") => content().is_some_and(|text| text.contains("\"apiVersion\"") || text.contains("\"Resources\"")),
        _ => false,
    }
}

/// The file appears whole or not at all.
pub(crate) fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let replace = || {
        // A device or a pipe must be written to, not replaced.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return buffered(std::fs::File::create(path)?, write);
        }
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // Made by hand, so that it gets a plain file's permissions and not a temporary one's.
        let draft = tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
        buffered(draft.as_file(), write)?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn buffered(target: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, target);
    write(&mut out)?;
    out.flush()
}
