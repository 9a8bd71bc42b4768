"""`python3 infra/ops preflight`: its arithmetic, its advice, and the command against an emulated account."""

import io
import os
import re
import subprocess
import zipfile

import boto3
import capacity
import pytest
from account import Account
from emulator import ROOT, ministack
from preflight import Preflight
from processes import free_port
from refusal import Refusal
from sam_project import SamProject

FIRST_RELEASE = {"SenderConcurrency": "4", "WorkerConcurrency": "2", "AdminReservedConcurrency": "0"}
SETTING = re.compile(r"^parameter_overrides = \[$.*?^\]$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def config(tmp_path):
    def write(setting="", section="default.global"):
        file = tmp_path / "samconfig.toml"
        file.write_text(f'[{section}.parameters]\nstack_name = "shop"\n{setting}\n')
        return file

    return write


@pytest.fixture
def check(config):
    def check(quota, overrides="", others=0, deployed=None, pasted=None):
        project = SamProject(config(pasted or f"parameter_overrides = '{overrides}'"))
        return Preflight(project, Account("eu-north-1", quota, others, "shop", deployed or {}))

    return check


@pytest.fixture
def following_advice(check):
    """The check after the operator has pasted what the one before printed."""

    def follow(first):
        [pasted] = SETTING.findall(first.report())
        account = first.account
        return check(account.quota, others=account.reserved_by_others, deployed=account.deployed, pasted=pasted)

    return follow


def said(check):
    return " ".join(check.report().split())


def test_the_defaults_fit_the_usual_quota_and_need_no_advice():
    check = Preflight(SamProject(), Account("eu-north-1", 1000, 0, "watchpost", {}))
    assert check.fits and check.report().endswith("These parameters fit.")


@pytest.mark.parametrize(
    ("overrides", "executions"),
    [
        # Senders, slow senders, workers, repair, dispatchers, customers and the operator.
        ("", 200 + 200 + 10 + 1 + 8 + 10 + 100),
        ("SenderConcurrency=7 SlowSenderConcurrency=5 WorkerConcurrency=3", 7 + 5 + 3 + 1 + 8 + 10 + 100),
        ("DispatchersPerShard=3", 411 + 12 + 110),
        ("DispatchersPerShard=2 WarmWriteUnits=20000", 411 + 40 + 110),
        ("CustomerRequestsPerSecond=101 OperatorRequestsPerSecond=1", 419 + 11 + 1),
        ("AdminReservedConcurrency=30", 419 + 10 + 30),
    ],
)
def test_everything_that_runs_is_counted(check, overrides, executions):
    assert check(executions, overrides).fits
    assert not check(executions - 1, overrides).fits
    assert not check(executions + 50, overrides, others=51).fits


def test_a_reservation_must_leave_a_hundred(check):
    small = "SenderConcurrency=2 SlowSenderConcurrency=2 AdminReservedConcurrency=50"
    assert check(150, small).fits
    for refused in (check(149, small), check(1000, small, others=851)):
        assert not refused.fits and "100 executions must stay unreserved" in said(refused)


@pytest.mark.parametrize("quota", [13, 14, 50, 100, 101, 400, 528])
@pytest.mark.parametrize("overrides", ["", "AdminReservedConcurrency=450 PublishUrl=true DispatchersPerShard=10"])
def test_the_advice_fits_and_wastes_little(check, following_advice, quota, overrides):
    first = check(quota, overrides)
    second = following_advice(first)
    assert not first.fits and second.fits
    assert quota - capacity.NEW_TABLE_SHARDS < capacity.needed(second.sizes) <= quota
    assert (second.values["PublishUrl"] == "true") == (bool(overrides) and quota > 100)


def test_what_is_largest_beside_its_default_gives_way_first(check, following_advice):
    first = check(1000, "SenderConcurrency=1000")
    assert following_advice(first).sizes == first.sizes | {"SenderConcurrency": 671}
    assert "--desired-value 1329" in said(first)


def test_nothing_fits_a_quota_of_ten(check, following_advice):
    first = check(10)
    closest = following_advice(first)
    for each in (first, closest):
        assert not each.fits
        assert "the least that the stack needs is 13" in said(each)
        assert "--region eu-north-1" in said(each) and "--desired-value 1001" in said(each)
    assert capacity.needed(closest.sizes) == 13 and not SETTING.search(closest.report())


def test_a_first_release_stack_keeps_its_values_and_gets_the_new_default(check, following_advice):
    def caps(check):
        return [check.sizes[name] for name in capacity.TRIGGER_CAPS]

    roomy = check(1000, deployed=FIRST_RELEASE)
    assert roomy.fits and caps(roomy) == [4, 200, 2]
    assert caps(following_advice(roomy)) == [200, 200, 10]
    one_dispatcher = check(1000, deployed=FIRST_RELEASE | {"DispatchersPerShard": "1"})
    assert following_advice(one_dispatcher).sizes["DispatchersPerShard"] == 2
    assert caps(following_advice(check(50, deployed=FIRST_RELEASE)))[::2] == [4, 2]
    chosen = check(1000, "SenderConcurrency=9 WorkerConcurrency=2", deployed=FIRST_RELEASE)
    assert caps(chosen) == [9, 200, 2] and not SETTING.search(chosen.report())


def test_the_function_url_is_given_its_reservation(check, following_advice):
    first = check(1000, "PublishUrl=true")
    assert not first.fits and "service-quotas" not in said(first)
    assert following_advice(first).project.overrides == {"PublishUrl": "true", "AdminReservedConcurrency": "100"}


def test_a_small_reservation_is_named_as_the_operators_limit(check):
    assert "limits the operator to 300 requests a second" in said(check(1000, "AdminReservedConcurrency=30"))
    assert "limits the operator" not in said(check(1000, "AdminReservedConcurrency=100"))


def test_the_advice_keeps_the_other_overrides(check, following_advice):
    first = check(50, 'AlarmEmail=ops@example.com AllowReceivers="10.1.0.0/16, ::1/128" DomainName=""')
    kept = {"AlarmEmail": "ops@example.com", "AllowReceivers": "10.1.0.0/16, ::1/128", "DomainName": ""}
    assert kept.items() < following_advice(first).project.overrides.items()


def test_a_guided_deploys_overrides_hide_the_shared_ones(config):
    shared = 'parameter_overrides = ["WorkerConcurrency=5"]'
    guided = '[live.deploy.parameters]\nparameter_overrides = "SenderConcurrency=\\"8\\""'
    project = SamProject(config(f"{shared}\n{guided}", "live.global"), "live")
    assert (project.overrides, project.section) == ({"SenderConcurrency": "8"}, "[live.deploy.parameters]")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("SenderConcurency=8", "SenderConcurency, which the template lacks"),
        ("SenderConcurrency=many", "not a whole number"),
        ("SenderConcurrency=1", "minimum of 2"),
        ("DispatchersPerShard=11", "maximum of 10"),
        ("WarmWriteUnits=5000", "not one of"),
        ("PublishUrl=True", "not one of true, false"),
        ("DomainName=https://a.example", "must be a host name"),
        ("DomainName=a.example", "needs CertificateArn"),
        ("SenderConcurrency", "cannot read"),
        ("'", "cannot read"),
    ],
)
def test_a_mistake_in_the_file_is_named(check, overrides, message):
    with pytest.raises(Refusal, match=message):
        check(1000, overrides)


def test_the_command_reads_the_quota_and_other_functions_reservations(config, tmp_path):
    with ministack(free_port(), tmp_path / "ministack.log", LAMBDA_ACCOUNT_CONCURRENCY="600") as url:

        def run(file):
            command = ["python", ROOT / "infra/ops", "preflight", f"--config-file={file}"]
            return subprocess.run(command, env=os.environ | {"AWS_ENDPOINT_URL": url}, capture_output=True, text=True)

        alone = run(config('region = "eu-north-1"'))
        assert alone.returncode == 0, alone.stdout + alone.stderr
        assert "in eu-north-1 is 600 executions" in alone.stdout and "shop is not deployed yet" in alone.stdout

        lambdas, code = boto3.client("lambda", endpoint_url=url), io.BytesIO()
        with zipfile.ZipFile(code, "w") as archive:
            archive.writestr("bootstrap", "")
        function = {"Runtime": "provided.al2023", "Handler": "bootstrap", "Role": "arn:aws:iam::000000000000:role/any"}
        lambdas.create_function(FunctionName="neighbour", Code={"ZipFile": code.getvalue()}, **function)
        lambdas.put_function_concurrency(FunctionName="neighbour", ReservedConcurrentExecutions=400)
        crowded = run(config())
        assert crowded.returncode == 1 and "other functions reserve 400" in crowded.stdout
        assert run(config(SETTING.search(crowded.stdout)[0])).returncode == 0
