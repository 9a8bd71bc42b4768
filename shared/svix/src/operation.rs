//! One method of one path. The router and the OpenAPI document are both made from these.

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa::openapi::{RefOr, Schema};
use watchpost_service::Service;

pub struct Operation {
    pub method: Method,
    /// Under the API's root.
    pub path: String,
    pub summary: &'static str,
    pub handler: MethodRouter<Service>,
    pub parameters: Vec<&'static str>,
    pub body: Option<Value>,
    pub status: u16,
    pub answer: Option<Value>,
    /// Those that `body` and `answer` refer to.
    pub schemas: Vec<(String, RefOr<Schema>)>,
}

/// `request` is the method and the path. It answers 204 unless it is told otherwise.
pub fn operation<T: 'static>(request: &str, summary: &'static str, handler: impl Handler<T, Service>) -> Operation {
    let (method, path) = request.split_once(' ').expect("a method and a path");
    let method: Method = method.parse().expect("a method");
    Operation {
        handler: on(MethodFilter::try_from(method.clone()).expect("a usual method"), handler),
        method,
        path: path.to_owned(),
        summary,
        parameters: Vec::new(),
        body: None,
        status: 204,
        answer: None,
        schemas: Vec::new(),
    }
}

impl Operation {
    pub fn with(mut self, parameters: &[&'static str]) -> Self {
        self.parameters.extend(parameters);
        self
    }

    pub fn takes<T: ToSchema>(mut self) -> Self {
        self.body = Some(self.refer_to::<T>());
        self
    }

    pub fn answers<T: ToSchema>(mut self, status: u16) -> Self {
        (self.status, self.answer) = (status, Some(self.refer_to::<T>()));
        self
    }

    pub fn answers_an_object(self, status: u16) -> Self {
        Self { status, answer: Some(json!({"type": "object"})), ..self }
    }

    pub fn lists<T: ToSchema>(mut self) -> Self {
        let fields = json!({"data": {"type": "array", "items": self.refer_to::<T>()}, "done": {"type": "boolean"},
            "iterator": {"type": ["string", "null"]}, "prevIterator": {"type": "string"}});
        let page = json!({"type": "object", "required": ["data", "iterator", "done"], "properties": fields});
        Self { status: 200, answer: Some(page), ..self.with(&["limit", "iterator"]) }
    }

    fn refer_to<T: ToSchema>(&mut self) -> Value {
        self.schemas.push((T::name().into_owned(), T::schema()));
        T::schemas(&mut self.schemas);
        json!({"$ref": format!("#/components/schemas/{}", T::name())})
    }
}
