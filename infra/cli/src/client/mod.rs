//! The commands that talk to a deployment. They use its HTTP API and nothing else.

mod api;
mod commands;
mod failure;
mod files;
mod ids;
mod output;
mod session;
mod upload;
mod when;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

use self::commands::{
    apply, deliveries, doctor, endpoints, event_types, events, health, import, jobs, keys, layer, listen, log, places,
    publish, settings, source, watches, watchlists, workspaces,
};
use self::session::{Connection, CustomerConnection};

#[derive(Subcommand)]
pub enum Command {
    /// Load settings and event types from a JSON file, an OpenAPI document or a preset
    Apply(Single<apply::Apply>),
    /// Copy what another webhook service holds
    Import(Group<import::Action>),
    /// Show and change the deployment's settings
    Settings(Group<settings::Action>),
    /// List, show and retire event types
    EventTypes(Single<event_types::EventTypes>),
    /// Manage customers' workspaces
    Workspaces(Group<workspaces::Action>),
    /// Show and change a workspace's plan
    Plans(Group<workspaces::PlanAction>),
    /// Manage API keys
    Keys(Group<keys::Action>),
    /// List what operator keys have changed
    Audit(Single<keys::Audit>),
    /// Show what has been used of the plan; with an operator's key, for every workspace
    Usage(Single<workspaces::Usage, CustomerConnection>),
    /// Publish the events in a JSON Lines or GeoJSON file
    Publish(Single<publish::Publish>),
    /// Find published events, see what became of them, and erase their data
    Log(Group<log::Action>),
    /// Load the outlines of municipalities and parcels
    Places(Group<places::Action>),
    /// Load a layer's latest export, and publish what changed in it
    Layer(Group<layer::Action>),
    /// Load prices for watchlists, and list the sources
    Source(Group<source::Action>),
    /// Manage a workspace's endpoints
    Endpoints(Group<endpoints::Action, CustomerConnection>),
    /// Inspect and retry deliveries
    Deliveries(Group<deliveries::Action, CustomerConnection>),
    /// Manage a workspace's watches
    Watches(Group<watches::Action, CustomerConnection>),
    /// Manage and import a workspace's price watchlists
    Watchlists(Group<watchlists::Action, CustomerConnection>),
    /// Search and export the feed's history
    Events(Group<events::Action, CustomerConnection>),
    /// Forward test-mode deliveries, signed, to a receiver on this machine
    Listen(Single<listen::Listen, CustomerConnection>),
    /// Follow a recovery, a replay, a load, a repair or a reseal
    Jobs(Group<jobs::Action, CustomerConnection>),
    /// List the endpoints that are failing now, in all workspaces
    Incidents(Single<health::Incidents>),
    /// List the endpoints whose deliveries were given up on in the last day, in all workspaces
    Failures(Single<health::Failures>),
    /// Show the traffic, the backlog and whatever is late, across all workspaces
    Health(Single<health::Health>),
    /// Check a deployment by following one event through it, with one failure and its retry
    Doctor(Single<doctor::Doctor>),
    /// Wake all waiting work, as after a lost queue
    Repair(Single<jobs::Waiting>),
    /// Seal every secret again with the newest sealing key
    Reseal(Single<jobs::Waiting>),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Single<T: Args, C: Args = Connection> {
    #[command(flatten)]
    args: T,
    #[command(flatten)]
    connection: C,
}

#[derive(Args)]
pub struct Group<T: Subcommand, C: Args = Connection> {
    #[command(subcommand)]
    action: T,
    #[command(flatten)]
    connection: C,
}

/// `cli` is the whole program's grammar, for completions.
pub async fn run(command: Command, cli: clap::Command) -> ExitCode {
    dispatch(command, cli).await.map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}

async fn dispatch(command: Command, mut cli: clap::Command) -> Result<()> {
    match command {
        Command::Apply(it) => it.args.run(&it.connection.open()?).await,
        Command::Import(it) => it.action.run(&it.connection.open()?).await,
        Command::Settings(it) => it.action.run(&it.connection.open()?).await,
        Command::EventTypes(it) => it.args.run(&it.connection.open()?).await,
        Command::Workspaces(it) => it.action.run(&it.connection.open()?).await,
        Command::Plans(it) => it.action.run(&it.connection.open()?).await,
        Command::Keys(it) => it.action.run(&it.connection.open()?).await,
        Command::Audit(it) => it.args.run(&it.connection.open()?).await,
        Command::Usage(it) => it.args.run(&it.connection.open()?).await,
        Command::Publish(it) => it.args.run(&it.connection.open()?).await,
        Command::Log(it) => it.action.run(&it.connection.open()?).await,
        Command::Places(it) => it.action.run(&it.connection.open()?).await,
        Command::Layer(it) => it.action.run(&it.connection.open()?).await,
        Command::Source(it) => it.action.run(&it.connection.open()?).await,
        Command::Endpoints(it) => it.action.run(&it.connection.open()?).await,
        Command::Deliveries(it) => it.action.run(&it.connection.open()?).await,
        Command::Watches(it) => it.action.run(&it.connection.open()?).await,
        Command::Watchlists(it) => it.action.run(&it.connection.open()?).await,
        Command::Events(it) => it.action.run(&it.connection.open()?).await,
        Command::Listen(it) => it.args.run(&it.connection.open()?).await,
        Command::Jobs(it) => it.action.run(&it.connection.open()?).await,
        Command::Failures(it) => it.args.run(&it.connection.open()?).await,
        Command::Incidents(it) => it.args.run(&it.connection.open()?).await,
        Command::Health(it) => it.args.run(&it.connection.open()?).await,
        Command::Doctor(it) => it.args.run(&it.connection.open()?).await,
        Command::Repair(it) => it.args.start(&it.connection.open()?, "repair").await,
        Command::Reseal(it) => it.args.start(&it.connection.open()?, "reseal").await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli, "watchpost", &mut script);
            output::bytes(&script)
        }
    }
}
