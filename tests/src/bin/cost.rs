//! `cargo cost` runs the model of the stack on AWS through each scenario, prints its figures, and fails if one breaks
//! its bound. Arguments choose scenarios by name, or set a parameter of the template, as in `SenderConcurrency=50`.

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use watchpost_domain::time::SECOND;
use watchpost_tests::cost::{Report, bill, loads, neighbours, troubles};
use watchpost_tests::model::Template;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each has a virtual clock of its own, and may take 2 GB of memory.
const SCENARIOS_AT_ONCE: usize = 2;

type Scenario = (&'static str, &'static str, fn(&Template) -> Report);

const SCENARIOS: [Scenario; 18] = [
    ("idle", "an idle month", bill::idle_month),
    ("single", "one busy workspace, single publishes", |template| loads::SINGLE.report(template)),
    ("keyed", "the same with an idempotency key", |template| loads::KEYED.report(template)),
    ("svix", "the same through Svix's API", |template| loads::SVIX.report(template)),
    ("svix-brief", "the same with payloads that are kept for five days", |template| loads::SVIX_BRIEF.report(template)),
    ("batches", "batches with dedupe keys, ten endpoints", |template| loads::BATCHES.report(template)),
    ("spread", "400 a second over 1,000 workspaces, with keys", |template| loads::SPREAD.report(template)),
    ("quiet", "one delivery a minute", |template| loads::QUIET.report(template)),
    ("watch", "a delivery of an event that matches one watch", |template| loads::watch_deliveries(template, 1, 1000)),
    ("watches", "the same for 2,000 watches", |template| loads::watch_deliveries(template, 2000, 20)),
    ("slow", "beside an endpoint that takes 10 s, five times a second", |template| neighbours::SLOW.report(template)),
    ("hanging", "beside 200 endpoints that hang", |template| neighbours::HANGING.report(template)),
    ("many", "beside 2,000 active workspaces", |template| neighbours::MANY.report(template)),
    ("burst", "beside a burst of 1,000,000 deliveries", |template| neighbours::burst(template, 1_000_000)),
    ("feed", "beside a burst of 200,000 deliveries to watches", |template| neighbours::feed_burst(template, 400)),
    ("throttle", "the table takes no write for 90 s", |template| {
        troubles::throttled_table(template, 100.0, 90 * SECOND)
    }),
    ("secrets", "Secrets Manager is down for an hour", troubles::secrets_manager_down),
    ("paced", "a rate limit of 1,000 a second", |template| troubles::rate_limit(template, 1000, 100_000)),
];

fn main() -> anyhow::Result<()> {
    let mut template = Template::default();
    let mut chosen = Vec::new();
    for argument in std::env::args().skip(1) {
        if let Some((parameter, value)) = argument.split_once('=') {
            template = template.with(parameter, value)?;
        } else {
            let names = SCENARIOS.map(|(name, ..)| name).join(", ");
            let scenario = SCENARIOS.iter().find(|(name, ..)| *name == argument);
            chosen.push(
                *scenario
                    .with_context(|| format!("give any of {names}, and parameters as NAME=VALUE, not {argument}"))?,
            );
        }
    }
    if chosen.is_empty() {
        chosen.extend(SCENARIOS);
    }

    println!("A model, not a measurement of AWS. docs/cost.md lists what it assumes.");
    let waiting = Mutex::new(chosen.into_iter());
    let next = || waiting.lock().next();
    let broken = Mutex::new(Vec::new());
    let work = || {
        while let Some((name, description, run)) = next() {
            let report = run(&template);
            print!("\n{name}: {description}\n{}", report.text);
            broken.lock().extend(report.broken.iter().map(|bound| format!("{name}: {bound}")));
        }
    };
    std::thread::scope(|scope| (0..SCENARIOS_AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    let broken = broken.into_inner();
    ensure!(broken.is_empty(), "bounds are broken:\n{}", broken.join("\n"));
    Ok(())
}
