//! The example of each rule, as `validate explain` prints it.

use crate::harness::Project;

pub struct Example {
    pub rule: String,
    pub is_error: bool,
    /// Those that its first line asks for.
    pub flags: String,
    pub text: String,
}

impl Example {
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
