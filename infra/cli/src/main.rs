//! The `watchpost` command: the local server, a demo, and a client for any deployment.

mod client;
mod demo;
mod folder;
mod serve;

use std::process::ExitCode;

use clap::{Arg, CommandFactory, Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Webhooks and watches for companies that sell data through an API.
#[derive(Parser)]
#[command(name = "watchpost", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has one")]
enum Command {
    /// Run everything in one process, on a durable local store
    #[command(mut_args = ignore_if_empty)]
    Serve(serve::Options),
    /// Start a throwaway server and a receiver, and show deliveries arriving
    Demo(demo::Options),
    #[command(flatten)]
    Folder(folder::Command),
    #[command(flatten)]
    Client(client::Command),
}

/// A busy thread looks for new input after this many tasks. With tokio's 61, one customer's tasks of a millisecond each
/// would keep everyone's requests unread for a tenth of a second.
const TASKS_BETWEEN_POLLS: u32 = 12;

fn main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().event_interval(TASKS_BETWEEN_POLLS).build();
    let runtime = runtime.expect("the runtime starts");
    let code = runtime.block_on(run());
    // A rewrite of the store may be under way, and a restart must not wait for it.
    runtime.shutdown_background();
    code
}

/// Compose files and systemd units leave a variable empty to mean that it is not set.
fn ignore_if_empty(option: Arg) -> Arg {
    let is_empty = option.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    if is_empty { option.env(None) } else { option }
}

async fn run() -> ExitCode {
    watchpost_outbound::tls_provider().install_default().expect("nothing has installed another");
    let result = match Cli::parse().command {
        Command::Serve(options) => serve::run(options).await,
        Command::Demo(options) => demo::run(options).await,
        Command::Folder(command) => folder::run(command).await,
        Command::Client(command) => return client::run(command, Cli::command()).await,
    };
    result.map_or_else(
        |error| {
            eprintln!("watchpost: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
