//! Writes the bundled models under `specs/`. See `docs/versions.md`.

mod cloudformation;
mod kubernetes;

use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: generate server EVERYTHING DEFAULT OUT_DIR
       generate k8s-openapi MINOR OUT_DIR
       generate cloudformation WHEEL_DIR DB_JSON OUT_FILE

EVERYTHING is a server with all alpha and beta APIs on, and DEFAULT is the same release with none turned on.
Each is a kubeconfig, or a folder that holds the server's answers as PATH.json.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match *arguments {
        ["server", everything, default, out] => {
            kubernetes::server::read(Path::new(everything), Path::new(default))?.write(Path::new(out))
        }
        ["k8s-openapi", minor, out] => kubernetes::k8s_openapi::read(minor.parse()?)?.write(Path::new(out)),
        ["cloudformation", wheel, service_spec, out] => {
            cloudformation::generate(Path::new(wheel), Path::new(service_spec), Path::new(out))
        }
        _ => Err(USAGE.into()),
    }
}
