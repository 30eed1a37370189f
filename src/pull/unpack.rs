//! Unpacking a repository's archive: only within its folder, and only up to a size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::source::normalized;
use crate::wording::quote;

const MOST_MIB: u64 = 500;
const MOST_FILES: u64 = 200_000;
/// These would change what git makes of the pulled folder, once that is committed.
const LEFT_OUT: [&str; 4] = [".git", ".gitattributes", ".gitignore", ".gitmodules"];

/// A link within the archive becomes a copy, and any other is left out. So nothing is ever written through one.
pub(super) fn unpack(mut tar: impl Read, into: &Path) -> Result<(), String> {
    let mut folder = Folder { top: normalized(into), files: Vec::new(), bytes: 0 };
    let unpacked = folder.fill(&mut tar).and_then(|()| io::copy(&mut tar, &mut io::sink()));
    unpacked.map(drop).map_err(|error| error.to_string())
}

struct Folder {
    top: PathBuf,
    files: Vec<PathBuf>,
    bytes: u64,
}

impl Folder {
    fn fill(&mut self, tar: impl Read) -> io::Result<()> {
        fs::create_dir(&self.top)?;
        let mut links = Vec::new();
        for entry in tar::Archive::new(tar).entries()? {
            let entry = entry?;
            let written = entry.path()?.into_owned();
            if !written.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::Error::other(format!("its {} lies outside it", quote(&written.to_string_lossy()))));
            } else if written.iter().any(|name| LEFT_OUT.iter().any(|it| name.eq_ignore_ascii_case(it))) {
                continue;
            }
            let path = self.top.join(written);
            if entry.header().entry_type().is_file() {
                self.write(path, entry.size(), entry)?;
            } else if let Some(target) = entry.link_name()? {
                self.count(0, links.len())?;
                links.push((normalized(&path.join("..").join(target)), path));
            }
        }
        self.files.sort();
        let originals = self.files.clone();
        for (target, link) in links.into_iter().filter(|(target, link)| !link.starts_with(target)) {
            let first = originals.partition_point(|file| *file < target);
            for (file, within) in originals[first..].iter().map_while(|it| Some((it, it.strip_prefix(&target).ok()?))) {
                self.write(normalized(&link.join(within)), file.metadata()?.len(), File::open(file)?)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, path: PathBuf, size: u64, mut content: impl Read) -> io::Result<()> {
        self.count(size, self.files.len())?;
        fs::create_dir_all(path.parent().unwrap_or(&self.top))?;
        io::copy(&mut content, &mut File::create(&path)?)?;
        self.files.push(path);
        Ok(())
    }

    fn count(&mut self, bytes: u64, files: usize) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        match self.bytes > MOST_MIB << 20 || files as u64 >= MOST_FILES {
            true => Err(io::Error::other(format!("it is past the limit of {MOST_MIB} MiB or {MOST_FILES} files"))),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use tar::{EntryType, Header};

    use super::*;

    /// Each entry is a path, and a size or what it links to. Only a size of 0 is true.
    fn unpacked(entries: &[(&str, Result<u64, &str>)]) -> Result<Vec<String>, String> {
        let (mut tar, scratch) = (Vec::new(), tempfile::tempdir().unwrap());
        for (path, content) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_size(content.unwrap_or(0));
            if let Err(target) = content {
                header.set_entry_type(EntryType::Symlink);
                header.set_link_name(target).unwrap();
            }
            header.set_cksum();
            tar.extend(header.as_bytes());
        }
        fs::write(scratch.path().join("beside"), "").unwrap();
        let top = scratch.path().join("top");
        unpack(tar.as_slice(), &top)?;
        Ok(super::super::store::files_below(&top).unwrap())
    }

    #[test]
    fn only_links_within_are_followed() {
        let links =
            [("b", Err("a")), ("c", Err("a/x")), ("d", Err("../beside")), ("a/up", Err("..")), ("e", Err("../.."))];
        let files = [("a/x", Ok(0)), ("a/.gitignore", Ok(0))];
        assert_eq!(unpacked(&[&links[..], &files].concat()).unwrap(), ["a/x", "b/x", "c"]);
    }

    #[test]
    fn nothing_is_written_outside_or_past_the_limit() {
        assert_eq!(unpacked(&[("../x", Ok(0))]).unwrap_err(), "its `../x` lies outside it");
        assert!(unpacked(&[("x", Ok(1 << 30))]).unwrap_err().contains("limit of 500 MiB"));
    }
}
