//! Checks across objects report when the documents are long gone, so their files are read again for excerpts.

use std::path::Path;

use rayon::prelude::*;

use crate::document;
use crate::load::files::Source;
use crate::validator::{Entry, Excerpts, Reported};

/// A larger file gets no such excerpts, since reading it again would cost as much as checking it.
const LARGEST_FILE: u64 = 1 << 20;

pub(super) fn add(entries: &mut [Entry], sources: &[Source]) {
    let mut files: Vec<_> = entries
        .chunk_by_mut(|a, b| a.file == b.file)
        .filter_map(|entries| {
            let source = &sources[entries.first()?.file as usize];
            let late: Vec<_> =
                entries.iter_mut().flat_map(|entry| &mut entry.findings).filter(|reported| reported.is_late).collect();
            Some((source.path().filter(|_| !late.is_empty())?, late))
        })
        .collect();
    if !files.is_empty() {
        files.par_iter_mut().for_each(|(path, late)| add_from(path, late));
    }
}

fn add_from(path: &Path, late: &mut [&mut Reported]) {
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE);
    let Some(Ok(bytes)) = is_small.then(|| std::fs::read(path)) else { return };
    let trees: Vec<_> = document::parse_all(&bytes).into_iter().flatten().collect();
    let tree_of =
        |reported: &Reported| trees.partition_point(|tree| tree.origin() <= reported.finding.position()).checked_sub(1);
    for group in late.chunk_by_mut(|a, b| tree_of(a) == tree_of(b)) {
        if let Some(tree) = tree_of(group[0]) {
            let mut excerpts = Excerpts::of(&trees[tree]);
            group.iter_mut().for_each(|reported| excerpts.add_to(reported));
        }
    }
}
