use std::path::Path;

use super::*;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn ids_are_readable_and_unique() {
    let rules = Rule::all();
    let is_kebab_case = |id: &str| {
        id.split('-').all(|word| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()))
    };
    assert_eq!(rules.iter().map(|rule| rule.id).find(|id| !is_kebab_case(id)), None);
    assert_eq!(
        rules.windows(2).filter(|pair| pair[0].id == pair[1].id).map(|pair| pair[0].id).collect::<Vec<_>>(),
        [""; 0]
    );
    assert!(rules.iter().all(|rule| (1..=crate::validator::RULESET).contains(&rule.ruleset)));
}

/// `UPDATE=1 cargo test` writes the page.
#[test]
#[cfg(feature = "cloudformation")]
fn the_page_of_rules_is_current() {
    let mut page = "# Built-in rules\n\nGenerated from the rules' own docs by `UPDATE=1 cargo test`. `validate explain RULE` adds an \
        example that breaks the rule.\n\n| Rule | Severity | Ruleset | Meaning |\n|---|---|---|---|\n".to_owned();
    for rule in Rule::all() {
        page += &format!(
            "| `{}` | {} | {} | {} |\n",
            rule.id,
            rule.severity,
            rule.ruleset,
            rule.docs().replace('|', "\\|")
        );
    }
    let path = root().join("docs/rules.md");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace('\r', "") == page, "run `UPDATE=1 cargo test`");
}
