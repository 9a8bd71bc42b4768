"""Runs the APIs under `sam local start-api` and the workers under `sam local start-lambda`, until interrupted."""

import argparse
import ipaddress
import json
import os
import platform
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import resources
from emulator import ROOT, ministack
from processes import free_port, is_listening, server
from pump import Pump
from samcli.yamlhelper import yaml_parse

EMULATED = "cloudformation,dynamodb,dynamodbstreams,sqs,secretsmanager,sts"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="infra/local/run", description=__doc__)
    parser.add_argument("--port", type=int, default=3000, help="the API's port on 127.0.0.1 (default 3000)")
    parser.add_argument("--image", help="a local image to use in place of AWS's provided.al2023; nothing is pulled")
    parser.add_argument(
        "--allow-receiver",
        action="append",
        default=[],
        type=lambda text: ipaddress.ip_network(text.strip(), strict=False),
        metavar="CIDR",
        help="a private range that may hold receivers; this machine always may",
    )
    parser.add_argument(
        "--output", type=Path, default=ROOT / "target/sam/local", metavar="DIR", help="for the logs and admin.key"
    )
    return parser.parse_args()


def bridge_address() -> str | None:
    """This machine's address on Docker's network. Off Linux the engine is in a VM, and there is none."""
    command = ["docker", "network", "inspect", "bridge", "--format={{json .IPAM.Config}}"]
    try:
        network = json.loads(subprocess.check_output(command))[0]
    except (OSError, subprocess.CalledProcessError):
        sys.exit("sam local needs a running Docker engine. `cargo run --release -- serve` needs none.")
    # An engine on its first start names no gateway, and uses the first address.
    gateway: str = network.get("Gateway") or str(ipaddress.ip_network(network["Subnet"])[1])
    return gateway if sys.platform == "linux" else None


def run(options: argparse.Namespace, running: ExitStack) -> None:
    if is_listening(options.port):
        sys.exit(f"port {options.port} is in use; choose another with --port")
    bridge = bridge_address()
    host, host_range = (bridge, f"{bridge}/32") if bridge else ("host.docker.internal", "192.168.65.0/24")
    url, emulator_port, lambda_port = f"http://127.0.0.1:{options.port}", free_port(), free_port()
    options.output.mkdir(parents=True, exist_ok=True)
    emulator_url = running.enter_context(
        ministack(emulator_port, options.output / "ministack.log", also_on=bridge, SERVICES=EMULATED)
    )

    build = Path(os.environ["WATCHPOST_SAM_BUILD"])
    template = yaml_parse((build / "template.yaml").read_text())
    variables = {"AWS_ENDPOINT_URL": f"http://{host}:{emulator_port}", "WATCHPOST_PUBLIC_URL": url}
    template["Globals"]["Function"]["Environment"]["Variables"] |= variables
    allowed = ",".join(map(str, [host_range, *options.allow_receiver]))
    resources.create(template, emulator_url, {"AllowReceivers": allowed})
    for function in resources.functions(template).values():
        function["CodeUri"] = str(build / function["CodeUri"])
    local_template = options.output / "template.json"
    local_template.write_text(json.dumps(template))
    # Without this file SAM would hand the containers its own endpoint, which is on loopback.
    overrides = options.output / "variables.json"
    overrides.write_text(json.dumps({"Parameters": variables}))

    shared = [f"--template={local_template}", f"--env-vars={overrides}", "--warm-containers=LAZY"]
    shared += [f"--parameter-overrides=Architecture={platform.machine().replace('aarch64', 'arm64')}"]
    shared += [f"--invoke-image={options.image}", "--skip-pull-image"] if options.image else []
    servers = []
    for name, port in [("start-lambda", lambda_port), ("start-api", options.port)]:
        command, log = ["sam", "local", name, f"--port={port}", *shared], options.output / f"{name}.log"
        servers.append(running.enter_context(server(command, port, log, {"AWS_ENDPOINT_URL": emulator_url})))
    pumps = Pump(emulator_url, f"http://127.0.0.1:{lambda_port}").start(template)

    key_file = options.output / "admin.key"
    key_file.touch(mode=0o600)
    key_file.write_text(f"{resources.operator_key(template, emulator_url)}\n")
    print(f"API:           {url}")
    print(f"Operator key:  {key_file}")
    print(f"Receivers:     http://{host}:PORT/ reaches this machine")
    print(f"Logs:          {options.output}")
    print("Ready. Ctrl-C stops everything and discards the data.", flush=True)
    while all(pump.is_alive() for pump in pumps) and all(each.poll() is None for each in servers):
        time.sleep(1)
    sys.exit(f"a part has stopped; see the logs in {options.output}")


if __name__ == "__main__":
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        run(parse_options(), stack)
