//! The manual tells the truth about the code.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::harness::Project;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = ignore::Walk::new(root().join(folder)).map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(root().join(name)).unwrap().replace('\r', "")
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn a_module_imports_only_from_rows_above_its_own() {
    let architecture = page("docs/architecture.md");
    let table = architecture.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows: Vec<_> = table.lines().filter_map(|row| row.strip_prefix("| ")?.split('|').next()).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&format!("`{module}`")));
    let import = Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap();
    let first_word = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();

    let mut faults = Vec::new();
    for (path, source) in files_in("src", "rs") {
        let relative = path.strip_prefix(root().join("src")).unwrap().with_extension("");
        let module = relative.iter().next().unwrap().to_str().unwrap();
        if module == "lib" || relative.iter().any(|part| part == "tests") {
            continue;
        }
        let own = row_of(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: String = code.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
        for imports in import.captures_iter(&code) {
            let named = first_word.captures_iter(&imports[1]).map(|word| word[1].to_owned());
            let later = named.filter(|other| other != module && row_of(other).is_some_and(|row| row >= own));
            faults.extend(later.map(|other| format!("{} imports {other}", relative.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let link = Regex::new(r"\]\(([\w./-]+)(?:#[\w-]+)?\)").unwrap();
    let readme = page("README.md");
    for (path, text) in files_in("docs", "md").into_iter().chain([(root().join("README.md"), readme.clone())]) {
        for target in link.captures_iter(&text) {
            assert!(path.with_file_name(&target[1]).exists(), "{}: {}", path.display(), &target[1]);
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("(docs/{name})")), "{name}");
    }
}

#[test]
fn every_flag_is_in_the_manual() {
    let manual: String = files_in("docs", "md").into_iter().map(|(_, text)| text).collect();
    let help = Project::with(&[]).run("--help").stdout;
    let flags = Regex::new(r"(?m)^ +(-\w, )?(--[a-z-]+)").unwrap();
    let is_named = |flag: &regex::Captures<'_>| Regex::new(&format!("{}[^a-z-]", &flag[2])).unwrap().is_match(&manual);
    let missing: Vec<_> =
        flags.captures_iter(&help).filter(|flag| !is_named(flag)).map(|flag| flag[2].to_owned()).collect();
    assert!(flags.find_iter(&help).count() > 30 && missing.is_empty(), "{missing:?}");
}

#[test]
fn the_examples_of_configuration_and_acknowledgements_work() {
    let [options] = &blocks(&page("docs/command.md"), "yaml")[..] else { panic!() };
    let [commented, annotated, listed] = &blocks(&page("docs/findings.md"), "yaml")[..] else { panic!() };
    let settings = &format!("{options}{listed}");
    let legacy = crate::samples::misspelt();
    let project = Project::with(&[
        (".validate.yaml", settings),
        ("a.yaml", commented),
        ("b.yaml", annotated),
        ("legacy/c.yaml", &legacy),
    ]);
    project.run(".").expect(0, "0 errors, 0 warnings, 3 acknowledged");
}

#[test]
fn the_readme_shows_real_output() {
    let shop = root().join("testdata/shop");
    let project = Project::with(&[]);
    files_in("testdata/shop", "yaml")
        .iter()
        .for_each(|(path, text)| project.write(path.strip_prefix(&shop).unwrap().to_str().unwrap(), text));
    let ran = project.run(".");
    let picture = page("docs/output.svg").replace("&gt;", ">").replace("&lt;", "<").replace("&amp;", "&");
    let shown = Regex::new("<[a-z/][^>]*>").unwrap().replace_all(&picture, "").into_owned();
    assert_eq!(ran.code, 1);
    assert!(shown.contains(&ran.stdout), "{}", ran.stdout);
}
