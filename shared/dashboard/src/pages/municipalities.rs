//! The municipalities behind a map, which its script asks for as it moves.

use axum::Json;
use axum::response::IntoResponse;
use watchpost_domain::matching::Bounds;
use watchpost_service::Error;

use crate::failure::Page;
use crate::ui::map::{Feature, Figure, thin_all};
use crate::visit::Visit;

/// Some 3 MB of JSON.
const MAX_VERTICES: usize = 130_000;

pub async fn within(visit: Visit) -> Page {
    let degrees: Option<Vec<f64>> = visit.query.words("bbox").map(|number| number.parse().ok()).collect();
    let bounds = degrees.and_then(|degrees| Bounds(degrees.try_into().ok()?).check().ok());
    let bounds = bounds.ok_or_else(|| Error::invalid_field("bbox", t!("map-give-bbox")))?;
    let found = if visit.offering.land {
        visit.service.municipalities_within(&visit.caller, bounds).await?
    } else {
        Vec::new()
    };
    let features = found.into_iter().map(|municipality| Feature {
        title: municipality.name.unwrap_or_else(|| municipality.gmina_teryt.clone()),
        id: municipality.gmina_teryt,
        figure: Figure::of_sketch(municipality.sketch),
        ..Feature::default()
    });
    let mut features: Vec<_> = features.collect();
    thin_all(features.iter_mut().map(|feature| &mut feature.figure), MAX_VERTICES);
    Ok(Json(features).into_response())
}
