//! Taking apart the address of a remote base or file, as kustomize writes it.

use super::Remote;

/// On these hosts, the first two names of a path are a repository even if nothing marks their end.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

impl Remote {
    /// What to fetch for `written`, and the path within that.
    pub fn of_kustomize(written: &str) -> (Self, String) {
        let (address, query) = written.split_once('?').unwrap_or((written, ""));
        let address = match address.strip_prefix("git::").unwrap_or(address) {
            bare if bare.starts_with("github.com") => format!("https://{}", bare.replacen(':', "/", 1)),
            address => address.to_owned(),
        };
        let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name));
        let reference = parameter("ref=").or_else(|| parameter("version="));
        let after_scheme = address.find("://").map_or(0, |at| at + 3);
        let separators: &[char] = if after_scheme == 0 { &[':', '/'] } else { &['/'] };
        let path_start = address[after_scheme..].find(separators).map_or(address.len(), |at| after_scheme + at + 1);
        let (origin, path) = address.split_at(path_start);

        let end_of_names = |from: usize, names: usize| {
            path[from..].match_indices('/').nth(names - 1).map_or(path.len(), |(at, _)| from + at)
        };
        let marked_end = (path.find("_git/").map(|at| end_of_names(at, 2)))
            .or_else(|| path.find("//"))
            .or_else(|| format!("{path}/").find(".git/").map(|at| at + ".git".len()));
        let is_on_forge = FORGES.iter().any(|forge| origin.trim_end_matches('/').ends_with(forge));
        let is_download = path.contains("/download/") || path.contains("/raw/");
        let is_repository = !address.starts_with("http") || reference.is_some() || (is_on_forge && !is_download);
        match marked_end.filter(|_| !is_download).or(is_repository.then(|| end_of_names(0, 2))) {
            Some(end) => {
                let reference = reference.unwrap_or_default().replace("%2F", "/").replace("%2B", "+");
                (
                    Self::Git { url: format!("{origin}{}", &path[..end]), reference },
                    path[end..].trim_matches('/').into(),
                )
            }
            None => (Self::File { url: written.to_owned() }, String::new()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_told_from_a_file() {
        for (written, wanted) in [
            ("github.com/shop/base/web?ref=v1", "git https://github.com/shop/base v1 web"),
            ("https://github.com/shop/base/a/b", "git https://github.com/shop/base a/b"),
            ("git@example.com:shop/base.git/web?timeout=9&ref=a%2Fb", "git git@example.com:shop/base.git a/b web"),
            ("ssh://git@example.com:22/a/b/c//web?version=v2", "git ssh://example.com:22/a/b/c v2 web"),
            ("git::https://example.com/a/b/_git/base/web", "git https://example.com/a/b/_git/base web"),
            ("https://example.com/base.git", "git https://example.com/base.git"),
            (
                "https://github.com/a/b/releases/download/v1/all.yaml",
                "file https://github.com/a/b/releases/download/v1/all.yaml",
            ),
            ("https://example.com/install/latest", "file https://example.com/install/latest"),
        ] {
            let (remote, within) = Remote::of_kustomize(written);
            let sort = if matches!(remote, Remote::Git { .. }) { "git" } else { "file" };
            assert_eq!(format!("{sort} {remote} {within}").trim_end(), wanted);
        }
    }
}
