//! Where reports go: standard output, and files.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use clap::ColorChoice;

const BUFFER: usize = 64 << 10;

pub(super) fn wants_colour(choice: ColorChoice) -> bool {
    let wanted = match choice {
        ColorChoice::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        ColorChoice::Always => true,
        ColorChoice::Never => false,
    };
    if wanted {
        // Creating the stream is what makes a Windows console understand escape codes.
        _ = anstream::AutoStream::always(io::stdout());
    }
    wanted
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// The file appears whole or not at all.
pub(super) fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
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
