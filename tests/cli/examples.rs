//! The example of each rule, as `validate explain` prints it.

use crate::harness::Project;

#[derive(Clone)]
pub struct Example {
    pub rule: String,
    pub is_error: bool,
    /// Those that its first line asks for.
    pub flags: String,
    pub text: String,
}

impl Example {
    /// Its files, if it has several. A line `//- PATH` starts each.
    pub fn files(&self) -> Vec<(&str, &str)> {
        self.text.split("//- ").skip(1).filter_map(|file| file.split_once('\n')).collect()
    }

    pub fn needs_cluster(&self) -> bool {
        self.flags.contains("--dry-run")
    }
}

pub fn all() -> Vec<Example> {
    let project = Project::with(&[]);
    let example = |row: &str| {
        let [rule, severity] = [0, 1].map(|column| row.split_whitespace().nth(column).unwrap());
        let explanation = project.run(&format!("explain {rule}")).stdout;
        let (_, indented) = explanation.split_once("This breaks the rule:\n\n").unwrap();
        let text: String = indented.split_inclusive('\n').map(|line| &line[4..]).collect();
        let flags = text.lines().next().unwrap().strip_prefix("# validate ").unwrap_or_default().to_owned();
        Example { rule: rule.to_owned(), is_error: severity == "error", flags, text }
    };
    let examples: Vec<_> = project.run("explain").stdout.lines().map(example).collect();
    assert!(examples.len() > 100);
    examples
}

/// Examples with the edit that makes them right.
pub fn neighbours() -> Vec<Example> {
    let examples = all();
    let neighbour = |row: &str| {
        let row = row.replace("\\n", "\n");
        let mut columns = row.split('\t');
        let [rule, old, new] = [(); 3].map(|()| columns.next().unwrap_or_default());
        let example = examples.iter().find(|example| example.rule == rule).unwrap_or_else(|| panic!("no rule {rule}"));
        assert_eq!(example.text.matches(old).count(), 1, "{rule}: {old}");
        Example { text: example.text.replace(old, new), ..example.clone() }
    };
    let rows = include_str!("../../testdata/neighbours.tsv").lines().filter(|row| !row.starts_with('#'));
    rows.filter(|row| cfg!(feature = "cloudformation") || !row.starts_with("cfn-")).map(neighbour).collect()
}
