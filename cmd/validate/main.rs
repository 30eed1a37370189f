//! The `validate` command.

fn main() -> std::process::ExitCode {
    kube_validate::command::main()
}
