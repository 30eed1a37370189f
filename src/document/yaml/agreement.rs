//! The promise that makes two parsers safe: whatever the scanner reads, libyaml reads the same way.

use super::{general, scanner};
use crate::document::{Position, Tree};

/// Tells whether the scanner takes `source`, and panics if libyaml then disagrees with it.
pub(crate) fn check(source: &str) -> bool {
    let source = format!("{}\n", source.strip_suffix('\n').unwrap_or(source));
    let Some(composer) = scanner::scan(&source, Position::START) else { return false };
    let reference = general::parse(&source, Position::START);
    // Only libyaml has a limit on `\'`.
    if !reference.as_ref().is_err_and(|fault| fault.is_limit) {
        let [ours, reference] = [composer.finish(), reference].map(|tree| tree.map(describe).map_err(|it| it.offset));
        assert_eq!(ours, reference, "the scanner (left) and libyaml differ on {source:?}");
    }
    true
}

fn describe(tree: Tree) -> Vec<String> {
    let nodes = tree.root().descendants().map(|node| {
        let shape = (node.kind(), node.style(), node.len(), node.slot().parent, node.slot().shadowed);
        format!("{:?} {:?} {:?} {shape:?}", node.text(), node.tag(), node.span())
    });
    nodes.chain(tree.oddities().map(|oddity| format!("{oddity:?}"))).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::check;

    #[rustfmt::skip]
    const SCALARS: &[&str] = &[
        "a", "name", "two words", "yes", "~", "0644", "1e3", "-1", "--flag=x", "a:b", "a#b", "http://x/y", "é ü", "<<",
        "''", "'it''s'", "\"\"", r#""a\n\"\\ \u00e9\x41\'""#, "\"a \n\n  b\\\n  c\"", "'a\n b'", "!Ref x", "!GetAZs ",
        "&a 1", "*a", "[]", "{}", "[a, 'b', [1], {k: v},]", "{a: 1, \"b\":2,\n c: !Sub [x]}", "?x", ":x",
    ];
    #[rustfmt::skip]
    const NOISE: &[&str] = &[
        " ", "  ", "\n", "\n\n", "\r\n", "\r", "\t", ":", ": ", "-", "- ", "?", "? ", "#", " # c", ",", "[", "]", "{", "}",
        "'", "\"", "\\", "|", ">", "+", "2", "&a ", "*a", "!t ", "!!str ", "%", "@", "...", "\n...\n", "\u{85}", "\u{a0}",
        "\u{2028}", "\u{feff}", "<<: ", "x",
    ];

    fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
        choices[rng.usize(..choices.len())]
    }

    fn write_collection(rng: &mut Rng, indent: usize, out: &mut String) {
        let is_list = rng.u8(..3) == 0;
        for _ in 0..rng.usize(1..4) {
            if out.is_empty() || out.ends_with('\n') {
                out.push_str(&" ".repeat(indent));
            }
            out.push_str(if is_list { "-" } else { pick(rng, &["a:", "b:", "on:", "'q':", "\"k\" :", "x y:", "1:"]) });
            write_value(rng, indent, is_list, out);
            out.push_str(pick(rng, &["", "", "", "", "\n", "# note\n", "    # note\n", "   \n"]));
        }
    }

    fn write_value(rng: &mut Rng, indent: usize, is_item: bool, out: &mut String) {
        let margin = " ".repeat(indent + 2);
        match rng.u8(..10) {
            0 if is_item && indent < 8 => {
                out.push(' ');
                write_collection(rng, indent + 2, out);
            }
            0..3 if indent < 8 => {
                out.push_str(pick(rng, &["\n", "\n", " # note\n", " &a\n", " !If\n"]));
                let step = rng.usize(..4).max(usize::from(rng.bool()));
                write_collection(rng, indent + step, out);
            }
            3 => {
                out.push_str(pick(rng, &[" |\n", " >\n", " |-\n", " >+\n", " |2\n", " >-1 # note\n", " !Sub |\n"]));
                for _ in 0..rng.usize(..5) {
                    *out += &format!("{margin}{}\n", pick(rng, &["text", "a: b", "", " deeper", "# text", "\tx", " "]));
                }
            }
            4 => *out += &format!(" first\n{}{margin}{}\n", pick(rng, &["", "\n"]), pick(rng, &["more", "- x", "'y"])),
            _ => *out += &format!(" {}{}\n", pick(rng, SCALARS), pick(rng, &["", "", " ", " # note"])),
        }
    }

    fn document(rng: &mut Rng) -> String {
        let mut text = String::new();
        write_collection(rng, 0, &mut text);
        for _ in 0..rng.usize(..3) {
            let at = rng.usize(..text.len());
            let end = at + rng.usize(..2);
            if text.get(at..end).is_some() {
                text.replace_range(at..end, pick(rng, NOISE));
            }
        }
        if rng.u8(..5) == 0 { text.replace('\n', "\r\n") } else { text }
    }

    #[test]
    fn the_scanner_agrees_with_libyaml() {
        let mut rng = Rng::with_seed(1);
        let taken = (0..10_000).filter(|_| check(&document(&mut rng))).count();
        assert!(taken > 3000, "the scanner took only {taken}");
    }

    #[test]
    fn the_scanner_takes_everyday_yaml() {
        for scalar in SCALARS {
            assert!(check(&format!("first: &a x\nlist:\n- key: {scalar}\n")), "{scalar}");
        }
    }

    #[test]
    fn indented_dots_and_wide_spaces_are_text() {
        assert!(super::check("\u{3000}%\n"));
        assert!(super::check("   ...\n % a\n"));
    }
}
