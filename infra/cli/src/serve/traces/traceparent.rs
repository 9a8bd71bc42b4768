//! The W3C's `traceparent` header. The SDK's own reader takes ids of any length, and would link a cut one to no trace.

use axum::http::HeaderMap;
use opentelemetry::trace::{SpanContext, SpanId, TraceFlags, TraceId, TraceState};

/// One that is malformed, or was sent twice, is ignored.
pub fn of_request(headers: &HeaderMap) -> Option<SpanContext> {
    let mut values = headers.get_all("traceparent").iter();
    let (Some(only), None) = (values.next(), values.next()) else { return None };
    parse(only.to_str().ok()?)
}

pub fn parse(header: &str) -> Option<SpanContext> {
    let mut fields = header.trim().split('-');
    let is_hex = |field: &str| field.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    let mut field = |digits| fields.next().filter(|field| field.len() == digits && is_hex(field));
    let version = field(2)?;
    let trace = TraceId::from_hex(field(32)?).ok()?;
    let span = SpanId::from_hex(field(16)?).ok()?;
    let flags = TraceFlags::new(u8::from_str_radix(field(2)?, 16).ok()?) & TraceFlags::SAMPLED;
    // A later version may add fields.
    if version == "ff" || version == "00" && fields.next().is_some() {
        return None;
    }
    Some(SpanContext::new(trace, span, flags, true, TraceState::NONE)).filter(SpanContext::is_valid)
}

pub fn format(span: &SpanContext) -> String {
    format!("00-{}-{}-{:02x}", span.trace_id(), span.span_id(), span.trace_flags())
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: &str = "0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7";

    #[test]
    fn a_later_version_and_unknown_flags_are_read_as_far_as_they_are_known() {
        for header in [format!("00-{IDS}-01"), format!(" 00-{IDS}-03"), format!("cc-{IDS}-01-more")] {
            assert_eq!(format(&parse(&header).unwrap()), format!("00-{IDS}-01"));
        }
    }

    #[test]
    fn a_malformed_header_is_ignored() {
        let malformed = [
            String::new(),
            format!("00-{IDS}"),
            format!("ff-{IDS}-01"),
            format!("00-{IDS}-01-more"),
            format!("00-{IDS}-+1"),
            format!("00-{}-01", &IDS[1..]),
            format!("00-{}-01", IDS.to_uppercase()),
            format!("00-{}-00f067aa0ba902b7-01", "0".repeat(32)),
            format!("00-{IDS}-01,00-{IDS}-01"),
        ];
        for header in malformed {
            assert_eq!(parse(&header), None, "{header}");
        }
    }
}
