//! What holds for every fix, tried on the cases of the conformance suites with seeded slips and ways of saving.

use std::collections::BTreeMap;

use fastrand::Rng;
use kube_validate::{Finding, Report, Safety, Status, Workspace};

use crate::conformance::cases;
use crate::harness::Project;

const COMMENT: &str = " # kept";

/// `line` with a mistake that people make, if one suits it.
fn slip(line: &str, random: &mut Rng) -> String {
    let Some((key, value)) = line.split_once(':') else { return line.to_owned() };
    match random.u8(..7) {
        0 => format!("{}:{value}", key.to_lowercase()),
        1 => format!("{key}:{}", value.to_lowercase()),
        2 => format!("{key}s:{value}"),
        3 if value.trim().parse::<i64>().is_ok() => format!("{key}: '{}'", value.trim()),
        3 => line.replace(['\'', '"'], ""),
        4 => format!("{line}\n{}", line.replacen("- ", "  ", 1)),
        5 => line.strip_prefix("  ").unwrap_or(line).to_owned(),
        _ => format!("  {line}"),
    }
}

fn saved(object: &serde_json::Value, random: &mut Rng) -> String {
    let is_json = random.u8(..5) == 0;
    let text =
        if is_json { serde_json::to_string_pretty(object).unwrap() } else { yaml_serde::to_string(object).unwrap() };
    let (end, slips) =
        (if random.bool() { "\n" } else { "\r\n" }, [(); 2].map(|()| random.usize(..text.lines().count())));
    let line = |(number, line): (usize, &str)| {
        let line = if slips.contains(&number) { slip(line, random) } else { line.to_owned() };
        let is_commented = !is_json && line.contains(": ") && random.u8(..4) == 0;
        format!("{line}{}\n", if is_commented { COMMENT } else { "" }).replace('\n', end)
    };
    text.lines().enumerate().map(line).collect()
}

/// By the name of each file: whether it is valid, and its findings.
fn by_file(report: &Report) -> BTreeMap<String, (bool, Vec<&Finding>)> {
    let mut files = BTreeMap::<_, (bool, Vec<_>)>::new();
    for entry in report.entries() {
        let file = files.entry(entry.file().file_name().unwrap().to_string_lossy().into_owned()).or_default();
        file.0 = entry.status() == Status::Valid;
        file.1.extend(entry.findings());
    }
    files
}

#[test]
fn a_fix_removes_its_finding_and_harms_nothing() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, project) = (Rng::with_seed(seed), Project::with(&[]));
    let mut objects: Vec<_> = ["builtin-shape", "builtin-rules", "builtin-crds"].into_iter().flat_map(cases).collect();
    objects.retain(|case| case["object"].is_object() && case["object"].to_string().len() < 20_000);
    random.shuffle(&mut objects);
    for (number, case) in objects.iter().take(1500).enumerate() {
        project.write(&format!("{number}/{number}.yaml"), saved(&case["object"], &mut random));
    }
    let mut workspace = Workspace::builder().build().unwrap();
    let (before, fixed) = (workspace.check([project.path()]), workspace.fix([project.path()], Safety::Unsafe));
    assert!(fixed.fixes > 500, "{}", fixed.fixes);
    for file in &fixed.files {
        let (old, new) = (std::fs::read_to_string(file.path()).unwrap(), str::from_utf8(file.bytes()).unwrap());
        let is_crlf = |text: &str| text.matches("\r\n").count() == text.matches('\n').count();
        assert_eq!(is_crlf(&old), is_crlf(new), "{old}\n{new}");
        assert_eq!(old.matches(COMMENT.trim()).count(), new.matches(COMMENT.trim()).count(), "{old}\n{new}");
        file.write().unwrap();
    }

    let after = workspace.check([project.path()]);
    assert_eq!(after.summary(), fixed.report.summary());
    let (before, after) = (by_file(&before), by_file(&after));
    for name in fixed.files.iter().map(|file| file.path().file_name().unwrap().to_str().unwrap()) {
        let ((was_valid, old), (is_valid, new)) = (&before[name], &after[name]);
        let is_gone = |old: &&Finding| new.iter().all(|new| (new.path(), new.message()) != (old.path(), old.message()));
        assert!(old.iter().filter(|finding| finding.fix().is_some()).any(is_gone), "{name}");
        assert!(new.iter().all(|finding| finding.rule() != "syntax") && is_valid >= was_valid, "{name}");
    }
    assert_eq!(workspace.fix([project.path()], Safety::Unsafe).fixes, 0);
}
