//! The files of a git commit, at the paths that they have in the work tree.

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::blobs::Blobs;
use super::{FileKind, Files, Metadata, git, may_hold_manifests, normalized, within_limit};
use crate::wording::quote;

/// As on Linux.
const MOST_LINKS: usize = 40;
/// In bytes. Other files are read when they are asked for.
const MOST_READ_AHEAD: u64 = 16 << 20;

/// The merge base of a revision and `HEAD`. The work tree is not touched.
pub(crate) struct Revision {
    /// The path of `.git`.
    marker: PathBuf,
    nodes: HashMap<OsString, TreeNode>,
    blobs: Blobs,
}

enum TreeNode {
    Folder(Vec<(OsString, FileKind)>),
    Blob { id: String, size: u64, is_link: bool },
}

impl Revision {
    /// The commit at which `HEAD` and `revision` parted.
    pub fn merge_base(top: &Path, revision: &str) -> Result<String, String> {
        let ask = |arguments: &[&str]| {
            git::output(top, arguments).map(|said| String::from_utf8_lossy(&said).trim().to_owned())
        };
        let is_shallow = ask(&["rev-parse", "--is-shallow-repository"])? == "true";
        let commit = ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
        let base = commit.as_ref().ok().and_then(|commit| ask(&["merge-base", commit, "HEAD"]).ok());
        base.ok_or_else(|| {
            let remote = revision
                .split_once('/')
                .filter(|(remote, _)| ask(&["remote"]).is_ok_and(|all| all.lines().any(|it| it == *remote)));
            let what = remote
                .map(|(remote, branch)| format!(" {remote} {branch}:refs/remotes/{revision}"))
                .unwrap_or_default();
            match (is_shallow, commit.is_ok()) {
                (true, _) => format!(
                    "this shallow clone lacks the commit that {} and HEAD share; run `git fetch --unshallow{what}`",
                    quote(revision)
                ),
                (false, true) => format!("{} and HEAD share no commit", quote(revision)),
                (false, false) if remote.is_some() => {
                    format!("this clone lacks {}; run `git fetch{what}`", quote(revision))
                }
                (false, false) => format!("{} is no file, folder or git revision", quote(revision)),
            }
        })
    }

    pub fn open(top: &Path, commit: &str) -> Result<Self, String> {
        let listing = git::output(top, &["ls-tree", "-r", "-t", "-z", "--long", commit])?;
        let mut nodes = HashMap::from_iter([(top.into(), TreeNode::Folder(Vec::new()))]);
        for (about, name) in
            String::from_utf8_lossy(&listing).split_terminator('\0').filter_map(|row| row.split_once('\t'))
        {
            let [mode, sort, id, size] = about.split_whitespace().collect::<Vec<_>>()[..] else { continue };
            let blob = |is_link| TreeNode::Blob { id: id.to_owned(), size: size.parse().unwrap_or(0), is_link };
            let (kind, node) = match (sort, mode) {
                ("blob", "120000") => (FileKind::Link, blob(true)),
                ("blob", _) => (FileKind::File, blob(false)),
                _ => (FileKind::Folder, TreeNode::Folder(Vec::new())),
            };
            let path = normalized(&top.join(name));
            if let Some(TreeNode::Folder(names)) = path.parent().and_then(|folder| nodes.get_mut(folder.as_os_str())) {
                names.extend(path.file_name().map(|name| (name.to_owned(), kind)));
            }
            nodes.insert(path.into_os_string(), node);
        }
        let mut room = MOST_READ_AHEAD;
        let mut expected = Vec::new();
        for (path, node) in &nodes {
            if let TreeNode::Blob { id, size, .. } = node
                && may_hold_manifests(Path::new(path).file_name().unwrap_or_default())
                && let Some(left) = room.checked_sub(*size)
            {
                room = left;
                expected.push(id.as_str());
            }
        }
        let blobs = Blobs::open(top, &expected).map_err(|error| format!("cannot read from git: {error}"))?;
        Ok(Self { marker: top.join(".git"), nodes, blobs })
    }

    fn content(&self, id: &str, size: u64) -> io::Result<Vec<u8>> {
        within_limit(size).and_then(|()| self.blobs.get(id))
    }

    fn find(&self, path: &Path) -> io::Result<(PathBuf, &TreeNode)> {
        let mut path = normalized(path);
        for _ in 0..MOST_LINKS {
            let nearest = path.ancestors().find_map(|above| Some((above, self.nodes.get(above.as_os_str())?)));
            path = match nearest {
                Some((link, TreeNode::Blob { id, size, is_link: true })) => {
                    let target =
                        link.with_file_name("").join(String::from_utf8_lossy(&self.content(id, *size)?).as_ref());
                    normalized(&target.join(path.strip_prefix(link).unwrap_or(Component::CurDir.as_ref())))
                }
                Some((found, node)) if found.as_os_str() == path.as_os_str() => return Ok((path, node)),
                _ => break,
            };
        }
        Err(ErrorKind::NotFound.into())
    }
}

impl Files for Revision {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        // It marks the top of the repository, as it does on the disk.
        if path.as_os_str() == self.marker {
            return Ok(Metadata { kind: FileKind::Folder, size: 0, version: Some(0) });
        }
        Ok(match self.find(path)?.1 {
            TreeNode::Folder(_) => Metadata { kind: FileKind::Folder, size: 0, version: Some(0) },
            TreeNode::Blob { size, .. } => Metadata { kind: FileKind::File, size: *size, version: Some(0) },
        })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send + '_>> {
        match self.find(path)?.1 {
            TreeNode::Blob { id, size, .. } => Ok(Box::new(Cursor::new(self.content(id, *size)?))),
            TreeNode::Folder(_) => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        match self.find(folder)?.1 {
            TreeNode::Folder(names) => Ok(names.clone()),
            TreeNode::Blob { .. } => Err(ErrorKind::NotADirectory.into()),
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.find(path).map(|(real, _)| real)
    }
}
