//! The user's own kustomize, for a folder that needs a network or a plugin.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::deploy::pulled::without_secrets_in_urls;
use crate::source::normalized;

/// The output of `kustomize build`, or else of `kubectl kustomize`. `None` if neither is installed.
pub(crate) fn render(folder: &Path) -> Option<Result<Vec<u8>, String>> {
    for (program, verb) in [("kustomize", "build"), ("kubectl", "kustomize")] {
        // An absolute path cannot be taken for a flag or a URL.
        match Command::new(program).arg(verb).arg(normalized(folder)).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Some(Ok(output.stdout)),
            Ok(output) => {
                let cause = without_secrets_in_urls(&String::from_utf8_lossy(&output.stderr));
                return Some(Err(format!("{program} could not render {}: {}", folder.display(), cause.trim())));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Some(Err(format!("cannot run {program}: {error}"))),
        }
    }
    None
}
