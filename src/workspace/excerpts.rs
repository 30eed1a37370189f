//! Findings that come of rendering or of comparing objects have no document at hand, so their files are read again.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::document::{self, FileName, SourceText};
use crate::source::{FileKind, Files};
use crate::validator::{Entry, Illustrator, Skip, Validator};

/// A larger file gets no such excerpts, since reading it again would cost as much as checking it.
const LARGEST_FILE: u64 = 1 << 20;

/// Cuts the excerpts that are still missing, and keeps secrets out of what renderers say. `streams` cannot be read again.
pub(super) fn add(entries: &mut [Entry], validator: &Validator, files: &dyn Files, streams: &[&FileName]) {
    let mut by_file = HashMap::<_, Vec<_>>::default();
    for (index, entry) in
        entries.iter().enumerate().filter(|(_, it)| validator.wants_excerpts || it.skip == Some(Skip::NoObject))
    {
        for (place, reported) in entry.findings.iter().enumerate() {
            let lacking: BTreeSet<_> = reported.regions_without_excerpt().map(|region| &region.file).collect();
            lacking.into_iter().for_each(|file| by_file.entry(file.clone()).or_default().push((index, place)));
        }
    }
    let mut by_file: Vec<_> = by_file.into_iter().filter(|(file, _)| !streams.contains(&file)).collect();
    // A few files at a time are in memory.
    for batch in by_file.chunks_mut(64) {
        let sources: Vec<_> = batch.par_iter().map(|(file, _)| read(file, files)).collect();
        for ((_, findings), sources) in batch.iter().zip(&sources) {
            let mut illustrator = Illustrator::of_texts(validator, sources);
            findings.iter().for_each(|&(index, place)| illustrator.add_to(&mut entries[index].findings[place]));
        }
    }
}

/// The text of each document.
fn read(file: &FileName, files: &dyn Files) -> Vec<SourceText> {
    let path = file
        .path()
        .filter(|path| files.metadata(path).is_ok_and(|it| it.kind == FileKind::File && it.size <= LARGEST_FILE));
    let bytes = path.and_then(|path| files.read(path).ok()).unwrap_or_default();
    let text_of = |document: Result<document::Tree, document::SyntaxError>| match document {
        Ok(tree) => tree.source_of(tree.root().span()).clone(),
        Err(error) => SourceText::new(error.file, error.source, error.origin),
    };
    document::parse_file(file, &bytes).into_iter().map(text_of).collect()
}
