//! The findings that one pull would mend. A repository has hundreds, which would bury the others in a text report.

use std::collections::BTreeMap;

use annotate_snippets::{Group, Level};

use super::ci_log::at_line_start;
use super::{Detail, Row};
use crate::wording::{count, printable};

/// So many lines stand for a block, unless the report is verbose.
const MOST_LINES: usize = 5;

/// Takes out the rows that have the same rule and advice as another, and makes a block of each such set.
pub(super) fn take<'a>(rows: &mut Vec<Row<'a>>, detail: Detail) -> Vec<Group<'a>> {
    let key = |Row { finding, .. }: &Row<'a>| {
        let is_unpulled = finding.rule().starts_with("unchecked-") && finding.help()?.contains("`validate pull`");
        let is_wanted = finding.lacks_schema() || (is_unpulled && finding.acknowledgement.is_none());
        is_wanted.then(|| (finding.fails(), finding.rule(), finding.help()))
    };
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for (key, row) in rows.iter().filter_map(|row| Some((key(row)?, *row))) {
        blocks.entry(key).or_default().push(row);
    }
    blocks.retain(|_, rows| rows.len() > 1);
    rows.retain(|row| key(row).is_none_or(|key| !blocks.contains_key(&key)));
    blocks.into_values().map(|rows| block(rows, detail)).collect()
}

fn block(mut rows: Vec<Row<'_>>, detail: Detail) -> Group<'_> {
    rows.sort_by_key(|row| std::cmp::Reverse(row.objects));
    let (finding, objects) = (rows[0].finding, rows.iter().map(|row| row.objects).sum());
    let title = match finding.lacks_schema() {
        true => format!("there is no schema for {} ({})", count(rows.len(), "kind"), count(objects, "object")),
        false => format!("{} places name what is not in the repository, so that is not checked", rows.len()),
    };
    let shown = if detail == Detail::Verbose { rows.len() } else { MOST_LINES };
    let more = (rows.len() > shown).then(|| format!("and {} more, which `--verbose` lists", rows.len() - shown));
    let lines: Vec<_> = rows.iter().take(shown).map(line).chain(more).map(|it| printable(&it).into_owned()).collect();
    let level = if finding.fails() { Level::ERROR } else { Level::WARNING };
    Group::with_title(level.primary_title(title).id(finding.rule()))
        .element(Level::NOTE.message(lines.join("\n")))
        .elements(finding.help().map(|help| Level::HELP.message(printable(help))))
}

fn line(Row { entry, finding, objects, .. }: &Row<'_>) -> String {
    let place = format!("{}:{}", at_line_start(&entry.file.to_string()), finding.position().line);
    let kind: Vec<_> = entry.api_version().into_iter().chain(entry.kind()).collect();
    match finding.lacks_schema() {
        true => format!("{objects} × {}, as at {place}", kind.join(" ")),
        false => format!("{place}: {}", finding.message),
    }
}
