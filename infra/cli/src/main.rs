//! The `watchpost` command: the local server, a demo, and a client for any deployment.

mod client;
mod demo;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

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
    Serve(serve::Options),
    /// Start a throwaway server and a receiver, and show deliveries arriving
    Demo(demo::Options),
    #[command(flatten)]
    Client(client::Command),
}

#[tokio::main]
async fn main() -> ExitCode {
    watchpost_outbound::tls_provider().install_default().expect("nothing has installed another");
    let result = match Cli::parse().command {
        Command::Serve(options) => serve::run(options).await,
        Command::Demo(options) => demo::run(options).await,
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
