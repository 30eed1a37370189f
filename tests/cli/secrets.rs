//! No format shows a secret, however its file is damaged.

use crate::harness::Project;

const FORMATS: [&str; 8] = ["text", "short", "json", "sarif", "junit", "tap", "github", "gitlab"];
/// `@` stands for the secret.
const SECRETS: [&str; 4] = [
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  user: me\n  url: @\n  file: |\n    a: @\n",
    "apiVersion: v1\ndata:\n  a: YQ==\n  url: @\nkind: Secret\nmetadata:\n  labels:\n    app: web\n  name: login\ntype: Opaque\n",
    "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {user: me, url: \"@\", b: @}\n",
    "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Secret\",\n  \"metadata\": {\"name\": \"login\"},\n  \"data\": {\n    \"url\": \"@\"\n  }\n}\n",
];
/// Here only a name gives the secret away, so damage to that name's line is spared.
const NAMED: [&str; 3] = [
    "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    env:\n    - name: DB_PASSWORD\n      value: @\n",
    "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nsecretGenerator:\n- name: a\n  literals:\n  - url=@\n",
    "Resources:\n  Q: {Type: AWS::SQS::Queue}\nParameters:\n  P:\n    Type: String\n    MinLength: 30\n    NoEcho: true\n    Default: @\n",
];
const VALUES: [&str; 2] = ["hunter2ZQX", "987654321"];

/// One slip of the kind that people make, in any line from `first` on.
fn damaged(text: &str, first: usize, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let at = random.usize(first..lines.len());
    let line = lines[at].clone();
    let mark = random
        .choice(["{", "}", "[", ",", ": ", ":", "\"", "'", "&", "*", "!", " #", "`", "|", "? ", "- ", "\t"])
        .unwrap();
    match random.u8(..10) {
        0 => lines[at] = format!("{}{line}", " ".repeat(random.usize(1..5))),
        1 => lines[at] = line.replacen("  ", "", random.usize(1..3)),
        2 => lines[at] = line.replacen(": ", random.choice([":", " ", "=", ": - "]).unwrap(), 1),
        3 => lines[at] = line.replace('@', &format!("{mark}@")),
        4 => lines[at] = line.replace('@', &format!("@{mark}")),
        5 => lines[at] = line.replace('@', random.choice(["{@}", "[@]", "a,@", "a: @", "a #@", "{a,@}"]).unwrap()),
        6 => lines.insert(at, line),
        7 if first == 0 => lines.insert(at, "---".to_owned()),
        8 if first == 0 => drop(lines.remove(at)),
        _ => lines[at..].iter_mut().for_each(|line| line.insert_str(0, "  ")),
    }
    lines.join("\n") + "\n"
}

#[test]
fn no_slip_of_syntax_shows_a_secret() {
    let (project, mut random) = (Project::with(&[]), fastrand::Rng::with_seed(13));
    let mut cases = Vec::new();
    for number in 0..3000 {
        let (text, first) = match random.choice(SECRETS.iter().chain(&NAMED).collect::<Vec<_>>()).unwrap() {
            text if NAMED.contains(text) => (text, text.lines().count() - 1),
            text => (text, 0),
        };
        let case = damaged(text, first, &mut random).replace('@', random.choice(VALUES).unwrap());
        project.write(&format!("case-{number}.yaml"), &case);
        cases.push(case);
    }
    let files: String = (0..cases.len()).map(|number| format!("case-{number}.yaml ")).collect();
    let reports: String = FORMATS.map(|format| format!("--report {format}=out/{format} ")).concat();
    let ran = project.run(&format!("{files} {reports} -v"));
    assert!(ran.stdout.matches("error[").count() > 1000, "{}", ran.stderr);
    let written = FORMATS.map(|format| std::fs::read_to_string(project.path().join("out").join(format)).unwrap());
    for report in [&ran.stdout, &ran.stderr].into_iter().chain(&written) {
        let shows_one = |part: &&str| VALUES.iter().any(|value| part.to_lowercase().contains(&value[..7]));
        let leaks: Vec<_> = report.split("\n\n").filter(shows_one).take(12).collect();
        assert!(leaks.is_empty(), "{:.6000}", leaks.join("\n\n"));
    }
}

#[test]
#[cfg(unix)]
fn what_kustomize_says_shows_no_password() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with(&[
        ("app/kustomization.yaml", "resources: [https://example.com/a.yaml]\n"),
        ("bin/kustomize", "#!/bin/sh\necho 'cannot get https://me:hunter2@example.com/a.yaml' >&2\nexit 1\n"),
    ]);
    let programs = project.path().join("bin");
    std::fs::set_permissions(programs.join("kustomize"), PermissionsExt::from_mode(0o755)).unwrap();
    let ran = crate::harness::Ran::of(project.command(&["-k", "app"]).env("PATH", programs), b"");
    let said = ran.stdout + &ran.stderr;
    assert!(said.contains("cannot get https://example.com/a.yaml") && !said.contains("hunter2"), "{said}");
}
