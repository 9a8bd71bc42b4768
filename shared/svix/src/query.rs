//! A request's query. Each route reads only the parameters that it takes.

use watchpost_domain::Invalid;
use watchpost_domain::svix::{MessageStatus, check_channel, check_name, is_status_code_class};
use watchpost_domain::text;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_service::Error;
use watchpost_service::svix::{MessageFilter, Order, PageQuery};

use crate::failure::Failure;

pub const MESSAGE_FILTERS: &[&str] = &["before", "after", "event_types", "channel", "tag", "with_content"];
const MAX_EVENT_TYPES: usize = 1000;

type Result<T> = std::result::Result<T, Failure>;

pub struct Query(Vec<(String, String)>);

fn refuse(invalid: Invalid) -> Failure {
    Failure::validation("query", &invalid.detail, "value_error")
}

impl Query {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    /// An empty one counts as left out.
    pub fn text(&self, name: &str) -> Option<String> {
        self.0.iter().find(|(own, value)| own == name && !value.is_empty()).map(|(_, value)| value.clone())
    }

    fn read<T>(&self, name: &str, remedy: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let unreadable = || Error::from(Invalid::new("generic_error", remedy).at(name)).into();
        self.text(name).map(|text| parse(&text).ok_or_else(unreadable)).transpose()
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.read(name, "give true or false", |text| text.to_ascii_lowercase().parse().ok())?.unwrap_or(default))
    }

    pub fn with_content(&self) -> Result<bool> {
        self.flag("with_content", true)
    }

    pub fn time(&self, name: &str) -> Result<Option<Timestamp>> {
        self.read(name, "give a time like 2027-01-31T12:00:00Z", |text| Moment::parse_start(text).ok().map(Into::into))
    }

    pub fn status(&self) -> Result<Option<MessageStatus>> {
        self.read("status", "give 0 to 4", |text| MessageStatus::numbered(text.parse().ok()?))
    }

    pub fn status_code_class(&self) -> Result<Option<u16>> {
        let class = |text: &str| text.parse().ok().filter(|class| is_status_code_class(*class));
        self.read("status_code_class", "give 0, 100, 200, 300, 400 or 500", class)
    }

    fn page(&self) -> Result<PageQuery> {
        let limit = self.read("limit", "give 1 to 250", |text| text.parse().ok())?;
        Ok(PageQuery { limit, iterator: self.text("iterator"), ..PageQuery::default() })
    }

    pub fn page_by_time(&self) -> Result<PageQuery> {
        Ok(PageQuery { before: self.time("before")?, after: self.time("after")?, ..self.page()? })
    }

    pub fn ordered_page(&self) -> Result<PageQuery> {
        let order = |text: &str| match text {
            "ascending" => Some(Order::Ascending),
            "descending" => Some(Order::Descending),
            _ => None,
        };
        Ok(PageQuery { order: self.read("order", "give ascending or descending", order)?, ..self.page()? })
    }

    pub fn messages(&self) -> Result<MessageFilter> {
        let channel = self.text("channel").map(|it| check_channel("channel", &it).map(str::to_owned));
        Ok(MessageFilter {
            event_types: self.event_types().map_err(refuse)?,
            channel: channel.transpose().map_err(refuse)?,
            tag: self.text("tag").map(|tag| text::tag("tag", &tag)).transpose().map_err(refuse)?,
        })
    }

    /// The libraries join them with commas, repeat the parameter, or write `event_types[]` or `event_types[0]`.
    fn event_types(&self) -> std::result::Result<Vec<String>, Invalid> {
        let given = self.0.iter().filter(|(name, _)| name.split('[').next() == Some("event_types"));
        let names: Vec<_> = given.flat_map(|(_, names)| names.split(',')).filter(|name| !name.is_empty()).collect();
        if names.len() > MAX_EVENT_TYPES {
            return Err(Invalid::field("event_types", format!("give at most {MAX_EVENT_TYPES}")));
        }
        names.into_iter().map(|name| check_name("event_types", name).map(str::to_owned)).collect()
    }
}
