//! Reading a folder that no server has open.
//!
//! Opening a store writes to it, and files of root's would stop the server's user from opening it again. So a process of
//! the folder's owner reads it, and prints what it finds.

use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use watchpost_embedded::{Config, Embedded, KEYRING_FILE, backup};

use super::export;

#[derive(Clone, Copy, ValueEnum)]
pub enum Form {
    Backup,
    Export,
}

/// The user and the group of a data folder's files, if this process is root and has to act for them.
pub fn owner_to_act_for(folder: &Path) -> io::Result<Option<(u32, u32)>> {
    let keyring = folder.join(KEYRING_FILE).metadata()?;
    Ok((rustix::process::geteuid().is_root() && keyring.uid() != 0).then(|| (keyring.uid(), keyring.gid())))
}

pub fn read(folder: &Path, form: Form, receive: impl FnOnce(ChildStdout) -> io::Result<()>) -> Result<()> {
    // The owner may be unable to reach this program by its path.
    let program = if cfg!(target_os = "linux") { PathBuf::from("/proc/self/exe") } else { std::env::current_exe()? };
    let form = form.to_possible_value().expect("none is skipped");
    let mut command = Command::new(program);
    command.arg("read-folder").arg(folder).arg(form.get_name());
    if let Some((user, group)) = owner_to_act_for(folder)? {
        command.uid(user).gid(group);
    }
    let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut reader = command.spawn().context("cannot start a process as the folder's owner")?;
    let received = receive(reader.stdout.take().expect("it is piped"));
    let mut complaint = String::new();
    reader.stderr.take().expect("it is piped").read_to_string(&mut complaint)?;
    let status = reader.wait()?;
    if let Some(why) = complaint.trim().strip_prefix("watchpost: ") {
        bail!("{why}");
    }
    received?;
    if !status.success() {
        bail!("the process that read the folder ended with {status}");
    }
    Ok(())
}

/// What the owner's process does.
pub fn print(folder: &Path, form: Form) -> Result<()> {
    let embedded =
        Embedded::open(folder, Config::default()).with_context(|| format!("cannot open {}", folder.display()))?;
    let mut output = Output { is_closed: false };
    let printed = match form {
        Form::Backup => backup::send(&embedded.folder, &embedded.table, &mut output).map_err(Into::into),
        Form::Export => export::print(&embedded, &mut output),
    };
    // If the receiver has given up, it knows better why.
    if output.is_closed { Ok(()) } else { printed }
}

struct Output {
    is_closed: bool,
}

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = rustix::io::retry_on_intr(|| rustix::io::write(io::stdout(), bytes));
        self.is_closed |= written == Err(rustix::io::Errno::PIPE);
        Ok(written?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
