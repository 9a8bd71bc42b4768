//! The fields of a query string or a posted form.

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use watchpost_domain::ids::digest;
use watchpost_service::{Error, Result, compute};

/// Enough to tick every item of a watch.
const MAX_FIELDS: usize = 2000;
/// For all but GeoJSON. Lists are split into many small strings, which take far more memory than their text.
const MAX_FIELD_BYTES: usize = 256 * 1024;

/// Unpacking a workbook is slow however small it is, so it counts as a large input.
const AS_LARGE_INPUT: usize = usize::MAX;

/// The one field whose file is kept as bytes.
pub const SPREADSHEET: &str = "spreadsheet";

#[derive(Clone, Debug, Default)]
pub struct Fields {
    pairs: Vec<(String, String)>,
    /// Set if a file was chosen, even an empty one.
    pub spreadsheet: Option<Bytes>,
}

impl Fields {
    pub fn of_query(uri: &Uri) -> Self {
        Self::url_encoded(uri.query().unwrap_or_default().as_bytes())
    }

    pub async fn of_body(request: Request, max_bytes: usize) -> Result<Self> {
        let (head, body) = request.into_parts();
        let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let boundary = content_type.and_then(|value| multer::parse_boundary(value).ok());
        let too_large = |_| Error::too_large(t!("form-too-large", most = max_bytes / 1024));
        let body = to_bytes(body, max_bytes).await.map_err(too_large)?;
        watchpost_http::check_not_compressed(&head.headers, &body)?;
        let fields = match boundary {
            None => Self::url_encoded(&body),
            Some(boundary) => {
                Self::multipart(body.into(), boundary).await.map_err(|_| Error::invalid(t!("form-damaged")))?
            }
        };
        let is_too_long = |(name, value): &&(String, String)| {
            value.len() > MAX_FIELD_BYTES && !matches!(name.as_str(), "polygon" | "area" | "file")
        };
        match fields.pairs.iter().find(is_too_long) {
            Some(_) => Err(Error::too_large(t!("field-too-large", most = MAX_FIELD_BYTES / 1024))),
            None if fields.pairs.len() > MAX_FIELDS => Err(Error::too_large(t!("too-many-fields", most = MAX_FIELDS))),
            None => Ok(fields),
        }
    }

    fn url_encoded(bytes: &[u8]) -> Self {
        let mut fields = Self::default();
        form_urlencoded::parse(bytes).take(MAX_FIELDS + 1).for_each(|(name, value)| fields.add(&name, &value));
        fields
    }

    /// Any other file than the spreadsheet is read as text, in the encoding that its byte-order mark names.
    async fn multipart(body: Body, boundary: String) -> multer::Result<Self> {
        let mut parts = multer::Multipart::new(body.into_data_stream(), boundary);
        let mut fields = Self::default();
        while fields.pairs.len() <= MAX_FIELDS
            && let Some(part) = parts.next_field().await?
        {
            let name = part.name().unwrap_or_default().to_owned();
            if name != SPREADSHEET {
                fields.add(&name, &part.text().await?);
            } else if part.file_name().is_some_and(|name| !name.is_empty()) {
                fields.spreadsheet = Some(part.bytes().await?);
            }
        }
        Ok(fields)
    }

    pub fn add(&mut self, name: &str, value: &str) {
        self.pairs.push((name.to_owned(), tidy(value)));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.pairs.retain(|(other, _)| other != name);
        self.add(name, value);
    }

    /// Every value that is not blank.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs
            .iter()
            .filter(move |(other, value)| other == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|other| other == value)
    }

    /// A typed or pasted list, parted by spaces, line breaks, commas or semicolons.
    pub fn words(&self, name: &str) -> impl Iterator<Item = &str> {
        self.text(name).split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty())
    }

    /// What `read` makes of the spreadsheet, if one was chosen.
    pub async fn read_spreadsheet<T: Send + 'static>(
        &self,
        read: impl FnOnce(&[u8]) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(bytes) = self.spreadsheet.clone() else { return Ok(None) };
        compute(AS_LARGE_INPUT, move || read(&bytes)).await.map(Some)
    }

    pub fn fingerprint(&self) -> String {
        let texts = self.pairs.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]);
        let parts: Vec<_> = texts.chain(self.spreadsheet.as_deref()).collect();
        hex::encode(digest(&parts))
    }
}

/// Text as it would come back from a form: browsers send every line break as CRLF.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}

/// `path` with the parameters that have a value.
pub fn link(path: &str, parameters: &[(&str, Option<&str>)]) -> String {
    let present = parameters.iter().filter_map(|(name, value)| Some((name, (*value)?)));
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(present).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}
