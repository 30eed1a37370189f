//! `--fix` and `--diff`.

use std::io::{self, Write};

use kube_validate::{Fixed, FixedFile, Safety};

use crate::arguments::Request;
use crate::check::{conclude, with_workspace, write_reports};
use crate::flags::FixFlags;
use crate::output::{self, Screen};
use crate::{Failure, Verdict};

pub(crate) fn run(flags: FixFlags, request: Request) -> Result<Verdict, Failure> {
    output::protect_inputs(&request)?;
    let most = if flags.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    with_workspace(&request, |mut workspace| {
        let Fixed { mut report, files, fixes, .. } = workspace.fix(request.inputs(), most);
        let changed = || files.iter().filter(|file| file.is_changed());
        let tell = |verb| {
            let plural = |number| if number == 1 { "" } else { "s" };
            let (files, findings) = (changed().count(), plural(fixes));
            _ = writeln!(io::stderr(), "{verb} {fixes} finding{findings} in {files} file{}", plural(files));
        };
        if flags.diff {
            let diff: String = changed().map(FixedFile::unified_diff).collect();
            let unwritten = output::to_stdout(|out| out.write_all(diff.as_bytes())).err();
            tell("would fix");
            _ = writeln!(io::stderr(), "would remain: {}", report.summary());
            let verdict = conclude(&report, unwritten.into_iter().collect());
            return Ok(verdict.max(if diff.is_empty() { Verdict::Passed } else { Verdict::Findings }));
        }
        let has_stream = files.iter().any(FixedFile::is_stream);
        let mut unwritten: Vec<_> = files.iter().filter_map(|file| write(file).err()).collect();
        if unwritten.is_empty() && fixes > 0 && !request.options.quiet {
            tell("fixed");
        } else if !unwritten.is_empty() && !has_stream {
            // The report must be of the files as they are.
            report = workspace.check(request.inputs());
        }
        let screen = if has_stream { Screen::Errors } else { Screen::Output };
        unwritten.extend(write_reports(&report, &request.options, screen));
        Ok(conclude(&report, unwritten))
    })
}

fn write(file: &FixedFile) -> Result<(), String> {
    match file.is_stream() {
        true => output::to_stdout(|out| out.write_all(file.bytes())),
        false => file.write().map_err(|error| format!("cannot fix {}: {error}", file.path().display())),
    }
}
