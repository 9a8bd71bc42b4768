"""`watchpost doctor`, against the deployed stack."""

import json
import os
import subprocess

import pytest
from stack import DISPATCHER, SENDER, SLOW_SENDER


@pytest.fixture
def doctor(stack):
    """Gives the exit code and the stages, and checks that the run has left no workspace behind."""
    stack.configure(subscription_policy={"first_wait_seconds": 1, "jitter_percent": 0})

    def run(*options):
        environment = os.environ | {"WATCHPOST_URL": stack.url, "WATCHPOST_KEY": stack.operator.key}
        command = [os.environ["WATCHPOST_BIN"], "doctor", "--json", *options]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        print(done.stderr)
        stages = json.loads(done.stdout)["stages"]
        workspace = stages[-1]["detail"].removeprefix("deleted the workspace ")
        assert workspace.startswith("doctor-")
        assert stack.operator.call("GET", f"/v1/admin/workspaces/{workspace}").status == 404
        return done.returncode, stages

    return run


def test_every_stage_passes(doctor):
    code, stages = doctor()
    assert (code, {stage["status"] for stage in stages}) == (0, {"ok"})


@pytest.mark.parametrize(
    ("trigger", "name", "hint"),
    [
        (DISPATCHER, "fan-out", "STACK-dispatcher"),
        (SENDER, "first-attempt", "the queue Sends"),
        (SLOW_SENDER, "retry", "the queue SlowSends"),
    ],
)
def test_a_stopped_trigger_fails_its_own_stage(stack, doctor, trigger, name, hint):
    with stack.stopped(trigger):
        code, stages = doctor("--timeout=8")
    [failed] = [stage for stage in stages if stage["status"] == "failed"]
    assert (code, failed["name"]) == (1, name) and hint in failed["look"]["aws"]
