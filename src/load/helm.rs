//! Helm: the files of a chart, and the comments in what it renders.

use std::ffi::OsString;
use std::path::Path;

use foldhash::HashMap;

use super::files::normalized;

/// The template named by the `# Source:` comment that Helm puts at the top of each document.
pub(crate) fn template_of(document: &str) -> Option<&str> {
    if !document.starts_with(['#', '\n', '\r']) {
        return None;
    }
    let mut header = document.lines().take_while(|line| line.is_empty() || line.starts_with(['#', '-']));
    header.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim)
}

/// Recognises a chart's own files, asking the disk once for each folder.
#[derive(Default)]
pub(super) struct Charts {
    folders: HashMap<OsString, Folder>,
}

#[derive(Clone, Copy)]
enum Folder {
    ChartRoot,
    /// Within a chart's templates, or the values and tests that exercise them.
    Unrendered,
    Other,
}

impl Charts {
    /// Whether `file` is a chart's description, values or template. Its `crds/` hold plain manifests.
    pub fn own(&mut self, file: &Path) -> bool {
        let folder = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let is_description = |name: &str| name == "Chart.yaml" || name.contains("values");
        match self.folders.get(folder.as_os_str()).copied().unwrap_or_else(|| self.remember(folder)) {
            Folder::ChartRoot => is_description(&file.file_name().unwrap_or_default().to_string_lossy()),
            Folder::Unrendered => true,
            Folder::Other => false,
        }
    }

    fn remember(&mut self, folder: &Path) -> Folder {
        let is_chart = |folder: &Path| folder.join("Chart.yaml").is_file();
        let is_unrendered = |folder: &Path| {
            ["templates", "ci", "tests", "unittests", "files"].iter().any(|name| folder.ends_with(name))
                && folder.parent().is_some_and(is_chart)
        };
        let sort = match normalized(folder) {
            folder if folder.ancestors().any(is_unrendered) => Folder::Unrendered,
            folder if is_chart(&folder) => Folder::ChartRoot,
            _ => Folder::Other,
        };
        self.folders.insert(folder.into(), sort);
        sort
    }
}
