//! Answers to the flags of kubeconform and kubectl, for those who bring their old command line.

use std::ffi::OsString;

const SAME_NAME: [&str; 9] = [
    "debug",
    "ignore-missing-schemas",
    "kubernetes-version",
    "output",
    "reject",
    "schema-location",
    "skip",
    "verbose",
    "version",
];

/// What to type instead, for each of their spellings among `arguments`.
pub(crate) fn advice(arguments: &[OsString]) -> Vec<String> {
    let flags = arguments.iter().filter_map(|argument| argument.to_str()).take_while(|argument| *argument != "--");
    flags
        .filter_map(|flag| flag.split('=').next())
        .filter_map(|flag| from_kubeconform(flag).or_else(|| from_kubectl(flag)))
        .collect()
}

fn from_kubectl(flag: &str) -> Option<String> {
    let instead = match flag {
        "-R" | "--recursive" => "leave it out, since folders are always walked to any depth",
        "--kubeconfig" => "set KUBECONFIG instead",
        "--namespace" => "leave it out, since a missing namespace is never an error",
        _ => return None,
    };
    Some(format!("`{flag}` is kubectl's flag: {instead}"))
}

fn from_kubeconform(flag: &str) -> Option<String> {
    let name = flag.strip_prefix("--").or_else(|| flag.strip_prefix('-'))?;
    let instead = match name {
        _ if SAME_NAME.contains(&name) && !flag.starts_with("--") => &format!("write `--{name}`, with two dashes"),
        "strict" => "leave it out, since unknown fields and duplicate keys are always errors",
        "summary" => "leave it out, since the summary is always shown",
        "cache" => "leave it out, since downloads are always cached; `--offline` uses the cache alone",
        "exit-on-error" => "write `--fail-fast`",
        "ignore-filename-pattern" => "write `--exclude GLOB`, with a glob in place of the regular expression",
        "insecure-skip-tls-verify" => "trust the server's certificate instead, in the system's store or SSL_CERT_FILE",
        "n" => "write `--jobs N`; if it names a namespace, leave it out",
        _ => return None,
    };
    Some(format!("`{flag}` is kubeconform's flag: {instead}"))
}
