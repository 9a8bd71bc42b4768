//! Finds a column among a file's headings, by the name that the user gave or by a usual one.

use watchpost_domain::text::quoted;

use super::heading::{Heading, Ranks};

#[derive(Clone)]
pub struct Column {
    pub at: usize,
    pub heading: Heading,
}

pub struct Lookup<'a> {
    headings: &'a [Heading],
    /// The columns that are never found.
    excluded: Vec<usize>,
}

impl<'a> Lookup<'a> {
    pub fn new(headings: &'a [Heading], ignored: &[String]) -> Self {
        let all = Self { headings, excluded: Vec::new() };
        let excluded = ignored.iter().flat_map(|name| all.best(Some(name), &[])).map(|column| column.at).collect();
        Self { headings, excluded }
    }

    pub fn exclude(&mut self, positions: impl IntoIterator<Item = usize>) {
        self.excluded.extend(positions);
    }

    pub fn matching(&self, test: impl Fn(&Heading) -> bool) -> impl Iterator<Item = Column> {
        let found = self.candidates().filter(move |(_, heading)| test(heading));
        found.map(|(at, heading)| Column { at, heading: heading.clone() })
    }

    /// The columns that best match the name that the user gave, or else a usual one.
    pub fn best(&self, given: Option<&str>, usual: Ranks) -> Vec<Column> {
        let given = given.map(Heading::new);
        let rank =
            |heading: &Heading| given.as_ref().map_or_else(|| heading.rank(usual), |given| heading.distance(given));
        let Some(best) = self.candidates().filter_map(|(_, heading)| rank(heading)).min() else { return Vec::new() };
        self.matching(|heading| rank(heading) == Some(best)).collect()
    }

    /// Fails if the user named one that is not there.
    pub fn optional(&self, given: Option<&str>, usual: Ranks, role: &str) -> Result<Option<Column>, String> {
        match (only(self.best(given, usual), role)?, given) {
            (None, Some(name)) => Err(format!("there is no column {} for the {role}", quoted(name))),
            (found, _) => Ok(found),
        }
    }

    fn candidates(&self) -> impl Iterator<Item = (usize, &Heading)> {
        self.headings.iter().enumerate().filter(|(at, _)| !self.excluded.contains(at))
    }
}

pub fn only(mut found: Vec<Column>, role: &str) -> Result<Option<Column>, String> {
    let [first, second, ..] = &found[..] else { return Ok(found.pop()) };
    let remedy = match first.heading.text == second.heading.text {
        true => "rename one".to_owned(),
        false => format!("give --{}-column", role.replace(' ', "-")),
    };
    Err(format!(
        "both {} and {} could be the {role}; {remedy}",
        quoted(&first.heading.text),
        quoted(&second.heading.text)
    ))
}
