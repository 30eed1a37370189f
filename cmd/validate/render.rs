//! `validate render` and `validate targets`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use kube_validate::{Detail, Format, Rendered, Style, TargetSummary, for_log};

use crate::arguments::Request;
use crate::check::{conclude, with_workspace};
use crate::{Failure, Verdict, output};

pub(crate) fn objects(shows_secrets: bool, request: Request) -> Result<Verdict, Failure> {
    print(request, |rendered, out| rendered.write(shows_secrets, out))
}

pub(crate) fn targets(request: Request) -> Result<Verdict, Failure> {
    print(request, |rendered, out| match rendered.targets() {
        [] => writeln!(out, "no targets: every file is checked as it lies"),
        targets => write_tree(targets, out),
    })
}

/// Standard output gets what `write` makes of the rendering, and standard error what failed or is missing from it.
fn print(
    mut request: Request,
    write: impl Fn(&Rendered, &mut dyn Write) -> io::Result<()> + Sync,
) -> Result<Verdict, Failure> {
    request.options.output = Format::Text;
    with_workspace(&request, |workspace| {
        let rendered = ManuallyDrop::new(ManuallyDrop::new(workspace).render(request.inputs()));
        let (unwritten, report) = (output::to_stdout(|out| write(&rendered, out)).err(), rendered.report());
        _ = report.write(Format::Text, Style::default().with_detail(Detail::Quiet), &mut io::stderr());
        for left_out in report.unchecked() {
            let line = format!(
                "{}:{}: {} ({})",
                left_out.file().display(),
                left_out.line(),
                left_out.what(),
                left_out.reason()
            );
            _ = writeln!(io::stderr(), "left out: {}", for_log(&line));
        }
        Ok(conclude(report, unwritten.into_iter().collect()))
    })
}

fn write_tree(targets: &[TargetSummary], out: &mut dyn Write) -> io::Result<()> {
    let mut children = vec![Vec::new(); targets.len() + 1];
    // The last list has the roots.
    targets
        .iter()
        .enumerate()
        .for_each(|(index, target)| children[target.parent().unwrap_or(targets.len())].push(index));
    let mut pending: Vec<_> = children[targets.len()].iter().rev().map(|&root| (root, String::new(), "", "")).collect();
    while let Some((index, above, branch, below)) = pending.pop() {
        writeln!(out, "{above}{branch}{}", for_log(&describe(&targets[index])))?;
        for (from_last, &child) in children[index].iter().rev().enumerate() {
            let (branch, further) = if from_last == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            pending.push((child, format!("{above}{below}"), branch, further));
        }
    }
    Ok(())
}

fn describe(target: &TargetSummary) -> String {
    let state = match (target.objects(), target.unchecked()) {
        _ if target.has_failed() => "does not render".to_owned(),
        (0, 1..) => "not checked".to_owned(),
        (1, 0) => "1 object".to_owned(),
        (objects, 0) => format!("{objects} objects"),
        (objects, _) => format!("{objects} objects, not all checked"),
    };
    format!("{}  ({}, {state}; {}:{})", target.name(), target.tool(), target.file().display(), target.line())
}
