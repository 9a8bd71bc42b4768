//! Where a backup or an export goes. It is made under a hidden name beside that, and gets its name once it is whole.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::serve::termination;

/// `make` creates the file or folder at the path that it is given. Returns its size in megabytes.
pub async fn create(
    data: &Path,
    destination: &Path,
    make: impl FnOnce(&Path) -> Result<()> + Send + 'static,
) -> Result<u64> {
    let interrupted = termination()?;
    let (parent, target) = check(data, destination)?;
    let mut workplace = tempfile::Builder::new();
    let workplace = workplace.prefix(".watchpost-partial-").permissions(Permissions::from_mode(0o700));
    let workplace = workplace.tempdir_in(&parent)?;
    let partial = workplace.path().join("copy");
    let making = tokio::task::spawn_blocking({
        let partial = partial.clone();
        move || make(&partial)
    });
    tokio::select! {
        made = making => made??,
        () = interrupted => bail!("interrupted"),
    }
    let mut bytes = 0;
    for path in with_contents(&partial)? {
        let file = File::open(path)?;
        file.sync_all()?;
        bytes += file.metadata()?.len();
    }
    fs::rename(&partial, target)?;
    File::open(parent)?.sync_all()?;
    Ok(bytes.div_ceil(1024 * 1024))
}

/// Returns the folder that it is in, and its own full path.
fn check(data: &Path, destination: &Path) -> Result<(PathBuf, PathBuf)> {
    let target = destination.canonicalize().or_else(|_| std::path::absolute(destination))?;
    let (parent, name) = target.parent().zip(target.file_name()).context("give it a name of its own")?;
    let parent = parent.canonicalize().with_context(|| format!("cannot find the folder {}", parent.display()))?;
    let target = parent.join(name);
    ensure!(!target.starts_with(data), "that is inside the data folder; choose a place outside it");
    if let Ok(existing) = target.symlink_metadata() {
        ensure!(existing.dev() == parent.metadata()?.dev(), "a disk is mounted there; name a new folder inside it");
        let is_empty = fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_empty, "it exists already; give a new name");
    }
    Ok((parent, target))
}

/// The path, and all that is below it.
pub fn with_contents(path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            paths.extend(with_contents(&entry?.path())?);
        }
    }
    Ok(paths)
}
