//! The operator creates, changes, lists and deletes workspaces.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::json::present;
use watchpost_domain::metadata::{self, Metadata};
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cursors::Erasure;
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::workspace::{
    Workspace, add_workspace, load_workspace_uid, remove_workspace, save_workspace, wait_until_forgotten,
};
use watchpost_store::{Mark, Row, Seen, Store, keys};

use super::find::{list_workspaces, workspace_named};
use super::plan::PlanView;
use crate::command::{Change, command};
use crate::input::patched;
use crate::listing::{Listing, Paging};
use crate::{Answer, Caller, Error, Result, Service};

/// The id of the workspace that is built in.
pub const OPERATOR: &str = "operator";

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspace {
    pub name: String,
    /// The operator's own id for this customer. One is made if it is left out.
    pub id: Option<String>,
    /// Where notices about failing endpoints and suspensions are mailed.
    pub contact_email: Option<String>,
    /// Your own notes, of up to 4 KiB in all.
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Metadata>,
    #[schema(value_type = Option<PlanView>)]
    pub plan: Option<Map<String, Value>>,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspacePatch {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "present")]
    pub contact_email: Option<Option<String>>,
    /// Replaces all the metadata.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Option<Metadata>>,
    /// Merged into the current plan.
    #[schema(value_type = Option<PlanView>)]
    pub plan: Option<Map<String, Value>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Workspace)]
pub struct WorkspaceView {
    pub id: String,
    /// Only if it was given one through Svix's API. It serves wherever the id does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    pub name: String,
    pub contact_email: Option<String>,
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub metadata: Metadata,
    pub plan: PlanView,
    pub created_at: Timestamp,
}

impl From<Workspace> for WorkspaceView {
    fn from(Workspace { id, name, contact_email, plan, created_at, extras, .. }: Workspace) -> Self {
        Self {
            id,
            uid: extras.alias.clone(),
            name,
            contact_email,
            metadata: extras.metadata.clone(),
            plan: plan.into(),
            created_at,
        }
    }
}

impl WorkspacePatch {
    fn apply(&self, workspace: &mut Workspace) -> Result<()> {
        if let Some(name) = &self.name {
            workspace.name = text::line("name", name, 200)?.to_owned();
        }
        if let Some(email) = &self.contact_email {
            let email = email.as_deref().map(|email| text::email("contact_email", email)).transpose()?;
            workspace.contact_email = email.map(str::to_owned);
        }
        if let Some(metadata) = &self.metadata {
            workspace.extras.metadata = metadata::checked(metadata.as_ref())?;
        }
        if let Some(patch) = &self.plan {
            workspace.plan = patched("plan", &PlanView::from(workspace.plan.clone()), patch)?.into();
            workspace.plan.check().map_err(|invalid| invalid.at("plan"))?;
        }
        Ok(())
    }
}

pub async fn create_operator_workspace(store: &Store) -> Result<()> {
    let mut tx = store.tx();
    add_workspace(&mut tx, &Workspace::new(WorkspaceUid::operator(), OPERATOR, store.now()));
    // The table is new, so no earlier release has stored anything in it.
    tx.put_at(keys::upgraded(), &Mark, Seen::ANYTHING, None);
    Ok(store.commit_unless_present(tx).await?)
}

/// For an id or an alias that the next commit takes.
pub async fn claim_name(store: &Store, name: &str) -> Result<()> {
    if load_workspace_uid(store, name).await?.is_some() {
        return Err(Error::conflict("workspace_exists", format!("there is a workspace {name} already")));
    }
    Ok(wait_until_forgotten(store, name).await?)
}

impl Service {
    pub async fn create_workspace(&self, caller: &Caller, input: NewWorkspace) -> Result<Answer<WorkspaceView>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let fields = WorkspacePatch {
            name: Some(input.name),
            contact_email: Some(input.contact_email),
            metadata: Some(input.metadata),
            plan: input.plan,
        };
        let change = || async {
            let uid = store.new_id(WorkspaceUid::new);
            let made_id = format!("ws_{}", &uid.as_str()[1..]);
            let id = text::name("id", input.id.as_deref().unwrap_or(&made_id))?;
            let mut workspace = Workspace::new(uid, id, store.now());
            fields.apply(&mut workspace)?;
            claim_name(store, id).await.map_err(|error| error.at("id"))?;
            let mut tx = store.tx();
            add_workspace(&mut tx, &workspace);
            let created = Created::Row(workspace.key());
            Ok(Change::new(tx, workspace.into())
                .audited("workspace.created", id)
                .concerning(Some(id))
                .creating(created))
        };
        command(store, caller, change).await
    }

    pub async fn get_workspace(&self, caller: &Caller, id: &str) -> Result<WorkspaceView> {
        caller.operator(Scope::Read)?;
        Ok(workspace_named(&self.store, id).await?.row.into())
    }

    pub async fn list_workspaces(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WorkspaceView>> {
        caller.operator(Scope::Read)?;
        list_workspaces(&self.store, paging, |workspace| async { Ok(workspace.into()) }).await
    }

    pub async fn update_workspace(&self, caller: &Caller, id: &str, patch: &WorkspacePatch) -> Result<WorkspaceView> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let before = workspace_named(store, id).await?;
            let mut after = before.row.clone();
            patch.apply(&mut after)?;
            let mut tx = store.tx();
            save_workspace(store, &mut tx, &before, after.clone());
            Ok(Change::new(tx, after.into()).audited("workspace.updated", &before.id).concerning(Some(id)))
        };
        Ok(command(store, caller, change).await?.value)
    }

    /// Its keys and deliveries stop at once, and a job erases its rows.
    pub async fn delete_workspace(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let named = workspace_named(store, id).await?;
        let change = || async {
            let workspace = workspace_named(store, id).await?;
            if workspace.id == OPERATOR {
                return Err(Error::invalid("the workspace operator is built in and cannot be deleted"));
            }
            let mut tx = store.tx();
            remove_workspace(&mut tx, &workspace, store.now());
            let work = Work::Erase(Erasure::new(workspace.uid.clone(), store.now()));
            tx.put(&Job::new(format!("erase#{}", workspace.uid), work, store.now()), Seen::ANYTHING);
            Ok(Change::new(tx, ()).audited("workspace.deleted", &workspace.id).concerning(Some(id)))
        };
        let answer = command(store, caller, change).await;
        store.forget_workspace(&named);
        answer.map(drop)
    }
}
