//! Telling which language a rule file is in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::policy::Policies;
use super::read::Read;
use super::{RuleError, RuleSet};
use crate::document::{self, FileName, Position, Tree};
use crate::finding::Region;
use crate::wording::quote;

/// Whether a file in a folder of rules is known to be none: documentation, a test, or another tool's settings.
pub(crate) fn is_beside_rules(path: &Path) -> bool {
    const SETTINGS: [&str; 3] = ["kustomization", "artifacthub-pkg", "artifacthub-repo"];
    const DOCUMENTS: [&str; 6] = ["readme", "license", "notice", "owners", "codeowners", "makefile"];
    let text = |part: Option<&OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = (text(path.file_stem()), text(path.extension()));
    match &*extension {
        "rego" => stem.ends_with("_test"),
        "guard" => false,
        // `*_tests` are those of `cfn-guard test`.
        "yml" | "yaml" | "json" => stem.ends_with("_tests") || SETTINGS.contains(&&*stem),
        "md" | "rst" | "txt" | "adoc" | "png" | "svg" | "jpg" => true,
        _ => SETTINGS.contains(&&*stem) || DOCUMENTS.contains(&&*stem),
    }
}

impl RuleSet {
    /// Like `with_files`, but a policy that cannot be run is left out, and is among the `faults`.
    pub(crate) fn load(mut self, files: &[(PathBuf, Vec<u8>)]) -> Read<Self> {
        let known_objects = self.objects.len();
        let (rego, others): (Vec<_>, Vec<_>) =
            files.iter().partition(|(path, _)| path.extension() == Some("rego".as_ref()));
        // What is data for Rego depends on what the Rego reads.
        #[cfg(feature = "rego")]
        for (path, bytes) in rego {
            self.conftest.modules.push(super::rego::Module::file(&FileName::new(path), bytes)?);
        }
        #[cfg(not(feature = "rego"))]
        if let Some((path, _)) = rego.first() {
            return Err(RuleError::in_region(start_of(&FileName::new(path)), "this build leaves out Rego"));
        }
        for (path, bytes) in others {
            let file = if path.as_os_str().is_empty() { FileName::default() } else { FileName::new(path) };
            if path.extension() == Some("guard".as_ref()) {
                #[cfg(feature = "guard")]
                {
                    self.guard.add(&file, bytes)?;
                    continue;
                }
                #[cfg(not(feature = "guard"))]
                return Err(RuleError::in_region(start_of(&file), "this build leaves out Guard"));
            }
            self.add_documents(&file, bytes).map_err(|error| match path.extension().and_then(OsStr::to_str) {
                None | Some("yaml" | "yml" | "json") => error,
                Some(_) => {
                    error.with_help("rule files are YAML, JSON, `.rego` or `.guard`; move any other out of the folder")
                }
            })?;
        }
        if self.objects.len() > known_objects {
            self.policies = Policies::read(&self.objects)?;
        }
        #[cfg(feature = "rego")]
        self.conftest.compile()?;
        Ok(self)
    }

    fn add_documents(&mut self, file: &FileName, bytes: &[u8]) -> Read<()> {
        let documents = document::parse_file(file, bytes);
        if documents.is_empty() {
            return Err(RuleError::in_region(start_of(file), "the rule file is empty"));
        }
        documents
            .into_iter()
            .try_for_each(|tree| self.add(Arc::new(tree.map_err(|error| RuleError::syntax(file, &error))?)))
    }

    fn add(&mut self, tree: Arc<Tree>) -> Read<()> {
        if let Some((_, repeat)) = tree.duplicate_keys().next() {
            return Err(RuleError::at(repeat, format!("the key {} is repeated", quote(repeat.text()))));
        }
        let root = tree.root();
        if root.get("apiVersion").or(root.get("kind")).is_some() {
            self.objects.push(tree);
            return Ok(());
        }
        #[cfg(feature = "rego")]
        {
            let has_own_rules =
                root.get("rules").is_some_and(|rules| rules.items().any(|rule| rule.get("validate").is_some()));
            if !has_own_rules && self.conftest.add_data(&tree) {
                return Ok(());
            }
        }
        self.own.add(root)
    }
}

fn start_of(file: &FileName) -> Region {
    Region::point_in(file, Position::START)
}
