//! The frames of the rules' examples.

/// An object named `shop` with more lines, and a Deployment in the namespace `shop` with more lines of its container.
macro_rules! guarded {
    ($kind:literal, $guard:literal, $container:literal) => {
        concat!(
            "apiVersion: v1\nkind: ",
            $kind,
            "\nmetadata:\n  name: shop\n",
            $guard,
            "\n---\n",
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\nspec:\n  replicas: 3\n",
            "  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n",
            "    spec:\n      containers:\n      - name: web\n        image: nginx\n        ",
            $container,
            "\n"
        )
    };
}
pub(super) use guarded;
