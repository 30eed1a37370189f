//! The comments by which a document names its schema: `# yaml-language-server: $schema=LINK`.

use std::ops::Range;

use crate::document::{self, Position};

/// The links of one file in order, each after the first line of the content below it.
pub(super) struct SchemaLinks(Vec<(Range<Position>, String)>);

impl SchemaLinks {
    pub fn of(bytes: &[u8]) -> Self {
        let (mut links, mut pending, mut start) = (Vec::new(), None, Position::START);
        let text = document::decoded(bytes);
        // A lone CR ends a line of YAML, although a position counts it as a column.
        for line in text.split_inclusive(['\r', '\n']) {
            let end = start.after(line.as_bytes());
            match line.strip_prefix("---").unwrap_or(line).trim() {
                "" => {}
                comment if comment.starts_with('#') => pending = link_in(comment).or(pending),
                _ => links.extend(pending.take().map(|link| (start..end, link.to_owned()))),
            }
            start = end;
        }
        Self(links)
    }

    /// The link for the object that starts here.
    pub fn above(&self, object: Position) -> Option<&str> {
        let (line, link) = self.0.get(self.0.partition_point(|(line, _)| line.end <= object))?;
        line.contains(&object).then_some(link)
    }
}

fn link_in(comment: &str) -> Option<&str> {
    let setting = comment.trim_start_matches(['#', ' ']).strip_prefix("yaml-language-server:")?;
    setting.trim_start().strip_prefix("$schema=")?.split_whitespace().next()
}

/// Which kind a schema's file is named after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// As catalogues name it: `GROUP/KIND_VERSION.json`.
    Exact,
    Unclear,
    /// Comments are seldom updated along with an `apiVersion`.
    Another,
}

pub(crate) fn naming(link: &str, (api_version, kind): (&str, &str)) -> Naming {
    let (link, kind) = (link.split(['?', '#']).next().unwrap_or(link).to_lowercase(), kind.to_lowercase());
    let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
    let words = || link.rsplit('/').next().unwrap_or(&link).split(['_', '-', '.']);
    let is_version = |word: &str| word.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    if link.ends_with(&format!("/{group}/{kind}_{version}.json")) {
        Naming::Exact
    } else if words().any(is_version)
        && !(words().any(|it| it == version) && words().collect::<String>().contains(&kind))
    {
        Naming::Another
    } else {
        Naming::Unclear
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_belongs_to_the_content_below_it() {
        let text = "\u{feff}# yaml-language-server: $schema=a.json\r\n---\r\n# more\r\nkind: A\r\n---\r\nkind: B\r\n\
                    --- #yaml-language-server:  $schema=c.json \r\n\r\nkind: C\r\n";
        for line_end in ["\r\n", "\n", "\r"] {
            let text = text.replace("\r\n", line_end);
            let links = SchemaLinks::of(text.as_bytes());
            let start_of = |content| Position::START.after(&text.as_bytes()[3..text.find(content).unwrap()]);
            let found = ["kind: A", "kind: B", "kind: C"].map(|content| links.above(start_of(content)));
            assert_eq!(found, [Some("a.json"), None, Some("c.json")], "{line_end:?}");
        }
    }

    #[test]
    fn a_link_that_names_another_kind_or_version_is_told_apart() {
        let naming = |link| naming(link, ("example.com/v1", "WebShop"));
        assert_eq!(naming("https://a.example/example.com/webshop_v1.json"), Naming::Exact);
        for unclear in ["shop.json", "v2/web-shop-example-v1.schema.json", "other.example/webshop_v1.json"] {
            assert_eq!(naming(unclear), Naming::Unclear, "{unclear}");
        }
        for other in ["example.com/webshop_v1beta1.json", "example.com/widget_v1.json"] {
            assert_eq!(naming(other), Naming::Another, "{other}");
        }
    }
}
