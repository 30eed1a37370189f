//! `validate pull` and `validate init`.

use std::io::{self, IsTerminal};
use std::path::Path;

use kube_validate::{Initialized, Pull, PullReport, for_log};

use crate::arguments::{Arguments, Request};
use crate::flags::PullFlags;
use crate::{Failure, Verdict, check, complain, output, progress_bar};

const HOOK: &str = "\
To check each commit, add this to `repos` in .pre-commit-config.yaml:
  - repo: local
    hooks:
      - id: kube-validate
        name: validate Kubernetes manifests
        language: python
        additional_dependencies: [kube-validate==VERSION]
        entry: validate --skip-non-manifests --allow-empty
        files: '\\.(ya?ml|json|tpl|env|properties)$|(^|/)Kustomization$'
        require_serial: true
";

/// What tells of a CI service, and the lines for it.
const PIPELINES: [(&str, &str); 2] = [
    (
        ".github/workflows",
        "To check each pull request, add this step to a workflow, after the checkout:
      - run: pipx run kube-validate==VERSION . --output github
",
    ),
    (
        ".gitlab-ci.yml",
        "To check each merge request, add this job to .gitlab-ci.yml:
validate:
  image: python:3
  script:
    - pip install kube-validate==VERSION
    - validate . --report gitlab=quality.json
  artifacts: {when: always, reports: {codequality: quality.json}}
",
    ),
];
const ANY_PIPELINE: &str = "To check in CI, run:\n  uvx kube-validate==VERSION . --report junit=validate.xml\n";

pub(crate) fn pull(flags: PullFlags, arguments: Arguments) -> Result<Verdict, Failure> {
    let request = arguments.at_named_folder()?.request()?;
    let report = run(&flags, &request)?;
    say(&report.to_string())?;
    Ok(conclude(&report))
}

pub(crate) fn init(flags: PullFlags, arguments: Arguments) -> Result<Verdict, Failure> {
    let Initialized { file, is_new, top, .. } = kube_validate::initialize(arguments.folder()?)?;
    let name = for_log(&file.to_string_lossy());
    say(&if is_new { format!("wrote {name}\n") } else { format!("kept {name}, which was there already\n") })?;
    let request = Request { paths: vec![top.clone()], ..arguments.at_named_folder()?.request()? };
    let mut verdict = Verdict::Passed;
    if !request.options.offline {
        let report = run(&flags, &request)?;
        say(&format!("{}\n", report.summary()))?;
        verdict = conclude(&report);
    }
    say("\n")?;
    let verdict = verdict.max(check::run(request)?);
    say(&next_steps(&top))?;
    Ok(verdict)
}

fn run(flags: &PullFlags, request: &Request) -> Result<PullReport, Failure> {
    let pull = Pull::new(request.options.clone()).only(flags.only.iter().copied());
    let pull = pull.update(flags.update).allow_http(flags.allow_http);
    let work = || pull.run(&request.paths[0]);
    Ok(if io::stderr().is_terminal() { progress_bar::shown_during(&pull.progress(), work) } else { work() }?)
}

fn conclude(report: &PullReport) -> Verdict {
    report.failures().iter().for_each(|failure| complain(failure));
    if report.failures().is_empty() { Verdict::Passed } else { Verdict::RunFailed }
}

fn next_steps(top: &Path) -> String {
    let found: Vec<_> = PIPELINES.iter().filter(|(sign, _)| top.join(sign).exists()).map(|(_, lines)| *lines).collect();
    let pipelines = if found.is_empty() { ANY_PIPELINE.to_owned() } else { found.join("\n") };
    let commit = "Commit .validate.yaml and .validate/, so that every machine gets this verdict with no network.";
    format!("\n{commit}\n\n{HOOK}\n{pipelines}").replace("VERSION", env!("CARGO_PKG_VERSION"))
}

fn say(text: &str) -> Result<(), String> {
    output::to_stdout(|out| out.write_all(text.as_bytes()))
}
