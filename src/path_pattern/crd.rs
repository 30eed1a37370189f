//! The paths with which a CRD names a field, such as `.spec.limits['example.com/gpu']`.
//!
//! They are patterns without wildcards. The server takes no other spelling, so neither does this.

/// The names along `path`, or `None` if it is no such path.
pub(crate) fn crd_field_path(mut path: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    while !path.is_empty() {
        let (name, rest) = match path.strip_prefix('.') {
            Some(dotted) => plain_name(dotted)?,
            None => quoted_name(path.strip_prefix("['")?)?,
        };
        names.push(name);
        path = rest;
    }
    Some(names)
}

fn plain_name(text: &str) -> Option<(String, &str)> {
    let (name, rest) = text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (name.to_owned(), rest))
}

fn quoted_name(text: &str) -> Option<(String, &str)> {
    let (mut name, mut chars) = (String::new(), text.chars());
    loop {
        name.push(match chars.next()? {
            '\'' => return Some((name, chars.as_str().strip_prefix(']')?)),
            '\\' => unescape(chars.next()?)?,
            other => other,
        });
    }
}

fn unescape(letter: char) -> Option<char> {
    "abfnrtv'\\".chars().zip("\x07\x08\x0c\n\r\t\x0b'\\".chars()).find(|pair| pair.0 == letter).map(|pair| pair.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dots_and_brackets() {
        assert_eq!(crd_field_path(r".a['b.c\'d'].e").unwrap(), ["a", "b.c'd", "e"]);
        for path in ["a", ".", ".a.", ".a[0]", ".a['b'", r".a['\q']", ".a[\"b\"]"] {
            assert_eq!(crd_field_path(path), None, "{path}");
        }
    }
}
