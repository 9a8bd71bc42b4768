//! Why input is refused, and which field is at fault.

use std::fmt;

/// Input that a rule refuses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Invalid {
    /// Stable, for programs.
    pub code: &'static str,
    pub detail: Detail,
}

impl Invalid {
    pub fn new(code: &'static str, reason: impl Into<String>) -> Self {
        Self { code, detail: Detail::new(reason) }
    }

    /// A fault of the input as a whole, or of a field that the caller names with [`Invalid::at`].
    pub fn request(reason: impl Into<String>) -> Self {
        Self::new("invalid_request", reason)
    }

    pub fn field(field: impl ToString, reason: impl Into<String>) -> Self {
        Self::request(reason).at(field)
    }

    /// Says in which field of the request the fault lies.
    pub fn at(self, field: impl ToString) -> Self {
        Self { detail: self.detail.at(field), ..self }
    }
}

/// What is wrong, and where. As text it reads `items[2]: polygon: it has no area`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail {
    /// The fields that lead to the fault, outermost first.
    path: Vec<String>,
    /// The fault and its remedy.
    pub reason: String,
}

impl Detail {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { path: Vec::new(), reason: reason.into() }
    }

    /// Places it inside a field.
    pub fn at(mut self, field: impl ToString) -> Self {
        self.path.insert(0, field.to_string());
        self
    }

    /// Outermost first.
    pub fn path(&self) -> &[String] {
        &self.path
    }

    /// The innermost field, which is the one that a form marks.
    pub fn field(&self) -> Option<&str> {
        self.path.last().map(String::as_str)
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for field in &self.path {
            write!(formatter, "{field}: ")?;
        }
        formatter.write_str(&self.reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_belongs_to_the_innermost_field() {
        let invalid = Invalid::field("polygon", "it is bad: very").at("items[2]");
        assert_eq!(invalid.to_string(), "items[2]: polygon: it is bad: very");
        assert_eq!(invalid.detail.field(), Some("polygon"));
    }

    #[test]
    fn a_reason_that_looks_like_a_field_names_none() {
        assert_eq!(Invalid::request("url: as the user typed it").detail.field(), None);
    }
}
