"""One workspace misbehaves within the documented limits, while a healthy one gets 100 events a second."""

from neighbours import disk, dns, flood, publishing, watching

SCENARIOS = {
    "neighbours-burst": publishing.burst,
    "neighbours-outrun": publishing.outrun,
    "neighbours-large": publishing.large,
    "neighbours-dns": dns.unanswered,
    "neighbours-comb": watching.comb,
    "neighbours-polygons": watching.polygons,
    "neighbours-disk-queries": disk.queries,
    "neighbours-disk-watches": disk.watches,
    "neighbours-flood-lists": flood.lists,
    "neighbours-flood-history": flood.history,
}
NEED_A_PRIVATE_NETWORK = {"neighbours-dns"}
