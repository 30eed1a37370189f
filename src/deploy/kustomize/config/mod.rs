//! What configures a build: a kustomization's fields, and the field specs that say where transformers write.

mod configurations;
mod decode;
mod default_specs;
mod field_spec;
pub(super) mod shapes;

pub(super) use decode::{Decoded, decode, decode_kustomization, decode_leniently};
pub(super) use field_spec::{Create, FieldSpec, FieldSpecs, Purpose, add_spec, split_path};
