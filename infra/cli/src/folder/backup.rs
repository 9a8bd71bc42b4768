//! `backup`.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use watchpost_embedded::backup::receive;

use super::socket::{self, Request};
use super::stopped::{self, Form};
use super::{destination, yield_processor};

pub async fn run(data: PathBuf, destination: &Path) -> Result<String> {
    let shown = destination.display();
    let original = data.clone();
    let megabytes = destination::create(&data, destination, move |copy| make_copy(&original, copy)).await;
    Ok(format!("Backed up {} MB to {shown}", megabytes.with_context(|| format!("cannot back up to {shown}"))?))
}

fn make_copy(data: &Path, copy: &Path) -> Result<()> {
    yield_processor();
    DirBuilder::new().mode(0o700).create(copy)?;
    match socket::send(data, &Request::Backup)? {
        Some(answer) => receive(answer, data, copy)?,
        None => stopped::read(data, Form::Backup, |output| receive(output, data, copy))?,
    }
    // Whoever runs the server has to be able to open the copy too.
    if let Some((user, group)) = stopped::owner_to_act_for(data)? {
        for path in destination::with_contents(copy)? {
            lchown(path, Some(user), Some(group)).context("cannot give the copy to the data folder's owner")?;
        }
    }
    Ok(())
}
