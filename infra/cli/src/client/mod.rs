//! The client for any deployment.

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
}

pub async fn run(Command::Completions { shell }: Command, mut cli: clap::Command) -> ExitCode {
    clap_complete::generate(shell, &mut cli, "watchpost", &mut std::io::stdout());
    ExitCode::SUCCESS
}
