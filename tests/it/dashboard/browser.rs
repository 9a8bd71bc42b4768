//! A browser without JavaScript, and the pages that it gets.

use std::collections::btree_map::{BTreeMap, Entry};

use axum::body::Body;
use axum::http::Request;
use serde_json::Value;
use watchpost_tests::app::App;
use watchpost_tests::client::{Client, Reply};

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Browser {
    pub client: Client,
    pub cookie: String,
    /// What it sends with every request.
    pub headers: Vec<(&'static str, &'static str)>,
}

pub struct Page {
    pub reply: Reply,
    pub html: String,
}

impl Page {
    pub fn header(&self, name: &str) -> &str {
        self.reply.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The rest of each attribute that begins with `start`.
    pub fn values(&self, start: &str) -> Vec<String> {
        self.html.split(start).skip(1).map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&")).collect()
    }

    /// What it says in words, in its text and in the attributes that are shown or read out. Code is left out.
    pub fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        let mut in_code = false;
        for (tag, text) in self.html.split('<').filter_map(|part| part.split_once('>')) {
            let name = tag.split(' ').next().unwrap();
            if ["code", "pre", "textarea"].contains(&name.trim_start_matches('/')) {
                in_code = !name.starts_with('/');
            }
            texts.extend(["title", "aria-label", "alt"].iter().filter_map(|name| attribute(tag, name)));
            texts.extend((!in_code).then(|| text.trim().to_owned()));
        }
        texts
    }

    /// Where the rows of its lists lead.
    pub fn rows(&self) -> Vec<String> {
        self.values("class=\"row-link\" href=\"")
    }

    pub fn field(&self, name: &str) -> String {
        self.values(&format!("name=\"{name}\" value=\"")).pop().unwrap_or_else(|| panic!("no {name}: {}", self.html))
    }

    #[track_caller]
    pub fn assert_shows(&self, status: u16, words: &str) {
        assert!(self.reply.status == status && self.html.contains(words), "{}: {}", self.reply.status, self.html);
    }

    #[track_caller]
    pub fn assert_lacks(&self, words: &str) {
        assert!(!self.html.contains(words), "{words}: {}", self.html);
    }

    /// What its map is given to draw.
    pub fn map(&self) -> Value {
        serde_json::from_str(&attribute(&self.html, "data-map").unwrap()).unwrap()
    }

    pub fn asks_to_sign_in(&self) -> bool {
        self.reply.status == 303 && self.header("location").split('?').next().unwrap().ends_with("/sign-in")
    }
}

impl Browser {
    pub fn new(app: &App) -> Self {
        Self { client: app.admin.with_key(""), cookie: String::new(), headers: Vec::new() }
    }

    pub async fn with_key(app: &App, key: &str) -> Self {
        Self::new(app).enter("/dashboard/sign-in", &[("key", key)]).await
    }

    pub async fn in_console(app: &App, operator_key: &str) -> Self {
        Self::new(app).enter("/console/sign-in", &[("key", operator_key)]).await
    }

    /// A page that every sign-in may see.
    fn plain_page(&self) -> &'static str {
        if self.cookie.starts_with("watchpost_console=") { "/console/sources" } else { "/dashboard/usage" }
    }

    pub async fn enter(self, path: &str, fields: Pairs<'_>) -> Self {
        let page = self.post(path, fields, &[]).await;
        page.assert_shows(303, "");
        Self { cookie: page.header("set-cookie").split(';').next().unwrap().to_owned(), ..self }
    }

    pub async fn send(&self, method: &str, path: &str, body: impl Into<Body>, headers: Pairs<'_>) -> Page {
        let request = Request::builder().method(method).uri(path).header("cookie", &self.cookie);
        let headers = headers.iter().chain(&self.headers);
        let request = headers.fold(request, |request, (name, value)| request.header(*name, *value));
        let reply = self.client.send(request.body(body.into()).unwrap()).await;
        Page { html: String::from_utf8_lossy(&reply.body).into(), reply }
    }

    pub async fn get(&self, path: &str) -> Page {
        self.send("GET", path, String::new(), &[]).await
    }

    pub async fn post(&self, path: &str, fields: Pairs<'_>, headers: Pairs<'_>) -> Page {
        self.send("POST", path, encode(fields), headers).await
    }

    /// Posts with the hidden fields of a fresh form.
    pub async fn post_form(&self, path: &str, fields: Pairs<'_>) -> Page {
        let form = self.get(self.plain_page()).await;
        let csrf = form.field("csrf");
        let once = form.field("once");
        self.post(path, &[&[("csrf", &*csrf), ("once", &*once)], fields].concat(), &[]).await
    }

    /// The same, and follows the redirect.
    pub async fn submit(&self, path: &str, fields: Pairs<'_>) -> Page {
        let page = self.post_form(path, fields).await;
        if page.reply.status == 303 { self.get(page.header("location")).await } else { page }
    }

    /// The same with a spreadsheet, as a multipart form.
    pub async fn upload(&self, path: &str, fields: Pairs<'_>, file: &[u8]) -> Page {
        let form = self.get(self.plain_page()).await;
        let tokens = [("csrf", form.field("csrf")), ("once", form.field("once"))];
        let mut body = String::new();
        for (name, value) in tokens.iter().map(|(name, value)| (*name, value.as_str())).chain(fields.iter().copied()) {
            body += &format!("--edge\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
        }
        body += "--edge\r\nContent-Disposition: form-data; name=\"spreadsheet\"; filename=\"a.csv\"\r\n\r\n";
        let body = [body.as_bytes(), file, b"\r\n--edge--\r\n"].concat();
        let page = self.send("POST", path, body, &[("content-type", "multipart/form-data; boundary=edge")]).await;
        if page.reply.status == 303 { self.get(page.header("location")).await } else { page }
    }

    /// Presses the first button with these words, which sends its form's hidden fields.
    pub async fn press(&self, page: &Page, words: &str) -> Page {
        let mut forms = page.html.split("<form").skip(1).map(|rest| rest.split("</form>").next().unwrap());
        let form = forms.find(|form| form.contains(words)).unwrap_or_else(|| panic!("no {words}: {}", page.html));
        let button = form.split("<button").skip(1).find(|button| button.contains(words)).unwrap();
        let tags =
            form.split("<input type=\"hidden\"").skip(1).chain([button]).map(|tag| tag.split('>').next().unwrap());
        let fields: Vec<_> = tags.filter_map(|tag| Some((attribute(tag, "name")?, attribute(tag, "value")?))).collect();
        let fields: Vec<_> = fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        self.post(&attribute(form, "action").unwrap(), &fields, &[]).await
    }

    /// Every page that links lead to, by its address. Each must open.
    pub async fn crawl(&self) -> BTreeMap<String, Page> {
        let mut pages = BTreeMap::new();
        let mut links = vec![self.plain_page().rsplit_once('/').unwrap().0.to_owned()];
        while let Some(link) = links.pop() {
            if let Entry::Vacant(unseen) = pages.entry(link.clone()) {
                let page = self.get(&link).await;
                assert!(matches!(page.reply.status, 200 | 303) && !page.asks_to_sign_in(), "{link}: {}", page.html);
                links.extend(
                    page.values("href=\"/").into_iter().map(|rest| format!("/{}", rest.split('#').next().unwrap())),
                );
                links.extend(page.reply.headers.contains_key("location").then(|| page.header("location").to_owned()));
                unseen.insert(page);
            }
        }
        pages
    }
}

fn encode(fields: Pairs<'_>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The value of the first attribute of this name.
fn attribute(html: &str, name: &str) -> Option<String> {
    let value = html.split_once(&format!(" {name}=\""))?.1.split('"').next()?;
    Some(value.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}
