//! The commands that work on the data folder of `watchpost serve`. They need access to it, and no key.

mod backup;
mod destination;
mod export;
pub mod socket;
mod stopped;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use watchpost_embedded::KEYRING_FILE;

use self::socket::{Reply, Request};
use crate::serve::DEFAULT_DATA;

#[derive(Subcommand)]
pub enum Command {
    /// Copy a data folder as it is now, whether or not its server is running
    Backup {
        #[command(flatten)]
        data: Data,
        /// A new folder, which `serve --data` can open
        #[arg(value_name = "DEST")]
        destination: PathBuf,
    },
    /// Write a stopped server's rows and keyring to a file, to move them to AWS
    Export {
        #[command(flatten)]
        data: Data,
        /// A new file, for `python3 infra/ops import`
        file: PathBuf,
    },
    /// Give a running server's keyring a new key, and seal every stored secret with it
    RotateKeyring(Data),
    /// A day after a rotation, remove the keys before it
    DropOldKeys(Data),
    /// Revoke a running server's first operator key, and write a new one to admin.key
    ReplaceOperatorKey(Data),
    /// Fail unless the server of a data folder is running and well, as /healthz does
    Healthcheck(Data),
    #[command(hide = true)]
    ReadFolder { folder: PathBuf, form: stopped::Form },
}

#[derive(Args)]
#[command(mut_args = crate::ignore_if_empty)]
pub struct Data {
    /// The server's data folder
    #[arg(long, env = "WATCHPOST_DATA", default_value = DEFAULT_DATA, value_name = "DIR")]
    data: PathBuf,
}

impl Data {
    /// Its full path, if it is a data folder that this user may use.
    fn find(&self) -> Result<PathBuf> {
        let shown = self.data.display();
        match std::fs::File::open(self.data.join(KEYRING_FILE)) {
            Ok(_) => Ok(self.data.canonicalize()?),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                bail!("cannot read {shown}; run this as the user who owns it, or as root")
            }
            Err(_) => bail!("{shown} is not a data folder, since it has no {KEYRING_FILE}; name one with --data"),
        }
    }
}

pub async fn run(command: Command) -> Result<()> {
    let sentence = match command {
        Command::Backup { data, destination } => backup::run(data.find()?, &destination).await?,
        Command::Export { data, file } => export::run(data.find()?, &file).await?,
        Command::RotateKeyring(data) => ask(&data.find()?, &Request::RotateKeyring)?,
        Command::DropOldKeys(data) => ask(&data.find()?, &Request::DropOldKeys)?,
        Command::ReplaceOperatorKey(data) => ask(&data.find()?, &Request::ReplaceOperatorKey)?,
        Command::Healthcheck(data) => ask(&data.find()?, &Request::Health)?,
        Command::ReadFolder { folder, form } => return stopped::print(&folder, form),
    };
    println!("{sentence}");
    Ok(())
}

fn ask(folder: &Path, request: &Request) -> Result<String> {
    let answer = socket::send(folder, request)?;
    let answer = answer.with_context(|| format!("no server is running on {}; start it first", folder.display()))?;
    let reply: Reply = serde_json::from_reader(answer).ok().context("the server stopped before it answered")?;
    reply.map_err(anyhow::Error::msg)
}

/// Lets the server's own work go ahead of this thread's. Elsewhere than on Linux it would slow the whole process.
pub fn yield_processor() {
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(10);
    }
}
