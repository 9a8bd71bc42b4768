//! `watchpost demo`: a real server in a throwaway folder, a receiver, and a tour through its own API.

mod deployment;
mod land;
mod receiver;
mod tour;
mod traffic;

use std::net::TcpListener;

use watchpost_embedded::ADMIN_KEY_FILE;

use self::deployment::Deployment;
use self::receiver::Receiver;
use self::tour::Tour;
use crate::serve::{self, Server};

const USUAL_ADDRESS: &str = "127.0.0.1:8080";

#[derive(clap::Args)]
#[group(id = "demo")]
pub struct Options {
    /// Exit after the tour instead of serving on
    #[arg(long)]
    once: bool,
    /// The address to listen on [default: 127.0.0.1:8080, or any free port if that is taken]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let data = tempfile::Builder::new().prefix("watchpost-demo-").tempdir()?;
    let termination = serve::termination()?;
    let usual = || TcpListener::bind(USUAL_ADDRESS).map_or("127.0.0.1:0", |_| USUAL_ADDRESS).to_owned();
    let server = Server::start(&serve::Options {
        listen: options.listen.unwrap_or_else(usual),
        data: data.path().to_owned(),
        allow_receiver: vec!["127.0.0.0/8".parse()?],
        test_clock: true,
        public_url: None,
        tile_url: None,
        request_limit: serve::DEFAULT_REQUEST_LIMIT,
        log: tracing::Level::ERROR,
    })
    .await?;
    let admin_key = std::fs::read_to_string(data.path().join(ADMIN_KEY_FILE))?;
    let deployment = Deployment::new(format!("http://{}", server.address), admin_key.trim(), server.workers.clone())?;
    let mut tour = Tour { deployment, receiver: Receiver::start().await? };
    let mut outcome = Ok(());
    let visit = async {
        outcome = tour.run().await;
        if outcome.is_ok() && !options.once {
            println!("\nServing until Ctrl-C. New deliveries show here, and the demo's data is deleted at the end.");
            tokio::select! {
                () = termination => {}
                () = tour.show_later_deliveries() => {}
            }
        }
    };
    server.serve_until(visit).await;
    outcome
}
