//! Rendering a folder with the user's own kustomize.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::load::files::normalized;

/// The output of `kustomize build`, or else of `kubectl kustomize`.
pub(crate) fn render(folder: &Path) -> Result<Vec<u8>, String> {
    if !folder.is_dir() {
        return Err(format!("-k needs a folder, and {} is none", folder.display()));
    }
    for (program, verb) in [("kustomize", "build"), ("kubectl", "kustomize")] {
        // An absolute path cannot be taken for a flag or a URL.
        match Command::new(program).arg(verb).arg(normalized(folder)).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(output.stdout),
            Ok(output) => {
                let cause = String::from_utf8_lossy(&output.stderr);
                return Err(format!("{program} could not render {}: {}", folder.display(), cause.trim()));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(format!("cannot run {program}: {error}")),
        }
    }
    Err("-k needs `kustomize` or `kubectl`, and neither is on PATH".to_owned())
}
