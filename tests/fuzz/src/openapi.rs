//! What must hold for any OpenAPI document: the types that are read from it are ones that the API takes.

use watchpost_openapi::{Document, Options, read};

pub fn document(text: &str) {
    let Ok(document) = serde_json::from_str(text).or_else(|_| Document::of_yaml(text)) else { return };
    for is_svix in [false, true] {
        let options = Options { whole_body: is_svix, skip_bad_examples: is_svix, takes_built_in_names: is_svix };
        let Ok(webhooks) = read(&document, &options) else { continue };
        assert!(webhooks.event_types.len() + webhooks.notes.len() + webhooks.faults.len() > 0);
        for (name, event_type) in &webhooks.event_types {
            let _ = webhooks.svix_extensions(name);
            // This also holds the schema and the examples to their sizes, however the references fan out.
            assert_eq!(if is_svix { event_type.check_fields() } else { event_type.check(name) }, Ok(()));
        }
    }
}
