//! Answers the commands that reach the server through the socket in its data folder.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Mutex;
use tokio::task::AbortHandle;
use watchpost_embedded::{Folder, Workers, backup};

use super::keys::Keys;
use crate::folder::socket::{self, Reply, Request};
use crate::folder::yield_processor;

const LONGEST_REQUEST: u64 = 256;
/// A backup holds on to the store's files, so one that is suspended must not go on for ever.
const LONGEST_STALL: Duration = Duration::from_secs(120);

/// Listens until it is dropped.
pub struct Control {
    folder: Arc<Folder>,
    listening: Option<AbortHandle>,
}

struct Host {
    folder: Arc<Folder>,
    workers: Arc<Workers>,
    /// One change at a time.
    keys: Mutex<Keys>,
}

impl Control {
    /// Deliveries matter more, so a folder that cannot hold a socket stops only these commands.
    pub fn start(folder: Arc<Folder>, workers: Arc<Workers>, keys: Keys) -> Self {
        let host = Arc::new(Host { folder: folder.clone(), workers, keys: keys.into() });
        let listener = socket::listen(folder.path()).inspect_err(|error| {
            tracing::warn!(%error, "cannot make {}, so backups need the server stopped", socket::FILE);
        });
        Self { folder, listening: listener.ok().map(|listener| tokio::spawn(accept(listener, host)).abort_handle()) }
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        self.listening.iter().for_each(AbortHandle::abort);
        let _ = std::fs::remove_file(self.folder.path().join(socket::FILE));
    }
}

async fn accept(listener: UnixListener, host: Arc<Host>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let host = host.clone();
        tokio::spawn(async move {
            if let Err(error) = answer(stream, host).await {
                tracing::warn!(%error, "a command on the data folder was cut short");
            }
        });
    }
}

async fn answer(mut stream: UnixStream, host: Arc<Host>) -> io::Result<()> {
    // The socket's mode says the same, but is set only a moment after it is made.
    if ![0, rustix::process::geteuid().as_raw()].contains(&stream.peer_cred()?.uid()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut line = String::new();
    if BufReader::new((&mut stream).take(LONGEST_REQUEST)).read_line(&mut line).await? == 0 {
        return Ok(());
    }
    let outcome = match serde_json::from_str(&line) {
        Ok(Request::Backup) => return send_backup(stream, host),
        Ok(Request::Health) => host.workers.check_health().await.map(|()| "ok".into()).map_err(anyhow::Error::msg),
        Ok(Request::RotateKeyring) => host.keys.lock().await.rotate_keyring().await,
        Ok(Request::DropOldKeys) => host.keys.lock().await.drop_old_keys().await,
        Ok(Request::ReplaceOperatorKey) => host.keys.lock().await.replace_operator_key().await,
        Err(_) => Err(anyhow::anyhow!("the running server is of a release that lacks this command")),
    };
    let reply: Reply = outcome.map_err(|error| format!("{error:#}"));
    stream.write_all(&serde_json::to_vec(&reply)?).await
}

fn send_backup(stream: UnixStream, host: Arc<Host>) -> io::Result<()> {
    let stream = stream.into_std()?;
    stream.set_nonblocking(false)?;
    stream.set_write_timeout(Some(LONGEST_STALL))?;
    let send = move || {
        yield_processor();
        match backup::send(&host.folder, &host.workers.table, stream) {
            Ok(()) => tracing::info!("sent a backup"),
            Err(error) => tracing::warn!(%error, "a backup was cut short"),
        }
    };
    std::thread::Builder::new().name("backup".into()).spawn(send).map(drop)
}
