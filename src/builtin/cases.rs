//! The format of the files of test cases: headings after `= `, cases below them, and indented lines below each case.

pub(super) struct Case<'a> {
    pub heading: &'a str,
    pub line: &'a str,
    pub expected: Vec<&'a str>,
}

pub(super) fn read(file: &str) -> Vec<Case<'_>> {
    let (mut cases, mut heading) = (Vec::<Case<'_>>::new(), "");
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("= ") {
            Some(next) => heading = next,
            None if line.starts_with(' ') => cases.last_mut().unwrap().expected.push(line.trim()),
            None => cases.push(Case { heading, line, expected: Vec::new() }),
        }
    }
    assert!(!cases.is_empty());
    cases
}
