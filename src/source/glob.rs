//! The globs of the configuration, of which there may be thousands.

use std::path::Path;
use std::str::FromStr;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use globset::{GlobBuilder, GlobSet};

use crate::wording::quote;

const LONGEST: usize = 4096;
const DEEPEST_BRACES: usize = 50;

/// A pattern for paths or names. `*` stays within one folder, and `**` crosses folders.
#[derive(Clone, Debug)]
pub struct Glob {
    pub(super) parsed: globset::Glob,
    /// A set, since a lone matcher panics on a pattern that is too large.
    compiled: OnceLock<GlobSet>,
}

impl FromStr for Glob {
    type Err = String;

    /// A leading `/` or `./` is the folder that it starts at.
    fn from_str(pattern: &str) -> Result<Self, String> {
        let refusal = |cause: &dyn std::fmt::Display| format!("{} is no glob: {cause}", quote(pattern));
        if pattern.len() > LONGEST || pattern.matches('{').count() > DEEPEST_BRACES {
            return Err(refusal(&format!("it passes the limit of {LONGEST} bytes, or of {DEEPEST_BRACES} braces")));
        }
        let trimmed = pattern.trim_start_matches("./").trim_matches('/');
        let parsed =
            GlobBuilder::new(trimmed).literal_separator(true).build().map_err(|error| refusal(error.kind()))?;
        Ok(Self { parsed, compiled: OnceLock::new() })
    }
}

impl Glob {
    pub(crate) fn matches(&self, path: &Path) -> bool {
        self.compiled.get_or_init(|| GlobSet::new([self.parsed.clone()]).unwrap_or_default()).is_match(path)
    }

    /// Whether it matches the file or a folder above it.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        itself_and_above(path).any(|path| self.matches(path))
    }

    /// Pieces of text that whatever matches must hold.
    fn literals(&self) -> impl Iterator<Item = &str> {
        let pattern = self.parsed.glob();
        let (first, last) = (pattern.find(['[', '{', '\\']), pattern.rfind([']', '}', '\\']));
        let outside = [&pattern[..first.unwrap_or(pattern.len())], last.map_or("", |last| &pattern[last + 1..])];
        outside.into_iter().flat_map(|text| text.split(['*', '?', '/'])).filter(|piece| !piece.is_empty())
    }
}

/// A path that lies elsewhere than the globs' folder is seen from the root.
pub(super) fn itself_and_above(path: &Path) -> impl Iterator<Item = &Path> {
    path.strip_prefix("/").unwrap_or(path).ancestors().filter(|path| !path.as_os_str().is_empty())
}

/// Finds, among many items that each need all their globs to match, the few that may.
#[derive(Debug, Default)]
pub(crate) struct GlobIndex {
    /// Each item is filed under the rarest of its literals.
    literals: Option<AhoCorasick>,
    by_literal: Vec<Vec<usize>>,
    unfiled: Vec<usize>,
}

impl GlobIndex {
    pub fn new<'a>(items: impl Iterator<Item = Vec<&'a Glob>>) -> Self {
        let items: Vec<Vec<_>> = items.map(|globs| globs.into_iter().flat_map(Glob::literals).collect()).collect();
        let mut uses = HashMap::<_, usize>::default();
        items.iter().flatten().for_each(|&literal| *uses.entry(literal).or_default() += 1);
        let (mut filed, mut unfiled) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (number, literals) in items.iter().enumerate() {
            let rarest = literals.iter().min_by_key(|literal| (uses[*literal], usize::MAX - literal.len()));
            rarest.map_or(&mut unfiled, |&literal| filed.entry(literal).or_default()).push(number);
        }
        let (literals, by_literal): (Vec<_>, Vec<_>) = filed.into_iter().unzip();
        match (!literals.is_empty()).then(|| AhoCorasick::new(literals).ok()).flatten() {
            Some(literals) => Self { literals: Some(literals), by_literal, unfiled },
            None => Self { unfiled: (0..items.len()).collect(), ..Self::default() },
        }
    }

    /// The numbers, in order, of the items whose globs may match within `text`.
    pub fn candidates(&self, text: &str) -> Vec<usize> {
        let found = self.literals.iter().flat_map(|literals| literals.find_overlapping_iter(text));
        let filed = found.flat_map(|literal| &self.by_literal[literal.pattern()]);
        let mut numbers: Vec<_> = filed.chain(&self.unfiled).copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_that_cannot_be_compiled_is_refused() {
        for pattern in ["?".repeat(200_000), format!("{}a{}", "{a,".repeat(900), "}".repeat(900))] {
            assert!(pattern.parse::<Glob>().unwrap_err().contains("no glob"));
        }
    }

    #[test]
    fn the_index_offers_every_glob_that_matches_and_few_others() {
        let globs = ["apps/web/**", "apps/api-*", "**", "apps/{web,db}/a.yaml", "apps/d[ab]/*"]
            .map(|it| it.parse::<Glob>().unwrap());
        let index = GlobIndex::new(globs.iter().map(|glob| vec![glob]));
        assert_eq!(index.candidates("apps/web/a.yaml"), [0, 2, 3]);
        assert_eq!(index.candidates("apps/db/b.yml"), [2, 4]);
    }
}
