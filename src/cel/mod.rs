//! Kubernetes' CEL.
