//! The client-side dry run of a tool like kubectl: validate first, and send nothing that the server would refuse.
//!
//! Run it with `cargo run --example dry_run -- manifest.yaml`. `--validate=false` skips the validation.

use std::error::Error;

use kube_validate::{Input, NullSchema, Schema, Validator};

const SAMPLE: &str = "
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - port: 80
";

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let manifest = files.first().map_or(Ok(SAMPLE.into()), std::fs::read)?;

    let schema: Box<dyn Schema> = if flags.iter().any(|flag| flag == "--validate=false") {
        Box::new(NullSchema)
    } else {
        Box::new(Validator::builder().kubernetes_version("1.34".parse()?).build())
    };
    if let Err(errors) = schema.validate_bytes(&manifest) {
        eprintln!("error validating data:\n{errors}");
        std::process::exit(1);
    }

    for object in Input::new(&manifest).documents() {
        let kind = object.get("kind").and_then(|kind| kind.as_str());
        let name = object.get("metadata").and_then(|metadata| metadata.get("name")?.as_str());
        println!("{}/{} created (dry run)", kind.unwrap_or_default().to_lowercase(), name.unwrap_or_default());
    }
    Ok(())
}
