"""Fills a server through its APIs. Each count is for scale 1, where most lists already fill their first page."""

from breadth.seed import accounts, land, prices, svix, traffic
from breadth.world import World

HOUR = 3600
# With twelve hours between them, enough for a Svix message to run out of retries.
ROUNDS = 8
# Past a lease, and past the time after which the repair job checks an event.
PAST_REPAIR = 300


def seed(world: World) -> None:
    for part in (accounts, svix, land, prices, traffic):
        part.begin(world)
    rounds = min(ROUNDS, world.count(ROUNDS))
    for number in range(rounds):
        if number == 1:
            # `export` refuses a folder whose clock has been moved.
            world.settle()
            world.names["unmoved_data"] = str(world.back_up("unmoved"))
        if number > 0:
            world.advance(12 * HOUR)
        for part in (svix, land, traffic):
            part.add_traffic(world, 1 / rounds)
    for part in (traffic, svix, land):
        part.finish(world)
    for _ in range(2):
        world.advance(PAST_REPAIR)
