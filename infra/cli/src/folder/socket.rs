//! The socket in a running server's data folder. Reaching it takes access to the folder, which no API key gives.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tokio::net::UnixListener;

pub const FILE: &str = "control.sock";

/// A line of JSON. The answer to a backup is the backup, and to the others a [`Reply`].
#[derive(Serialize, Deserialize)]
pub enum Request {
    Backup,
    Health,
    RotateKeyring,
    DropOldKeys,
    ReplaceOperatorKey,
}

/// What to tell the operator.
pub type Reply = Result<String, String>;

/// A socket's path may have only about 100 bytes, so a longer one goes by way of the open folder.
fn at_socket<T>(folder: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(FILE);
    if SocketAddr::from_pathname(&path).is_ok() {
        return open(&path);
    }
    let folder = File::open(folder)?;
    open(Path::new(&format!("/proc/self/fd/{}/{FILE}", folder.as_raw_fd())))
}

/// For the holder of the folder's lock, so a socket that is there already is left from a crash.
pub fn listen(folder: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(folder.join(FILE));
    let listener = at_socket(folder, |path| UnixListener::bind(path))?;
    fs::set_permissions(folder.join(FILE), Permissions::from_mode(0o600))?;
    Ok(listener)
}

/// The answer is to be read from the result, which is `None` if no server is running.
pub fn send(folder: &Path, request: &Request) -> io::Result<Option<UnixStream>> {
    let mut stream = match at_socket(folder, |path| UnixStream::connect(path)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => return Ok(None),
        connected => connected?,
    };
    stream.write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes())?;
    Ok(Some(stream))
}
