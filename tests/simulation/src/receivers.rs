//! Receivers that fail, hang and recover, and note every request.

use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::limits::ATTEMPT_DEADLINE;
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_store::ports::Post;

use crate::notes::Arrival;
use crate::received::Received;
use crate::world::{MILLISECOND, World};

#[derive(Clone, Copy, Debug, Default)]
pub enum Mood {
    #[default]
    Well,
    Flaky,
    Down,
    Hanging,
    Rejecting,
    Overloaded,
}

impl Mood {
    pub fn any(world: &World) -> Self {
        use Mood::*;
        world.pick(&[Well, Well, Well, Flaky, Flaky, Down, Down, Hanging, Rejecting, Overloaded])
    }
}

/// The host picks the receiver, and the path tells its URLs apart.
pub fn url(host: &str, path: u32) -> String {
    format!("https://{host}/{path}")
}

pub async fn answer(
    world: &World,
    post: Post,
    (delivery, endpoint): (String, String),
    invoked_at: Timestamp,
    was_claimed: bool,
) -> Reply {
    let Post { url, headers, body, .. } = post;
    let host = url.split('/').nth(2).unwrap_or_default();
    let mood = world.notes.lock().moods.get(host).copied().unwrap_or_default();
    let reply = match mood {
        Mood::Well => Reply::status(200),
        Mood::Flaky => Reply::status(world.pick(&[200, 200, 204, 500, 503, 410])),
        Mood::Down => Reply::Failed(ErrorCode::TransportError),
        Mood::Hanging => Reply::Failed(ErrorCode::Timeout),
        Mood::Rejecting => Reply::status(400),
        Mood::Overloaded => {
            Reply::Answered { status: 429, retry_after: Some(world.pick(&["1", "200", "2000"]).into()) }
        }
    };
    let takes = if let Mood::Hanging = mood { ATTEMPT_DEADLINE } else { MILLISECOND + world.up_to(3 * SECOND) };
    world.notes.lock().count(if was_claimed { "claimed attempt" } else { "unclaimed attempt" });
    let at = world.now();
    let request = Received { headers, body: body.concat().into() };
    let arrival = Arrival {
        delivery,
        endpoint,
        url,
        request,
        invoked_at,
        was_claimed,
        at,
        answered_at: at + takes,
        reply: reply.clone(),
    };
    let position = {
        let arrivals = &mut world.notes.lock().arrivals;
        arrivals.push(arrival);
        arrivals.len() - 1
    };
    tokio::time::sleep(takes).await;
    // After a step back the clock runs slow, and then shows less than `takes` for the wait.
    let answered_at = world.now().min(at + takes);
    world.notes.lock().arrivals[position].answered_at = answered_at;
    reply
}
