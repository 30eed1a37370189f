//! The frames of the rules' examples. Each macro takes the lines that matter.

/// An object named `web`, and the lines after its name.
macro_rules! object {
    ($api_version:literal, $kind:literal $(, $line:expr)* $(,)?) => {
        concat!("apiVersion: ", $api_version, "\nkind: ", $kind, "\nmetadata:\n  name: web\n" $(, $line, "\n")*)
    };
}

/// A pod with one container, and more lines of its spec.
macro_rules! pod {
    ($($line:expr),* $(,)?) => {
        object!("v1", "Pod", "spec:\n  containers:\n  - name: web\n    image: nginx" $(, concat!("  ", $line))*)
    };
}

/// A pod, and more lines of its container.
macro_rules! container {
    ($($line:literal),* $(,)?) => { pod!($(concat!("  ", $line)),*) };
}

/// A pod with one annotation, and more lines of its spec.
macro_rules! annotated_pod {
    ($annotation:literal $(, $line:literal)* $(,)?) => {
        object!(
            "v1", "Pod", concat!("  annotations:\n    ", $annotation),
            "spec:\n  containers:\n  - name: web\n    image: nginx" $(, concat!("  ", $line))*
        )
    };
}

/// A controller of the group `apps`, and more lines of its spec.
macro_rules! controller {
    ($kind:literal $(, $line:literal)* $(,)?) => {
        object!(
            "apps/v1", $kind, "spec:\n  selector:\n    matchLabels: {app: web}",
            "  template:\n    metadata:\n      labels: {app: web}",
            "    spec:\n      containers: [{name: web, image: nginx}]" $(, concat!("  ", $line))*
        )
    };
}

/// A Job, and more lines of its spec.
macro_rules! job {
    ($($line:literal),* $(,)?) => {
        object!(
            "batch/v1", "Job", "spec:\n  template:\n    spec:\n      restartPolicy: Never",
            "      containers: [{name: task, image: busybox}]" $(, concat!("  ", $line))*
        )
    };
}
