//! Attempts, listed by message or by endpoint.
//!
//! An attempt is a line in its delivery's history. An endpoint's are found in two lists, which are read side by side: its
//! deliveries, for the prompt first successes, and its log, for all the others.

use serde::Serialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::Attempt;
use watchpost_domain::delivery::{Delivery, PROMPT};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EventId, sortable, time_at_start};
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{ATTEMPT_PREFIX, HasSvixId, MessageStatus, SvixId, status_code_class};
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::ports::{Index, IndexEntry, Item};
use watchpost_store::records::event::stream_source;
use watchpost_store::records::event_log::{EventLog, Walk};
use watchpost_store::records::reply::{KeptReply, expunge_reply, open_reply, reply_key};
use watchpost_store::tasks::all;
use watchpost_store::{Range, Scan, Store, keys, unless_unreadable};

use super::lookups::Lookups;
use super::page::{Page, PageFiller, PageQuery};
use super::{Application, MessageFilter, MessageOut};
use crate::command::{Change, command};
use crate::{Caller, Error, Result, Service};

const ATTEMPTS_PER_READ: usize = 32;
/// With up to this many messages under a tag, their attempts are read, and not all of the endpoint's.
const FEW_TAGGED: usize = 100;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttemptOut {
    id: String,
    msg_id: String,
    endpoint_id: String,
    url: String,
    response: String,
    response_status_code: u16,
    response_duration_ms: u64,
    status: u8,
    status_text: MessageStatus,
    /// 0 is scheduled, and 1 asked for.
    trigger_type: u8,
    timestamp: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    msg: Option<MessageOut>,
}

#[derive(Default)]
pub struct AttemptFilter {
    pub messages: MessageFilter,
    pub status: Option<MessageStatus>,
    pub status_code_class: Option<u16>,
    /// Its id or uid, in a list by message.
    pub endpoint: Option<String>,
    pub without_content: bool,
    pub with_msg: bool,
}

impl AttemptFilter {
    fn takes(&self, found: &Found) -> bool {
        self.messages.takes_type(&found.delivery.event.event_type)
            && self.status.is_none_or(|status| status == MessageStatus::of_attempt(found.attempt))
            && self.status_code_class.is_none_or(|class| class == status_code_class(found.attempt))
    }

    /// An attempt is listed once it has ended, so it has no other status than these.
    fn takes_any(&self) -> bool {
        matches!(self.status, None | Some(MessageStatus::Success | MessageStatus::Fail))
    }

    fn takes_successes(&self) -> bool {
        self.status.is_none_or(|status| status == MessageStatus::Success)
            && self.status_code_class.is_none_or(|class| class == 200)
    }
}

struct Found<'a> {
    delivery: &'a Delivery,
    number: u32,
    attempt: &'a Attempt,
}

fn attempts_of(delivery: &Delivery) -> impl Iterator<Item = (SvixId, Found<'_>)> {
    let found =
        move |(number, attempt)| (SvixId::of_attempt(delivery, number, attempt), Found { delivery, number, attempt });
    delivery.numbered_attempts().map(found)
}

fn attempt_named<'a>(deliveries: &'a [Delivery], name: &str) -> Result<(SvixId, Found<'a>)> {
    let id = SvixId::parse(ATTEMPT_PREFIX, name);
    deliveries.iter().flat_map(attempts_of).find(|(own, _)| Some(*own) == id).ok_or_else(|| Error::not_found("attempt"))
}

/// `None` if the filter leaves its message out.
async fn show(
    lookups: &Lookups<'_>,
    id: SvixId,
    found: &Found<'_>,
    filter: &AttemptFilter,
) -> Result<Option<AttemptOut>> {
    let Found { delivery, attempt, .. } = found;
    let with_content = !filter.without_content;
    let mut msg = None;
    if filter.messages.needs_event() || filter.with_msg {
        let event = lookups.messages(std::slice::from_ref(&delivery.event.id)).await?.pop().flatten();
        let Some(event) = event.filter(|event| filter.messages.takes(event)) else { return Ok(None) };
        if filter.with_msg {
            msg = Some(MessageOut::of(lookups.store, &event, with_content).await?);
        }
    }
    let endpoint = lookups.endpoint(&delivery.endpoint).await?;
    let status = MessageStatus::of_attempt(attempt);
    Ok(Some(AttemptOut {
        id: id.with_prefix(ATTEMPT_PREFIX),
        msg_id: delivery.event.id.svix_id(),
        endpoint_id: endpoint.as_ref().map_or_else(|| delivery.endpoint.svix_id(), |endpoint| endpoint.svix_id()),
        url: endpoint.map(|endpoint| endpoint.url_at(attempt.started_at).to_owned()).unwrap_or_default(),
        response: if with_content { response_to(lookups.store, found).await? } else { "{}".to_owned() },
        response_status_code: attempt.http_status.unwrap_or(0),
        response_duration_ms: attempt.duration().as_millis() as u64,
        status: status as u8,
        status_text: status,
        trigger_type: u8::from(delivery.id.created_at() != delivery.event.id.created_at()),
        timestamp: attempt.started_at,
        msg,
    }))
}

/// The reply if it was kept, or else what went wrong if nothing answered.
async fn response_to(store: &Store, Found { delivery, number, attempt }: &Found<'_>) -> Result<String> {
    let kept = store.load::<KeptReply>(&reply_key(&delivery.event.id, &delivery.id, *number)).await?;
    if let Some(kept) = kept {
        return Ok(unless_unreadable(open_reply(store, &kept).await)?.unwrap_or_default());
    }
    Ok(match (attempt.http_status, attempt.error, attempt.detail) {
        (None, Some(code), Some(detail)) => format!("{code}: {detail}"),
        (None, Some(code), None) => code.to_string(),
        _ => String::new(),
    })
}

/// Offers the page those that lie ahead and pass the filter. Returns whether it could take them all.
async fn offer_all(
    page: &mut PageFiller<AttemptOut>,
    lookups: &Lookups<'_>,
    mut attempts: Vec<(SvixId, Found<'_>)>,
    filter: &AttemptFilter,
) -> Result<bool> {
    attempts.retain(|(_, found)| filter.takes(found) && page.period.contains(&found.attempt.started_at));
    let attempts = page.ahead(attempts, page.start_id(ATTEMPT_PREFIX)?.as_ref());
    let mut rest = &attempts[..];
    while !rest.is_empty() {
        let some;
        (some, rest) = rest.split_at(page.wanted().min(ATTEMPTS_PER_READ).min(rest.len()));
        for shown in all(some.iter().map(|(id, found)| show(lookups, *id, found, filter))).await?.into_iter().flatten()
        {
            if !page.offer(shown.id.clone(), shown) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// `None` if there are more than a few.
async fn few_tagged(store: &Store, app: &Application, tag: &str, until: Timestamp) -> Result<Option<Vec<EventId>>> {
    let walk = Walk { since: Timestamp::EPOCH, until, newest_first: true, after: String::new() };
    let sources = [stream_source(Some(&app.tenant), app.tenant.mode)];
    let mut log = EventLog::of_tag(store, tag, &sources, walk, FEW_TAGGED);
    let (events, more) = log.page(FEW_TAGGED + 1, usize::MAX, |_| true).await?;
    Ok(more.is_none().then_some(events))
}

/// An endpoint's two lists, merged in order of time.
struct Places<'a> {
    deliveries: Option<Scan<'a, IndexEntry>>,
    log: Scan<'a, Item>,
    is_descending: bool,
}

impl<'a> Places<'a> {
    fn new(
        store: &'a Store,
        endpoint: &Endpoint,
        page: &PageFiller<AttemptOut>,
        filter: &AttemptFilter,
    ) -> Result<Self> {
        // A first success is listed up to this much before it began.
        let mut since = *page.period.start() - PROMPT;
        let mut until = *page.period.end();
        match page.start_id(ATTEMPT_PREFIX)? {
            Some(start) if page.is_descending => until = until.min(start.time),
            Some(start) => since = since.max(start.time),
            None => {}
        }
        let range = |first_at: fn(Timestamp) -> String| {
            page.rest_of(Range::all().from(&first_at(since)).to(&first_at(until + INSTANT)), None)
        };
        let needs_deliveries = filter.takes_successes() || endpoint.profile() == Profile::Native;
        let listed = keys::deliveries_to(&endpoint.tenant, &endpoint.id).partitions();
        Ok(Self {
            deliveries: needs_deliveries
                .then(|| store.scan_index(Index::Listed, listed, range(DeliveryId::first_at), page.limit)),
            log: store.scan(keys::attempts(&endpoint.id).partitions(), range(sortable), page.limit),
            is_descending: page.is_descending,
        })
    }

    /// The next time, and the ids of all the deliveries that have an attempt listed then.
    async fn next(&mut self) -> Result<Option<(Timestamp, Vec<String>)>> {
        let times = [self.next_delivery().await?, self.next_line().await?].into_iter().flatten();
        let Some(time) = (if self.is_descending { times.max() } else { times.min() }) else { return Ok(None) };
        let mut ids = Vec::new();
        while self.next_delivery().await? == Some(time)
            && let Some(deliveries) = &mut self.deliveries
        {
            ids.extend(deliveries.next().await?.map(|entry| entry.sort));
        }
        while self.next_line().await? == Some(time) {
            ids.extend(self.log.next().await?.and_then(|line| Some(line.key.sort.split_once('#')?.1.to_owned())));
        }
        Ok(Some((time, ids)))
    }

    async fn next_delivery(&mut self) -> Result<Option<Timestamp>> {
        let Some(deliveries) = &mut self.deliveries else { return Ok(None) };
        Ok(deliveries.peek().await?.and_then(|entry| DeliveryId::parse(&entry.sort)).map(|id| id.created_at()))
    }

    async fn next_line(&mut self) -> Result<Option<Timestamp>> {
        Ok(self.log.peek().await?.map(|line| time_at_start(&line.key.sort)))
    }
}

impl Service {
    pub async fn list_attempts_by_endpoint(
        &self,
        app: &Application,
        endpoint: &str,
        filter: &AttemptFilter,
        query: &PageQuery,
    ) -> Result<Page<AttemptOut>> {
        let store = &self.store;
        let mut page = PageFiller::by_time(query)?;
        let endpoint = app.endpoint(store, endpoint).await?;
        let mut places = Places::new(store, &endpoint, &page, filter)?;
        if !filter.takes_any() {
            return Ok(page.finish(true));
        }
        let lookups = Lookups::new(store, app);
        if let Some(tag) = &filter.messages.tag
            && let Some(events) = few_tagged(store, app, tag, *page.period.end()).await?
        {
            let deliveries = all(events.iter().map(|event| lookups.deliveries_to(event, &endpoint.id))).await?;
            let attempts = deliveries.iter().flatten().flat_map(attempts_of).collect();
            let done = offer_all(&mut page, &lookups, attempts, filter).await?;
            return Ok(page.finish(done));
        }
        loop {
            let mut listed = Vec::new();
            while listed.len() < page.wanted().max(ATTEMPTS_PER_READ)
                && let Some((time, ids)) = places.next().await?
            {
                listed.extend(ids.iter().map(|id| (time, keys::deliveries(&app.tenant).key(id))));
            }
            let (times, keys): (Vec<_>, Vec<_>) = listed.into_iter().unzip();
            let Some(&last_time) = times.last() else { return Ok(page.finish(true)) };
            let items = lookups.items(&keys).await?;
            let open = |(time, item)| Some((time, store.readable::<Delivery>(item).next()?.row));
            let deliveries: Vec<_> = times.into_iter().zip(&items).filter_map(open).collect();
            let attempts = deliveries.iter().flat_map(|(time, it)| attempts_of(it).filter(|(id, _)| id.time == *time));
            let attempts = attempts.collect();
            if !offer_all(&mut page, &lookups, attempts, filter).await? {
                return Ok(page.finish(false));
            }
            if lookups.is_spent() {
                let edge = if page.is_descending { SvixId::first_at(last_time) } else { SvixId::last_at(last_time) };
                return Ok(page.cut_short(edge.with_prefix(ATTEMPT_PREFIX)));
            }
        }
    }

    pub async fn list_attempts_by_message(
        &self,
        app: &Application,
        message: &str,
        filter: &AttemptFilter,
        query: &PageQuery,
    ) -> Result<Page<AttemptOut>> {
        let store = &self.store;
        let mut page = PageFiller::by_time(query)?;
        let event = app.message(store, message).await?;
        let lookups = Lookups::new(store, app);
        let deliveries = match &filter.endpoint {
            Some(name) => lookups.deliveries_to(&event.id, &app.endpoint(store, name).await?.id).await?,
            None => lookups.deliveries_of(&event.id).await?,
        };
        let attempts = deliveries.iter().filter(|_| filter.messages.takes(&event)).flat_map(attempts_of).collect();
        let done = offer_all(&mut page, &lookups, attempts, filter).await?;
        Ok(page.finish(done))
    }

    pub async fn get_attempt(&self, app: &Application, message: &str, name: &str) -> Result<AttemptOut> {
        let lookups = Lookups::new(&self.store, app);
        let deliveries = lookups.deliveries_of(&app.message(&self.store, message).await?.id).await?;
        let (id, found) = attempt_named(&deliveries, name)?;
        show(&lookups, id, &found, &AttemptFilter::default()).await?.ok_or_else(|| Error::not_found("attempt"))
    }

    pub async fn expunge_attempt(&self, operator: &Caller, app: &Application, message: &str, name: &str) -> Result<()> {
        operator.operator(Scope::Admin)?;
        let store = &self.store;
        let deliveries = Lookups::new(store, app).deliveries_of(&app.message(store, message).await?.id).await?;
        let (_, Found { delivery, number, attempt }) = attempt_named(&deliveries, name)?;
        let change = || async {
            let mut tx = store.tx();
            expunge_reply(store, &mut tx, delivery, number, attempt.http_status.unwrap_or(0)).await?;
            Ok(Change::new(tx, ()).audited("reply.erased", &delivery.id).concerning(Some(&app.workspace.id)))
        };
        command(store, operator, change).await.map(drop)
    }
}
