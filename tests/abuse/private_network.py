"""Runs a command where loopback is the only network, and 127.0.0.1 the only name server, so no packet can leave."""

import os
import subprocess
import tempfile
from pathlib import Path

LIMIT_SECONDS = 120
# Holds the id of the network that was left.
OUTER_NETWORK = "ABUSE_OUTER_NETWORK"
# With its own process ids, whatever the command started ends with it.
UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
# nscd and systemd-resolved are reached through files, and would look names up outside.
SET_UP = """
ip link set lo up
mount --bind "$0/resolv.conf" /etc/resolv.conf
[ ! -e /etc/nsswitch.conf ] || mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf
[ ! -d /var/run/nscd ] || mount -t tmpfs none /var/run/nscd
exec "$@"
"""


def _network() -> str:
    return os.readlink("/proc/self/ns/net")


def is_inside() -> bool:
    return os.environ.get(OUTER_NETWORK, _network()) != _network()


def succeeds(*command: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="abuse-") as folder:
        Path(folder, "resolv.conf").write_text("nameserver 127.0.0.1\n")
        Path(folder, "nsswitch.conf").write_text("hosts: files dns\n")
        variables = {**os.environ, OUTER_NETWORK: _network()}
        try:
            subprocess.run(
                [*UNSHARE, "sh", "-ec", SET_UP, folder, *command], env=variables, timeout=LIMIT_SECONDS, check=True
            )
        except subprocess.CalledProcessError:
            return False
        except (OSError, subprocess.TimeoutExpired) as error:
            print(f"The run in a private network failed: {error}", flush=True)
            return False
    return True
