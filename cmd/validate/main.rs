//! The `validate` command.

/// A run makes many small, short-lived allocations on several threads, which this serves faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kube_validate::command::main()
}
