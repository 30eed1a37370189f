//! One compiled form for every schema language, and the bundled Kubernetes models.
