//! The operator creates, changes, lists and deletes workspaces.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::json::present;
use watchpost_domain::plan::Plan;
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;

use super::Workspace;
use super::erase::Erase;
use crate::access::Caller;
use crate::command::{Change, Created};
use crate::input::patched;
use crate::jobs::{Job, Work};
use crate::listing::{Listing, Pager, Paging};
use crate::ports::Index;
use crate::store::{Range, Row, Seen, Tx, keys};
use crate::{Answer, Error, Result, Service};

const OPERATOR: &str = "operator";

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspace {
    pub name: String,
    /// The operator's own id for this customer. One is made if it is left out.
    pub id: Option<String>,
    /// Where notices about failing endpoints are mailed.
    pub contact_email: Option<String>,
    #[schema(value_type = Option<Plan>)]
    pub plan: Option<Map<String, Value>>,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspacePatch {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "present")]
    pub contact_email: Option<Option<String>>,
    /// Merged into the current plan.
    #[schema(value_type = Option<Plan>)]
    pub plan: Option<Map<String, Value>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Workspace)]
pub struct WorkspaceView {
    pub id: String,
    pub name: String,
    pub contact_email: Option<String>,
    pub plan: Plan,
    pub created_at: Timestamp,
}

impl Workspace {
    fn new(uid: WorkspaceUid, id: &str, created_at: Timestamp) -> Self {
        Self {
            uid,
            id: id.into(),
            name: id.into(),
            contact_email: None,
            created_at,
            plan: Plan::default(),
            slots: Default::default(),
            standing_since: Timestamp::EPOCH,
            stripe: Default::default(),
            extras: Default::default(),
        }
    }

    fn create(&self, tx: &mut Tx) {
        tx.put_at(keys::workspace_name(&self.id), &self.uid, Seen::ABSENT, None);
        tx.put(self, Seen::ABSENT);
    }

    fn apply(&mut self, patch: &WorkspacePatch) -> Result<()> {
        if let Some(name) = &patch.name {
            self.name = text::line("name", name, 200)?.to_owned();
        }
        if let Some(email) = &patch.contact_email {
            self.contact_email =
                email.as_deref().map(|email| text::email("contact_email", email)).transpose()?.map(Into::into);
        }
        if let Some(plan) = &patch.plan {
            self.plan = patched("plan", &self.plan, plan)?;
            self.plan.check().map_err(|invalid| invalid.at("plan"))?;
        }
        Ok(())
    }

    fn view(self) -> WorkspaceView {
        let Self { id, name, contact_email, plan, created_at, .. } = self;
        WorkspaceView { id, name, contact_email, plan, created_at }
    }
}

impl Service {
    pub(crate) async fn create_operator_workspace(&self) -> Result<()> {
        let mut tx = self.store.tx();
        Workspace::new(WorkspaceUid::operator(), OPERATOR, self.now()).create(&mut tx);
        self.store.commit_unless_present(tx).await
    }

    pub async fn create_workspace(&self, caller: &Caller, input: NewWorkspace) -> Result<Answer<WorkspaceView>> {
        caller.operator(Scope::Admin)?;
        let patch =
            WorkspacePatch { name: Some(input.name), contact_email: Some(input.contact_email), plan: input.plan };
        let plan = || async {
            let uid = WorkspaceUid::new(self.now(), self.random());
            let made_id = format!("ws_{}", &uid.as_str()[1..]);
            let id = text::name("id", input.id.as_deref().unwrap_or(&made_id))?;
            let mut workspace = Workspace::new(uid, id, self.now());
            workspace.apply(&patch)?;
            if self.store.item(&keys::workspace_name(id)).await?.is_some() {
                return Err(Error::conflict("workspace_exists", format!("id: there is a workspace {id} already")));
            }
            let (mut tx, created) = (self.store.tx(), Created::Row(workspace.key()));
            workspace.create(&mut tx);
            Ok(Change::new(tx, workspace.view()).creating(created))
        };
        self.command(caller, plan).await
    }

    pub async fn get_workspace(&self, caller: &Caller, id: &str) -> Result<WorkspaceView> {
        caller.operator(Scope::Admin)?;
        Ok(self.workspace_named(id).await?.row.view())
    }

    pub async fn list_workspaces(&self, caller: &Caller, paging: &Paging) -> Result<Listing<WorkspaceView>> {
        caller.operator(Scope::Admin)?;
        self.list_each_workspace(paging, |workspace| async { Ok(workspace.view()) }).await
    }

    pub(super) async fn list_each_workspace<T: Serialize, F: Future<Output = Result<T>>>(
        &self,
        paging: &Paging,
        view: impl Fn(Workspace) -> F,
    ) -> Result<Listing<T>> {
        let mut pager = Pager::new(paging)?;
        let partition = vec![keys::WORKSPACE_LIST.to_owned()];
        let mut scan = self.store.scan_index(Index::Listed, partition, pager.rest_of(Range::all()), pager.limit);
        let (entries, after) = scan.page(pager.limit).await?;
        let keys: Vec<_> = entries.into_iter().map(|entry| entry.item).collect();
        let items = self.store.items(&keys).await?;
        let workspaces = self.store.readable::<Workspace>(items.iter().flatten());
        let (uids, views): (Vec<_>, Vec<_>) = workspaces.map(|stored| (stored.uid.clone(), view(stored.row))).unzip();
        for (uid, view) in uids.iter().zip(crate::store::all(views).await?) {
            pager.offer(uid.as_str(), view);
        }
        after.iter().for_each(|after| pager.pass(after));
        Ok(pager.finish(after.is_some()))
    }

    pub async fn update_workspace(&self, caller: &Caller, id: &str, patch: &WorkspacePatch) -> Result<WorkspaceView> {
        caller.operator(Scope::Admin)?;
        let plan = || async {
            let (before, mut tx) = (self.workspace_named(id).await?, self.store.tx());
            let mut after = before.row.clone();
            after.apply(patch)?;
            self.save_workspace(&mut tx, &before, after.clone());
            Ok(Change::new(tx, after.view()))
        };
        Ok(self.command(caller, plan).await?.value)
    }

    /// Its keys and deliveries stop at once, and a job erases its rows.
    pub async fn delete_workspace(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let plan = || async {
            let (workspace, mut tx) = (self.workspace_named(id).await?, self.store.tx());
            if workspace.id == OPERATOR {
                return Err(Error::invalid("the workspace operator is built in and cannot be deleted"));
            }
            tx.delete(workspace.key(), workspace.seen);
            tx.delete(keys::workspace_name(&workspace.id), Seen::ANYTHING);
            let work = Work::Erase(Erase::new(workspace.uid.clone(), self.now()));
            tx.put(&Job::internal(format!("erase#{}", workspace.uid), work, self.now()), Seen::ANYTHING);
            Ok(Change::new(tx, ()))
        };
        self.command(caller, plan).await.map(drop)
    }
}
