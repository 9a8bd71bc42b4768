//! `event-types`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;
use serde_json::value::RawValue;
use watchpost_service::events::EventTypeView;

use crate::client::output::{self, Column};
use crate::client::session::{Consent, Rows, Session};

const COLUMNS: &[Column] =
    &[("NAME", "/name"), ("AUDIENCE", "/audience"), ("PRODUCER", "/has_producer"), ("DESCRIPTION", "/description")];
const RETIRED: Column = ("RETIRED", "/retired_at");

#[derive(Args)]
pub struct EventTypes {
    #[command(subcommand)]
    action: Option<Action>,
    /// List the retired ones too
    #[arg(long, global = true)]
    retired: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List them, which is the default
    List,
    /// Show one, with its schema and examples
    Show { name: String },
    /// Refuse new events of a type, and take it out of the catalogue. Applying it again brings it back
    Retire {
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
}

impl EventTypes {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let mut columns = COLUMNS.to_vec();
                if self.retired {
                    columns.insert(1, RETIRED);
                }
                let filter = ("include_retired", self.retired.then_some("true"));
                session.list(&["event-types"], &[filter], &Rows::ALL, &columns).await
            }
            Action::Show { name } => show(session, &name).await,
            Action::Retire { name, consent } => {
                consent.ask(&format!("refuses every new event of {name}"))?;
                session.api.delete(&["admin", "event-types", &name]).await?;
                session.done(&format!("Retired {name}."), &json!({"retired": name}))
            }
        }
    }
}

/// The examples stay text, since a `Value` would sort their fields and round their long numbers.
async fn show(session: &Session, name: &str) -> Result<()> {
    let json: Box<RawValue> = session.api.query(&["event-types", name], &[]).await?;
    if session.json {
        return output::json_text(json.get());
    }
    let mut event_type: EventTypeView = serde_json::from_str(json.get())?;
    let examples = std::mem::take(&mut event_type.examples);
    let schema = event_type.schema.take();
    let mut fields = json!(event_type);
    fields["examples"] = examples.len().into();
    fields["schema"] = schema.is_some().into();
    output::fields(&fields)?;
    let examples = examples.iter().map(|example| format!("\nexample\n{example}"));
    let schema = schema.map(|schema| format!("\nschema\n{schema:#}"));
    examples.chain(schema).try_for_each(|text| text.split('\n').try_for_each(output::line))
}
