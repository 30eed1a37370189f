//! The comments by which a document names its schema: `# yaml-language-server: $schema=LINK`.

use foldhash::HashMap;

use crate::document;

/// Each link, by the line on which the content below it starts.
pub(super) fn schema_links(bytes: &[u8]) -> HashMap<u32, String> {
    let (mut links, mut pending) = (HashMap::default(), None);
    let text = document::decoded(bytes);
    for (number, line) in (1..).zip(text.lines()) {
        match line.strip_prefix("---").unwrap_or(line).trim() {
            "" => {}
            comment if comment.starts_with('#') => pending = link_in(comment).or(pending),
            _ => links.extend(pending.take().map(|link| (number, link.to_owned()))),
        }
    }
    links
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
        let expected = [(4, "a.json".to_owned()), (9, "c.json".to_owned())];
        assert_eq!(schema_links(text.as_bytes()), HashMap::from_iter(expected));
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
