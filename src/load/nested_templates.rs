//! Reading the templates that a template names as those of its nested stacks.

use std::path::Path;

use crate::cloudformation::{self, NestedTemplates};
use crate::document::{self, FileName, Node, Tree};
use crate::finding::Finding;
use crate::source::{FileKind, Files, git, normalized};

/// More than CloudFormation takes, even with indentation.
const MOST_BYTES: u64 = 4 << 20;
const MOST_TEMPLATES: usize = 500;

/// Those that the template at `path` names, and a warning for each that cannot be read.
pub(crate) fn read(template: Node<'_>, path: &Path, files: &dyn Files) -> (NestedTemplates, Vec<Finding>) {
    let (mut templates, mut warnings) = (NestedTemplates::default(), Vec::new());
    for (name, written) in cloudformation::nested_templates(template).take(MOST_TEMPLATES) {
        match read_one(&normalized(path), written.text(), files) {
            Some(tree) => drop(templates.insert(name.to_owned(), tree)),
            None => warnings
                .push(cloudformation::not_checked(written, "this path, which leads to no template of the repository,")),
        }
    }
    (templates, warnings)
}

fn read_one(parent: &Path, written: &str, files: &dyn Files) -> Option<Tree> {
    let folder = parent.parent()?;
    let path = files.resolve(&folder.join(written)).ok()?;
    let bounds = [git::top_of(folder, files).unwrap_or(Path::new(".")), folder];
    let is_within = bounds.iter().any(|bound| files.resolve(bound).is_ok_and(|bound| path.starts_with(bound)));
    files.metadata(&path).ok().filter(|file| is_within && file.kind == FileKind::File && file.size <= MOST_BYTES)?;
    let tree = document::parse_file(&FileName::new(&path), &files.read(&path).ok()?).pop()?.ok()?;
    cloudformation::is_template(tree.root()).then_some(tree)
}
