//! Refusing a subject that a watch could miss. A field that its type promises may be left out only where the loaded
//! outlines stand in for it.

use watchpost_domain::Invalid;
use watchpost_domain::matching::{Gmina, Place, StandIn, Subject, SubjectField};
use watchpost_store::matching::Outlines;
use watchpost_store::records::event_type::EventType;

use crate::Result;

fn incomplete(reason: String) -> Invalid {
    Invalid::new("subject_incomplete", reason).at("subject")
}

pub fn check_not_empty(subject: &Subject) -> Result<(), Invalid> {
    if subject.is_empty() {
        return Err(incomplete("no watch could match it; give parcel_ids, gmina_teryts, geometry or keys".into()));
    }
    Ok(())
}

/// `stand_ins` are the subject's own.
pub async fn check_carries(
    outlines: &Outlines<'_>,
    event_type: &EventType,
    subject: &Subject,
    stand_ins: &[StandIn],
) -> Result<()> {
    for field in event_type.subject_fields.iter().filter(|field| !subject.has(**field)) {
        let remedy = match field {
            SubjectField::Geometry => lack_of_geometry(subject, stand_ins),
            SubjectField::ParcelIds => lack_of_parcels(outlines, subject).await?,
            SubjectField::GminaTeryts => lack_of_gminas(outlines, subject).await?,
            SubjectField::WholeGmina | SubjectField::Keys | SubjectField::Label => Some(String::new()),
        };
        if let Some(remedy) = remedy {
            return Err(incomplete(format!("events of {} must carry {field}; add it{remedy}", event_type.name)).into());
        }
    }
    Ok(())
}

/// Each of these gives the second remedy, unless outlines stand in.
fn or_load(what: impl std::fmt::Display) -> Option<String> {
    Some(format!(", or load {what} as places (POST /v1/admin/places), so that outlines stand in for it"))
}

fn lack_of_geometry(subject: &Subject, stand_ins: &[StandIn]) -> Option<String> {
    let mut outlined = stand_ins.iter().map(|stand_in| &stand_in.place);
    match subject.places().find(|place| outlined.next() != Some(place)) {
        Some(place) => or_load(format_args!("{place} and the others that it lists")),
        None if stand_ins.is_empty() => or_load("the parcels or whole municipalities that it is to list"),
        None => None,
    }
}

async fn lack_of_parcels(outlines: &Outlines<'_>, subject: &Subject) -> Result<Option<String>> {
    if subject.whole_gmina == Some(true) {
        return Ok(None);
    }
    let directory = outlines.directory().await?;
    if let Some(bare) = overlapped_gmina(outlines, subject, |gmina| !directory.has_parcels_in(gmina)).await? {
        return Ok(or_load(format_args!("the parcels of {bare}, into which its geometry reaches,")));
    }
    if overlapped_gmina(outlines, subject, |gmina| directory.has_parcels_in(gmina)).await?.is_some() {
        return Ok(None);
    }
    Ok(or_load("the municipalities under its geometry, and their parcels,"))
}

async fn lack_of_gminas(outlines: &Outlines<'_>, subject: &Subject) -> Result<Option<String>> {
    if !subject.parcels.is_empty() || overlapped_gmina(outlines, subject, |_| true).await?.is_some() {
        return Ok(None);
    }
    Ok(or_load("the municipalities under its geometry"))
}

/// The first that counts, of the loaded municipalities that the subject's geometry overlaps.
async fn overlapped_gmina(
    outlines: &Outlines<'_>,
    subject: &Subject,
    counts: impl Fn(Gmina) -> bool,
) -> Result<Option<Gmina>> {
    let Some(shape) = &subject.shape else { return Ok(None) };
    let directory = outlines.directory().await?;
    let near = directory.gminas_near(shape.bounds()).filter(|(gmina, bounds)| counts(*gmina) && shape.meets(bounds));
    for gmina in Vec::from_iter(near.map(|(gmina, _)| *gmina)) {
        for outline in outlines.of(&Place::Gmina(gmina)).await? {
            if shape.overlaps(&*outlines.shape(&outline).await?) {
                return Ok(Some(gmina));
            }
        }
    }
    Ok(None)
}
