//! The binary. All else is in the library, where tests and benchmarks can reach it.

fn main() -> std::process::ExitCode {
    gainsay::cli::main()
}
