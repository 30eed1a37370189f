//! Files that belong to another tool by their name or their place.

use std::path::Path;

use foldhash::HashSet;

/// Names of files and folders that hold JSON with comments.
const EDITOR_SETTINGS: [&str; 7] =
    [".devcontainer", ".eslintrc", ".vscode", ".zed", "devcontainer", "jsconfig", "tsconfig"];
/// As in `service.j2.yaml`.
const TEMPLATE_MARKS: [&str; 5] = ["j2", "jinja", "jinja2", "tmpl", "gotmpl"];
/// Ansible applies what is in a role's `files` as it is, so that is checked.
const ROLE_FOLDERS: [&str; 7] = ["defaults", "handlers", "meta", "molecule", "tasks", "templates", "vars"];

/// The folders of Ansible's roles, of Chainsaw's and KUTTL's tests, and of Jsonnet's libraries.
#[derive(Default)]
pub(crate) struct OtherTools<'a> {
    roles: HashSet<&'a Path>,
    /// All below them is the tool's: a test's manifests are parts of objects, or wrong on purpose.
    tests: HashSet<&'a Path>,
    jsonnet_projects: HashSet<&'a Path>,
}

impl<'a> OtherTools<'a> {
    /// It goes by the names of `files`, and reads none.
    pub fn among(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut tools = Self::default();
        for file in files {
            let (stem, Some(folder)) = (stem_of(file), file.parent()) else { continue };
            match stem {
                "main" if folder.ends_with("tasks") => tools.roles.extend(folder.parent()),
                "jsonnetfile" => _ = tools.jsonnet_projects.insert(folder),
                _ if stem == "chainsaw-test" || is_kuttl_assertion(stem) => _ = tools.tests.insert(folder),
                _ => {}
            }
        }
        tools
    }

    /// `file` is spelt as those that this was made from.
    pub fn own(&self, file: &Path) -> bool {
        let is_in_known_folder = |entry: &Path| {
            let (Some(folder), Some(name)) = (entry.parent(), entry.file_name()) else { return false };
            self.tests.contains(folder)
                || (self.roles.contains(folder) && ROLE_FOLDERS.iter().any(|known| name == *known))
                || (self.jsonnet_projects.contains(folder) && name == "vendor")
        };
        let knows_folders = !(self.tests.is_empty() && self.roles.is_empty() && self.jsonnet_projects.is_empty());
        let is_template = stem_of(file).rsplit_once('.').is_some_and(|(_, mark)| TEMPLATE_MARKS.contains(&mark));
        is_template || is_editor_settings(file) || (knows_folders && file.ancestors().any(is_in_known_folder))
    }
}

fn stem_of(file: &Path) -> &str {
    file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// `00-assert` or `01-errors`, perhaps with more behind a dash.
fn is_kuttl_assertion(stem: &str) -> bool {
    let rest = stem.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < stem.len() && (rest == "-errors" || rest == "-assert" || rest.starts_with("-assert-"))
}

fn is_editor_settings(file: &Path) -> bool {
    let is_known = |name: &str| {
        EDITOR_SETTINGS
            .iter()
            .filter_map(|known| name.strip_prefix(known))
            .any(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    file.extension().is_some_and(|extension| extension == "json")
        && file.iter().filter_map(|name| name.to_str()).any(is_known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_owns_its_folders_and_no_more() {
        let theirs = [
            "roles/web/tasks/main.yml",
            "roles/web/templates/deep/service.yml",
            "e2e/a/chainsaw-test.yaml",
            "e2e/a/ready.yaml",
            "e2e/b/00-install.yaml",
            "e2e/b/00-assert.yaml",
            "tanka/vendor/crd.yaml",
            "service.j2.yaml",
            ".vscode/settings.json",
        ];
        let ours = [
            "tanka/jsonnetfile.json",
            "roles/web/files/service.yml",
            "templates/a.yaml",
            "e2e/a.yaml",
            "a/00-assertions.yaml",
            "vendor/a.yaml",
        ];
        let tools = OtherTools::among(theirs.iter().chain(&ours).map(Path::new));
        theirs.iter().for_each(|file| assert!(tools.own(Path::new(file)), "{file}"));
        ours.iter().for_each(|file| assert!(!tools.own(Path::new(file)), "{file}"));
    }
}
