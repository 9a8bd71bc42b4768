//! Uids that change hands between two runs, among applications or among one application's endpoints.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::Import;
use super::server::if_there;
use crate::client::commands::text;

pub fn is_imported(ours: &Value) -> bool {
    ours["imported"] == true || ours["importNote"].is_string()
}

impl Import<'_> {
    /// Takes a uid from an imported thing if Svix has given it to another. Returns, by Svix's id, why a thing cannot have
    /// its uid here. `all` is the path of the list.
    pub(super) async fn free_uids(
        &self,
        all: &[&str],
        theirs: &[Value],
        ours: &[Value],
    ) -> Result<BTreeMap<String, String>> {
        let holders = HashMap::<_, _>::from_iter(ours.iter().filter_map(|it| Some((it["uid"].as_str()?, it))));
        let mut obstacles = BTreeMap::new();
        for theirs in theirs {
            let Some(holder) = holders.get(text(theirs, "uid")).filter(|it| it["id"] != theirs["id"]) else { continue };
            let id = text(holder, "id");
            if !is_imported(holder) {
                let reason = format!("{id} has its uid here, and did not come from Svix; give one of them another uid");
                obstacles.insert(text(theirs, "id").to_owned(), reason);
            } else if !self.options.dry_run {
                self.here.send(Method::PATCH, &[all, &[id]].concat(), &json!({"uid": null})).await?;
            }
        }
        Ok(obstacles)
    }

    /// Asked of one that Svix's list lacked, since another run may have copied it after that list was read.
    pub(super) async fn is_gone_from_svix(&self, path: &[&str]) -> Result<bool> {
        Ok(if_there(self.svix.get(path).await)?.is_none())
    }

    /// Another run may have been quicker.
    pub(super) async fn create(&self, all: &[&str], new: &Value) -> Result<()> {
        match self.here.send(Method::POST, all, new).await {
            Err(_) if self.here.get(&[all, &[text(new, "importedId")]].concat()).await.is_ok() => Ok(()),
            created => created,
        }
    }
}
