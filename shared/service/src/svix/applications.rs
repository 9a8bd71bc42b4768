//! Applications, which are workspaces.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, Tenant, WorkspaceUid};
use watchpost_domain::json::present;
use watchpost_domain::metadata::{self, Metadata};
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{HasSvixId, SvixId, check_imported_id, check_text, check_uid};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Index;
use watchpost_store::records::endpoint::update_endpoint;
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::records::workspace::{Workspace, add_workspace, load_workspace_uid, save_workspace};
use watchpost_store::tasks::{all, rare};
use watchpost_store::{Range, Row, Store, Stored, keys};

use super::page::{Order, Page, PageFiller, PageQuery};
use super::{Edit, Saved, found};
use crate::command::{Change, command};
use crate::input::in_range;
use crate::workspaces::{OPERATOR, claim_name, workspace_named, workspace_of, workspace_uid};
use crate::{Caller, Error, RefusalKind, Result, Service};

/// The application in a request's path, with a caller for its customers' use cases.
pub struct Application {
    pub(super) caller: Caller,
    pub(super) tenant: Tenant,
    pub(super) workspace: Workspace,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ApplicationFields {
    #[serde(deserialize_with = "present")]
    name: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    uid: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    throttle_rate: Option<Option<i64>>,
    #[serde(deserialize_with = "present")]
    rate_limit: Option<Option<i64>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    metadata: Option<Option<Metadata>>,
    /// Ours, for an import: the id that it is to keep.
    imported_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApplicationOut {
    id: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    uid: Option<String>,
    throttle_rate: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate_limit: Option<u16>,
    #[schema(value_type = HashMap<String, String>)]
    metadata: Metadata,
    created_at: Timestamp,
    updated_at: Timestamp,
    /// Ours: whether an import made it.
    #[serde(default, skip_serializing_if = "Not::not")]
    imported: bool,
}

impl ApplicationOut {
    fn of(workspace: &Workspace) -> Self {
        let id = workspace.svix_id();
        // An imported id tells when Svix made it.
        let created_at = SvixId::parse(WorkspaceUid::SVIX_PREFIX, &id).map_or(workspace.created_at, |id| id.time);
        Self {
            imported: id != workspace.uid.svix_id(),
            id,
            name: workspace.name.clone(),
            uid: workspace.svix_uid().map(str::to_owned),
            throttle_rate: workspace.extras.rate_limit,
            rate_limit: workspace.extras.rate_limit,
            metadata: workspace.extras.metadata.clone(),
            created_at,
            updated_at: workspace.extras.updated_at.unwrap_or(created_at),
        }
    }
}

pub(super) fn read_throttle_rate(rate: Option<&i64>) -> Result<Option<u16>> {
    rate.map(|rate| in_range("throttleRate", *rate, 1..=u16::MAX)).transpose()
}

impl ApplicationFields {
    fn uid(&self) -> Option<&str> {
        self.uid.as_ref()?.as_deref()
    }

    fn apply(&self, edit: Edit, workspace: &mut Workspace) -> Result<()> {
        if let Some(name) = edit.required("name", &self.name)? {
            if name.is_empty() {
                return Err(Error::invalid_field("name", "give at least one character"));
            }
            workspace.name = check_text("name", name)?.to_owned();
        }
        match (workspace.extras.profile, edit.of(&self.uid)) {
            (Profile::Svix, Some(_)) => workspace.extras.alias = check_uid::<WorkspaceUid>("uid", self.uid())?,
            (Profile::Native, Some(Some(uid))) if *uid != workspace.id => {
                return Err(Error::invalid_field(
                    "uid",
                    "it is the id of a workspace that was made natively, and stays",
                ));
            }
            _ => {}
        }
        if let Some(rate) = edit.of_either(&self.throttle_rate, &self.rate_limit) {
            workspace.extras.rate_limit = read_throttle_rate(rate)?;
        }
        if let Some(metadata) = edit.of(&self.metadata) {
            workspace.extras.metadata = metadata::checked(metadata)?;
        }
        Ok(())
    }

    fn to_workspace(&self, store: &Store) -> Result<Workspace> {
        let uid = store.new_id(WorkspaceUid::new);
        let id = check_imported_id::<WorkspaceUid>(self.imported_id.as_deref())?.unwrap_or_else(|| uid.svix_id());
        let mut workspace = Workspace::new(uid, &id, store.now());
        workspace.extras.profile = Profile::Svix;
        self.apply(Edit::Replace, &mut workspace)?;
        Ok(workspace)
    }
}

fn no_application() -> Error {
    Error::not_found("application")
}

/// By its id or its uid. The workspace `operator` is none.
pub async fn application_named(store: &Store, name: &str) -> Result<Stored<Workspace>> {
    found(workspace_named(store, name).await)?.filter(|workspace| workspace.id != OPERATOR).ok_or_else(no_application)
}

impl Application {
    fn for_operator(operator: &Caller, workspace: Workspace) -> Self {
        let tenant = Tenant { workspace: workspace.uid.clone(), mode: Mode::Live };
        Self { caller: operator.acting_in(tenant.clone(), &workspace.id), tenant, workspace }
    }

    pub fn view(&self) -> Result<ApplicationOut> {
        self.caller.readable_endpoints()?;
        Ok(ApplicationOut::of(&self.workspace))
    }

    /// Whether its endpoints are those of the operational webhooks.
    pub(super) fn is_operational(&self) -> bool {
        self.tenant.is_operator()
    }
}

impl Service {
    /// To a customer, any application but its own does not exist.
    pub async fn application(&self, caller: &Caller, name: &str) -> Result<Application> {
        let Some(tenant) = &caller.tenant else {
            caller.operator(Scope::Read)?;
            return Ok(Application::for_operator(caller, application_named(&self.store, name).await?.row));
        };
        if tenant.mode == Mode::Test {
            let reason = "an application is a live workspace; use a key that starts with wp_live_";
            return Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason));
        }
        let workspace = workspace_of(&self.store, tenant).await?.row;
        let is_named = workspace.svix_id() == name || workspace.svix_uid() == Some(name);
        if !is_named || tenant.is_operator() {
            return Err(no_application());
        }
        Ok(Application { caller: caller.clone(), tenant: tenant.clone(), workspace })
    }

    /// What has the endpoints of the operational webhooks.
    pub async fn operational_application(&self, caller: &Caller) -> Result<Application> {
        caller.operator(Scope::Read)?;
        Ok(Application::for_operator(caller, workspace_named(&self.store, OPERATOR).await?.row))
    }

    /// For a request that may bring the application that it names. It may go by what was so three seconds ago.
    pub(crate) async fn application_or_new(
        &self,
        caller: &Caller,
        name: &str,
        new: Option<&ApplicationFields>,
    ) -> Result<WorkspaceUid> {
        let store = &self.store;
        match (found(store.recent_workspace_uid(name, || workspace_uid(store, name)).await)?, new) {
            (Some(uid), _) if uid != WorkspaceUid::operator() => Ok(uid),
            (None, Some(new)) => rare(self.create_named(caller, name, new)).await,
            _ => Err(no_application()),
        }
    }

    async fn create_named(&self, caller: &Caller, name: &str, new: &ApplicationFields) -> Result<WorkspaceUid> {
        let refuse = |code, reason| Err(Invalid::new(code, reason).at("uid").at("application").into());
        match new.uid() {
            None => return refuse("application_uid_missing", "give the uid that is in the path"),
            Some(uid) if uid != name => return refuse("application_uid_mismatch", "give the uid that is in the path"),
            Some(_) => {}
        }
        // The request's idempotency key is for what it goes on to do.
        let caller = Caller { idempotency: None, ..caller.clone() };
        self.create_application(&caller, new, true).await.map_err(|error| error.at("application"))?;
        workspace_uid(&self.store, name).await
    }

    pub async fn create_application(
        &self,
        caller: &Caller,
        fields: &ApplicationFields,
        get_if_exists: bool,
    ) -> Result<Saved<ApplicationOut>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let workspace = fields.to_workspace(store)?;
            let mut tx = store.tx();
            if let Some(uid) = fields.uid().filter(|_| get_if_exists)
                && let Some(existing) = found(application_named(store, uid).await)?
            {
                return Ok(Change::new(tx, Saved { value: ApplicationOut::of(&existing), is_new: false }));
            }
            for name in workspace.names() {
                claim_name(store, name).await?;
            }
            add_workspace(&mut tx, &workspace);
            let saved = Saved { value: ApplicationOut::of(&workspace), is_new: true };
            Ok(Change::new(tx, saved).audited("workspace.created", &workspace.id).concerning(Some(&workspace.id)))
        };
        match command(store, caller, change).await {
            // Another request has made it between the two looks.
            Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::Conflict && get_if_exists => {
                Ok(command(store, caller, change).await?.value)
            }
            answer => Ok(answer?.value),
        }
    }

    pub async fn edit_application(
        &self,
        caller: &Caller,
        name: &str,
        fields: &ApplicationFields,
        edit: Edit,
    ) -> Result<Saved<ApplicationOut>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let named = match found(application_named(store, name).await)? {
            None if edit == Edit::Replace => return self.create_application(caller, fields, false).await,
            named => named.ok_or_else(no_application)?,
        };
        let change = || async {
            let before = application_named(store, &named.id).await?;
            let mut after = before.row.clone();
            fields.apply(edit, &mut after)?;
            after.extras.updated_at = Some(store.now());
            if let Some(alias) = after.extras.alias.as_ref().filter(|_| after.extras.alias != before.extras.alias) {
                claim_name(store, alias).await?;
            }
            let view = ApplicationOut::of(&after);
            let mut tx = store.tx();
            save_workspace(store, &mut tx, &before, after);
            Ok(Change::new(tx, view).audited("workspace.updated", &before.id).concerning(Some(&before.id)))
        };
        let answer = command(store, caller, change).await;
        store.forget_workspace(&named);
        let view = answer?.value;
        if edit.of_either(&fields.throttle_rate, &fields.rate_limit).is_some() {
            pass_rate_limit_on(store, &named).await?;
        }
        Ok(Saved { value: view, is_new: false })
    }

    pub async fn delete_application(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        self.delete_workspace(caller, &application_named(&self.store, name).await?.id).await
    }

    pub async fn list_applications(&self, caller: &Caller, query: &PageQuery) -> Result<Page<ApplicationOut>> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let mut page = PageFiller::ordered(query, Order::Ascending)?;
        let mut start = page.start_as::<WorkspaceUid>()?;
        // A caller may go on from an imported id, which says nothing of where its row lies.
        if let Some(id) = &page.start {
            start = load_workspace_uid(store, id).await?.or(start);
        }
        let range = page.rest_of(Range::all(), start.as_ref().map(WorkspaceUid::as_str));
        let mut scan = store.scan_index(Index::Listed, vec![keys::WORKSPACE_LIST.to_owned()], range, page.limit);
        loop {
            let keys: Vec<_> = scan.take(page.wanted()).await?.into_iter().map(|entry| entry.item).collect();
            if keys.is_empty() {
                return Ok(page.finish(true));
            }
            let items = store.items(&keys).await?;
            for workspace in store.readable::<Workspace>(items.iter().flatten()).filter(|it| it.id != OPERATOR) {
                if !page.offer(workspace.uid.svix_id(), ApplicationOut::of(&workspace)) {
                    return Ok(page.finish(false));
                }
            }
        }
    }
}

/// Gives its `svix` endpoints the application's limit as it is now. If this fails, so does the request, whose repeat
/// finishes it.
async fn pass_rate_limit_on(store: &Store, workspace: &Workspace) -> Result<()> {
    let tenant = Tenant { workspace: workspace.uid.clone(), mode: Mode::Live };
    let limit = workspace_of(store, &tenant).await?.extras.rate_limit;
    let lookups = SubscriptionLookups::new(store, store.now());
    let endpoints = lookups
        .select(&tenant, |endpoint| {
            let mut throttled = endpoint.clone();
            throttled.throttle(limit, store.now());
            endpoint.profile() == Profile::Svix && throttled != *endpoint
        })
        .await?;
    let keys: Vec<_> = endpoints.iter().map(Row::key).collect();
    all(keys.iter().map(|key| update_endpoint(store, key, |endpoint| endpoint.throttle(limit, store.now())))).await?;
    Ok(())
}
