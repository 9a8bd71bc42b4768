//! What there is to watch in this deployment, so that the dashboard shows customers nothing else.

use watchpost_domain::event_type::Audience;
use watchpost_domain::matching::SubjectField::{self, Geometry, GminaTeryts, Keys, ParcelIds};
use watchpost_store::records::source::has_price_source;

use crate::{Result, Service};

#[derive(Clone, Copy, Debug, Default)]
pub struct Offering {
    /// There are feed types, and so watches and a history.
    pub feed: bool,
    /// Feed events can reach parcels and municipalities.
    pub land: bool,
    /// They can reach an area on the map.
    pub areas: bool,
    /// They can reach a key.
    pub keys: bool,
    /// There are price sources, and so watchlists.
    pub prices: bool,
}

impl Service {
    /// Retired types count, since watches and the history may still name them.
    pub async fn offering(&self) -> Result<Offering> {
        let store = &self.store;
        let (types, prices) = futures::try_join!(store.type_summaries(), has_price_source(store))?;
        let feed: Vec<_> =
            types.iter().filter(|it| it.audience == Audience::Feed).map(|it| &it.subject_fields).collect();
        // A type that declares no fields may carry any.
        let carries = |field: SubjectField| feed.iter().any(|fields| fields.is_empty() || fields.contains(&field));
        let land = carries(ParcelIds) || carries(GminaTeryts);
        let areas = carries(Geometry);
        // Loaded outlines let shapes and ids reach each other.
        let has_outlines = land != areas && !store.place_directory().await?.is_empty();
        Ok(Offering {
            feed: !feed.is_empty(),
            land: land || has_outlines,
            areas: areas || has_outlines,
            keys: carries(Keys),
            prices,
        })
    }
}
