//! The `atlasmith` command.

fn main() -> std::process::ExitCode {
    atlasmith::cli::main()
}
