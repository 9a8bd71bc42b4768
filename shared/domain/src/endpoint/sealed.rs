//! The one list of an endpoint's sealed fields.

use super::{Endpoint, EndpointExtras};
use crate::stored::Sealed;

/// What a sealed value holds. It is bound to this and to its endpoint, so it opens nowhere else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SealedField {
    /// The signing secret in force, or one that a rotation has staged or replaced.
    Secret,
    Headers,
    /// Those of its URL.
    Credentials,
    ImportNote,
}

impl Endpoint {
    /// Every sealed value that it holds, for moving them to a new key. [`Endpoint::detach`] clears the same ones.
    pub fn sealed_fields(&mut self) -> Vec<(SealedField, &mut Sealed)> {
        // No `..`, so a new field does not compile until someone has decided here whether it is sealed.
        let Self {
            secret,
            rotation,
            previous_secret,
            headers,
            extras,
            tenant: _,
            id: _,
            url: _,
            description: _,
            header_names: _,
            rate_limit: _,
            routing: _,
            routing_since: _,
            deleted_generation: _,
            retired_at: _,
            missed_since: _,
            last_test_at: _,
            resume_count: _,
            health: _,
            incident: _,
            timer: _,
            slow_since: _,
        } = self;
        let EndpointExtras {
            earlier_secrets,
            credentials,
            import_note,
            metadata: _,
            keep_replies: _,
            uid: _,
            imported_id: _,
            version: _,
            own_rate_limit: _,
            updated_at: _,
            earlier_urls: _,
            exhausted_since: _,
            paused_reason: _,
        } = &mut **extras;
        let fields = [
            (SealedField::Secret, secret.as_mut()),
            (SealedField::Secret, rotation.as_mut().map(|rotation| &mut rotation.secret)),
            (SealedField::Secret, previous_secret.as_mut().map(|previous| &mut previous.secret)),
            (SealedField::Headers, headers.as_mut()),
            (SealedField::Credentials, credentials.as_mut()),
            (SealedField::ImportNote, import_note.as_mut()),
        ];
        let earlier = earlier_secrets.iter_mut().map(|earlier| (SealedField::Secret, &mut earlier.secret));
        fields.into_iter().filter_map(|(field, sealed)| Some((field, sealed?))).chain(earlier).collect()
    }
}
