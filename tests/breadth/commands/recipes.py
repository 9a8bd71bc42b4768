"""The arguments of each command."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Run:
    arguments: str = ""
    key: str = "$operator_key"
    changes_state: bool = False
    # For a command that never ends, a part of the line that says it is ready.
    ready: str = ""
    # As in `Case`.
    moves_clock: bool = False


def change(arguments: str = "", ready: str = "") -> Run:
    return Run(arguments, changes_state=True, ready=ready)


OF_FOLDER = {
    "serve": change(
        "--listen 127.0.0.1:0 --data $stopped_data --allow-receiver 127.0.0.1 --log error", ready="listening on"
    ),
    "demo": change("--listen 127.0.0.1:0", ready="Serving until"),
    "backup": change("--data $data $new_path"),
    "export": change("--data $unmoved_data $new_path"),
    "healthcheck": Run("--data $data"),
    "rotate-keyring": change("--data $data"),
    "drop-old-keys": Run("--data $data_with_old_keys", changes_state=True, moves_clock=True),
    "replace-operator-key": change("--data $data"),
    "completions": Run("bash"),
}

OF_OPERATOR = {
    "apply": change("$types_file"),
    "import svix": change("--from $svix_url"),
    "settings show": Run(),
    "settings set": change("header_brand=$unique"),
    "event-types list": Run(),
    "event-types show": Run("$type"),
    "event-types retire": change("$new_type --yes"),
    "workspaces list": Run(),
    "workspaces show": Run("$workspace"),
    "workspaces create": change("Amber --id $unique"),
    "workspaces update": change("$workspace --metadata note=$unique"),
    "workspaces delete": change("$new_workspace --yes"),
    "workspaces portal-link": change("$workspace"),
    "workspaces end-sessions": change("$workspace"),
    "plans show": Run("$workspace"),
    "plans set": change("$workspace --expires $next_week"),
    "keys list": Run("--workspace $workspace"),
    "keys create": change("--workspace $workspace"),
    "keys revoke": change("$new_workspace_key --workspace $workspace"),
    "audit": Run(),
    "usage": Run(),
    "publish": change("$events_file"),
    "log list": Run("--workspace $workspace"),
    "log show": Run("$event"),
    "log erase": change("$new_event --yes"),
    "places load": change("$parcels_file --map parcel_id=parcel_id"),
    "places get": Run("$parcel"),
    "layer load": change("$parcels_file --source zones --type $feed_type --id parcel_id --expires $next_week"),
    "source list": Run(),
    "source load": change("$offers_file --source corner-shop --expires $next_week"),
    "incidents": Run(),
    "failures": Run(),
    "health": Run(),
    "doctor": change("--max-retry-wait 0"),
    "repair": change(),
    "reseal": change(),
}

OF_CUSTOMER = {
    "endpoints list": Run(),
    "endpoints show": Run("$endpoint"),
    "endpoints create": change("$receiver/new --events news.posted"),
    "endpoints update": change("$endpoint --description $unique"),
    "endpoints pause": change("$active_endpoint"),
    "endpoints resume": change("$paused_endpoint"),
    "endpoints delete": change("$new_endpoint --yes"),
    "endpoints test": change("$new_endpoint"),
    "endpoints explain": Run("$endpoint $event"),
    "endpoints rotate": change("$active_endpoint"),
    "endpoints incidents": Run("$flapping_endpoint"),
    "endpoints acknowledge": change("$endpoint_with_incident"),
    "endpoints recover": change("$endpoint --since $now"),
    "endpoints replay": change("$endpoint --event $event"),
    "deliveries list": Run(),
    "deliveries show": Run("$delivery"),
    "deliveries payload": Run("$delivery"),
    "deliveries replies": Run("$refused_delivery"),
    "deliveries retry": change("$failed_delivery"),
    "deliveries metrics": Run(),
    "watches list": Run(),
    "watches show": Run("$large_watch"),
    "watches create": change("--parcel $parcel"),
    "watches rename": change("$watch $unique"),
    "watches add": change("$watch --key $unique"),
    "watches remove": change("$spare_watch $new_item"),
    "watches webhook": change("$watch $receiver/watch --yes"),
    "watches explain": Run("$watch $feed_event"),
    "watches delete": change("$new_watch --yes"),
    "watchlists list": Run(),
    "watchlists show": Run("$watchlist"),
    "watchlists create": change("$product --below 5"),
    "watchlists import": change("$watchlists_file"),
    "watchlists update": change("$watchlist --below 8"),
    "watchlists pause": change("$new_watchlist"),
    "watchlists resume": change("$watchlist"),
    "watchlists delete": change("$new_watchlist --yes"),
    "events list": Run("--gmina $municipality"),
    "events count": Run("--watch $watch"),
    "events export": Run("--parcel $parcel --format csv"),
    "jobs show": Run("$job"),
    "jobs wait": Run("$job"),
}

RECIPES = {
    **OF_OPERATOR,
    **{command: replace(run, key="$customer_key") for command, run in OF_CUSTOMER.items()},
    "listen": Run("--forward-to $receiver/laptop", "$test_mode_key", changes_state=True, ready="Forwarding"),
    **OF_FOLDER,
}
