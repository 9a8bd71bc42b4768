import time

import pytest
from emulator import ministack
from harness.receiver import Receiver
from processes import free_port
from stack import ACCOUNT, Stack
from workspace import Workspace


@pytest.fixture(scope="session")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def deployed(tmp_path_factory, receiver):
    with ministack(free_port(), tmp_path_factory.mktemp("deployed") / "ministack.log", **ACCOUNT) as url:
        yield Stack(url)


@pytest.fixture
def stack(deployed):
    """The one deployment, with the default policy and no timers left over from an earlier test."""
    deployed.advance(60)  # A queue can be purged once a minute.
    deployed.purge_sends()
    policy = deployed.operator.get("/v1/admin/settings")["subscription_policy"]
    started = time.time()
    yield deployed
    deployed.configure(subscription_policy=policy)
    print(*(line for line in deployed.log_lines(started) if '"ERROR"' in line or '"WARN"' in line), sep="\n")


@pytest.fixture
def shop(stack):
    return Workspace(stack.operator)
