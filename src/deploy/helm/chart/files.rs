//! The files of a chart, from its folder or its archive.

use std::collections::BTreeMap;

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::source::{FileKind, ReadError, Reader};
use crate::wording::quote;

/// Helm's own limit on a chart's size.
const MOST_MIB: u64 = 100;
const MOST_FILES: u64 = 50_000;
/// Whatever `.helmignore` says, for a chart at the top of a repository.
const NEVER_READ: [&str; 2] = [".git", ".validate"];

/// By their paths within the chart, with `/` between the names. No name is empty, `.` or `..`.
pub(in crate::deploy::helm) type ChartFiles = BTreeMap<String, Vec<u8>>;

/// What one chart and all its dependencies have taken so far.
#[derive(Default)]
pub(super) struct Tally {
    bytes: u64,
    files: u64,
}

impl Tally {
    fn add(&mut self, bytes: u64) -> Result<(), String> {
        (self.bytes, self.files) = (self.bytes.saturating_add(bytes), self.files + 1);
        if self.bytes > MOST_MIB << 20 {
            return Err(format!("with its dependencies it is larger than the limit of {MOST_MIB} MiB"));
        } else if self.files > MOST_FILES {
            return Err(format!("with its dependencies it has more than the limit of {MOST_FILES} files"));
        }
        Ok(())
    }
}

pub(super) fn read_folder(reader: &Reader<'_>, root: &Path, tally: &mut Tally) -> Result<ChartFiles, String> {
    let (ignored, mut files, mut pending) = (ignored(reader, root), ChartFiles::new(), vec![String::new()]);
    while let Some(folder) = pending.pop() {
        let unreadable = |name: &str, error: ReadError| format!("cannot read {}: {error}", quote(name));
        let absolute = root.join(&folder).components().collect::<std::path::PathBuf>();
        for (name, _) in reader.list(&absolute).map_err(|error| unreadable(&folder, error))? {
            let (path, Some(name)) = (absolute.join(&name), name.to_str()) else { continue };
            let (is_folder, relative) = (reader.kind(&path) == Some(FileKind::Folder), format!("{folder}{name}"));
            if NEVER_READ.contains(&name) || ignored.matched(&relative, is_folder).is_ignore() {
                continue;
            }
            if is_folder {
                tally.add(0)?;
                pending.push(relative + "/");
            } else {
                let bytes = reader.bytes(&path).map_err(|error| unreadable(&relative, error))?;
                tally.add(bytes.len() as u64)?;
                files.insert(relative, bytes);
            }
        }
    }
    Ok(files)
}

fn ignored(reader: &Reader<'_>, root: &Path) -> Gitignore {
    let mut patterns = GitignoreBuilder::new(".");
    for line in super::text_of(&reader.bytes(&root.join(".helmignore")).unwrap_or_default()).lines() {
        // A line that is no pattern ignores nothing.
        _ = patterns.add_line(None, line.trim());
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

#[cfg(not(feature = "chart-archives"))]
pub(super) fn read_archive(_: &[u8], _: &mut Tally) -> Result<ChartFiles, String> {
    Err("it is an archive, and this build lacks the feature `chart-archives`".to_owned())
}

/// Unpacks in memory. Links are left out, as helm leaves them out.
#[cfg(feature = "chart-archives")]
pub(super) fn read_archive(bytes: &[u8], tally: &mut Tally) -> Result<ChartFiles, String> {
    use std::io::Read;

    let damaged = |error: std::io::Error| format!("its archive is damaged: {error}");
    // Names and headers are unpacked too, before any size is known.
    let unpacked = flate2::read::GzDecoder::new(bytes).take(2 * (MOST_MIB << 20));
    let (mut archive, mut files) = (tar::Archive::new(unpacked), ChartFiles::new());
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        tally.add(entry.size())?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let names: Vec<_> = path.split(['/', '\\']).skip(1).filter(|name| !matches!(*name, "" | ".")).collect();
        if path.starts_with('/') || names.iter().any(|name| *name == ".." || (cfg!(windows) && name.contains(':'))) {
            return Err(format!("its archive has {}, which lies outside the chart", quote(&path)));
        }
        let mut content = Vec::new();
        entry.read_to_end(&mut content).map_err(damaged)?;
        files.insert(names.join("/"), content);
    }
    files.remove("");
    Ok(files)
}
