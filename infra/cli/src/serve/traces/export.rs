//! Where spans go. The SDK reads the standard `OTEL_` variables, and this checks those that it would pass over.

use anyhow::{Result, ensure};
use opentelemetry::{Key, KeyValue};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;

/// `None` unless a variable names a collector, so nothing is ever sent to the SDK's default address.
pub fn provider() -> Result<Option<SdkTracerProvider>> {
    let is = |name, value| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
    let is_turned_off = is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none");
    let Some((name, url)) = exporter_variable("ENDPOINT").filter(|_| !is_turned_off) else { return Ok(None) };
    let is_url = url.starts_with("http://") || url.starts_with("https://");
    ensure!(is_url, "{name} must begin with http:// or https://");
    if let Some((name, protocol)) = exporter_variable("PROTOCOL") {
        ensure!(protocol == "http/protobuf", "{name} must be http/protobuf, which collectors take on port 4318");
    }
    if let Some((name, compression)) = exporter_variable("COMPRESSION") {
        ensure!(compression == "none", "{name} must be none or not set");
    }
    let exporter = SpanExporter::builder().with_http().build()?;
    Ok(Some(SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(exporter).build()))
}

fn resource() -> Resource {
    let given_name = Resource::builder().build().get(&Key::new("service.name"));
    let name = given_name.filter(|name| !name.as_str().starts_with("unknown_service"));
    let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
    Resource::builder().with_service_name(name.unwrap_or("watchpost".into())).with_attribute(version).build()
}

/// With its name. The one for traces wins over the one for all signals.
fn exporter_variable(setting: &str) -> Option<(String, String)> {
    let names = [format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"), format!("OTEL_EXPORTER_OTLP_{setting}")];
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
