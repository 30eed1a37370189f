//! The frame of the rules' examples.

/// An object named `web` before and after a change: the lines that it keeps, and then those that it had and has.
macro_rules! update {
    ($flags:literal, $api_version:literal, $kind:literal, [$($kept:literal),*], $old:literal => $new:literal $(,)?) => {
        concat!(
            "# validate --against old.yaml new.yaml", $flags, "\n//- old.yaml\n",
            $crate::meta::example!($api_version, $kind $(, $kept)*, $old),
            "//- new.yaml\n",
            $crate::meta::example!($api_version, $kind $(, $kept)*, $new),
        )
    };
}
pub(super) use update;
