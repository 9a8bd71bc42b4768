//! The options that set the metadata of a workspace or an endpoint.

use clap::Args;
use serde_json::{Value, json};

#[derive(Args)]
pub struct MetadataOptions {
    /// A note of your own; repeatable. Together they replace all the metadata
    #[arg(long, value_name = "NAME=VALUE", value_parser = entry)]
    metadata: Vec<(String, String)>,
    /// Remove the metadata
    #[arg(long, conflicts_with = "metadata")]
    no_metadata: bool,
}

fn entry(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write each as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl MetadataOptions {
    pub fn add_to(&self, body: &mut Value) {
        if self.no_metadata || !self.metadata.is_empty() {
            body["metadata"] =
                Value::Object(self.metadata.iter().map(|(name, value)| (name.clone(), json!(value))).collect());
        }
    }
}
