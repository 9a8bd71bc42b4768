"""docs/runbook.md and docs/deploy.md, on the deployed stack."""

import json
import os
from pathlib import Path

import keys
import pytest
from aws_stack import AwsStack
from clock import until
from harness.client import Client
from refusal import Refusal
from signatures import signed_with
from stack import DISPATCHER, SENDER, SLOW_SENDER
from workspace import Workspace

HOUR = 3600
# Fails late, since it waits for the functions.
FAILING_RESOURCE = {
    "Type": "Custom::Failure",
    "DependsOn": ["Api", "Admin", "Dispatcher", "Sender", "Worker"],
    "Properties": {"ServiceToken": "arn:aws:lambda:us-east-1:000000000000:function:missing"},
}


@pytest.fixture
def deployment(stack, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", stack.emulator_url)
    return AwsStack(stack.name, stack.url)


@pytest.fixture
def hook(shop, receiver):
    hook = receiver.hook()
    shop.subscribe(hook.url)
    return hook


def test_the_keyring_rotates_while_traffic_flows(stack, deployment, receiver):
    shop, endpoints, published = Workspace(stack.operator), [], []

    def traffic_then(seconds):
        """Seals one more secret, and has every secret so far opened."""
        hook = receiver.hook()
        endpoints.append((hook, shop.subscribe(hook.url)["secret"]))
        published.append(shop.publish())
        for age, (hook, secret) in enumerate(reversed(endpoints)):
            request = hook.received(age + 1)[-1]
            assert request.json["id"] == published[-1] and signed_with(request, secret)
        shop.settled(*[("delivered", 1)] * sum(len(hook.requests) for hook, _ in endpoints))
        stack.advance(seconds)

    before = json.loads(deployment.read("keyring"))
    traffic_then(0)
    keys.rotate_keyring(deployment, wait=traffic_then)
    with pytest.raises(Refusal, match="Idempotency-Key"):
        keys.drop_old_keys(deployment)
    traffic_then(keys.OLD_KEY_SECONDS)
    keys.drop_old_keys(deployment)
    assert before[before["current"]] not in json.loads(deployment.read("keyring")).values()
    stack.advance(keys.SPREAD_SECONDS)
    traffic_then(0)


def test_a_leaked_operator_key_is_replaced(stack, deployment):
    leaked = Client(stack.operator.transport, stack.operator.key)
    keys.replace_operator_key(deployment, wait=stack.advance)
    stack.operator.key = deployment.operator_key()
    stack.advance(30)
    for path in ("/v1/admin/workspaces", "/v1/event-types"):
        assert (leaked.call("GET", path).status, stack.operator.call("GET", path).status) == (401, 200)


@pytest.mark.parametrize(
    ("queue", "trigger", "fields"), [("Sends", SENDER, {}), ("SlowSends", SLOW_SENDER, {"rate_limit_per_second": 5})]
)
def test_dead_letters_are_redriven_to_their_own_queue(stack, shop, receiver, queue, trigger, fields):
    hook = receiver.hook()
    shop.subscribe(hook.url, **fields)
    with stack.stopped(trigger):
        shop.publish()
        until(lambda: stack.count(queue))
        # Each receive that is not followed by a delete counts as a failure.
        until(lambda: not stack.peek(queue) and stack.count("DeadLetters"))
        stack.ops("redrive")
        assert stack.count(queue) and hook.requests == []
    shop.settled(("delivered", 1))
    assert stack.count("DeadLetters") == 0


def test_a_purged_queue_is_refilled_on_request(stack, shop, hook):
    stack.configure(subscription_policy={"first_wait_seconds": 600, "jitter_percent": 0})
    hook.next_statuses.append(500)
    shop.publish()
    shop.settled(("pending", 1))
    until(lambda: stack.count("SlowSends", "Delayed"))
    stack.advance(60)
    stack.purge_sends()

    stack.ops("repair")
    until(lambda: stack.count("SlowSends", "Delayed"))
    stack.advance(600)
    shop.settled(("delivered", 2))


def test_the_schedule_delivers_what_the_stream_never_carried(stack, shop, hook):
    with stack.stopped(DISPATCHER):
        event_id = shop.publish()
        stack.advance(25 * HOUR)
        assert shop.deliveries() == []
        with stack.repairing():
            stack.advance_until(lambda: hook.requests, step=60)
        shop.settled(("delivered", 1))
    assert [request.json["id"] for request in hook.requests] == [event_id]


def test_cargo_lambda_deploy_changes_a_functions_code_and_nothing_else(stack, shop, hook, tmp_path):
    function = f"{stack.name}-sender"

    def settings():
        configuration = stack.lambdas.get_function_configuration(FunctionName=function)
        mappings = stack.lambdas.list_event_source_mappings(FunctionName=function)["EventSourceMappings"]
        kept = ["Role", "Environment", "Timeout", "MemorySize", "Runtime", "Architectures", "LoggingConfig"]
        triggers = [(each["UUID"], each["State"], each["FunctionResponseTypes"]) for each in mappings]
        return configuration["CodeSha256"], [configuration[name] for name in kept], triggers

    # Bytes after the end of an executable make it a different one that runs the same.
    binary = tmp_path / "sender/bootstrap"
    binary.parent.mkdir()
    binary.write_bytes(Path(os.environ["WATCHPOST_SAM_BUILD"], "Sender/bootstrap").read_bytes() + b"\0")
    binary.chmod(0o755)
    old_code, *old_settings = settings()
    stack.run("cargo", "lambda", "deploy", f"--lambda-dir={tmp_path}", "--binary-name=sender", function)
    new_code, *new_settings = settings()
    assert new_code != old_code and new_settings == old_settings

    shop.publish()
    shop.settled(("delivered", 1))


def test_the_dashboard_comes_and_goes_with_its_parameter(stack):
    cloudwatch = stack.aws("cloudwatch")
    # MiniStack's change sets overlook conditions, so each update changes a property too.
    stack.update(CloudWatchDashboard="true", LogRetentionDays="60")
    body = cloudwatch.get_dashboard(DashboardName=f"{stack.name}-us-east-1")["DashboardBody"]
    assert json.loads(body)["widgets"] and stack.id_of("SlowSends").rpartition("/")[2] in body
    stack.update(CloudWatchDashboard="false", LogRetentionDays="30")
    assert cloudwatch.list_dashboards().get("DashboardEntries", []) == []


def test_a_restored_table_takes_over_with_its_unfinished_work(stack, deployment, shop, receiver):
    hook = receiver.hook(500)
    secret = shop.subscribe(hook.url)["secret"]
    shop.publish()
    shop.settled(("pending", 1))
    keyring = json.loads(deployment.read("keyring"))
    stack.aws("dynamodb").restore_table_to_point_in_time(
        SourceTableName=stack.id_of("Table"), TargetTableName="restored", UseLatestRestorableTime=True
    )
    assert stack.operator.call("DELETE", f"/v1/admin/workspaces/{shop.id}").status == 204
    stack.advance(60)
    stack.purge_sends()

    name, _, stream = stack.ops("prepare-table", "restored").strip().partition("=")
    stack.update(**{name: stream})
    stack.ops("repair")
    shop.settled(("delivered", 2))
    shop.publish()
    assert all(signed_with(request, secret) for request in hook.received(3))
    assert json.loads(deployment.read("keyring")) == keyring
    assert stack.aws("dynamodb").describe_time_to_live(TableName="restored")["TimeToLiveDescription"]["AttributeName"]


def test_a_deleted_stack_comes_back_on_its_retained_table_and_keyring(stack, deployment, shop, receiver):
    hook = receiver.hook()
    secret = shop.subscribe(hook.url)["secret"]
    with pytest.raises(Refusal, match="has workspaces"):
        keys.adopt_keyring(deployment, deployment.read("keyring"))
    stack.delete()

    # Under the old name MiniStack, unlike CloudFormation, would name the new table and keyring as the retained ones.
    stack.create("second")
    stack.ops("adopt-keyring", deployment.outputs["KeyringArn"])
    name, _, stream = stack.ops("prepare-table", deployment.outputs["TableName"]).strip().partition("=")
    stack.update(**{name: stream})
    stack.ops("repair")
    shop.transport = stack.operator.transport
    shop.operator = stack.operator
    shop.publish()
    assert signed_with(hook.received(1)[0], secret)


def test_a_failed_first_deploy_leaves_a_table_and_nothing_in_the_way_of_the_next(stack):
    def names(service, listing, query):
        return set(stack.aws(service).get_paginator(listing).paginate().search(query))

    def everything():
        return {
            "stacks": names("cloudformation", "describe_stacks", "Stacks[].StackName"),
            "functions": names("lambda", "list_functions", "Functions[].FunctionName"),
            "secrets": names("secretsmanager", "list_secrets", "SecretList[].Name"),
            "log groups": names("logs", "describe_log_groups", "logGroups[].logGroupName"),
        }

    before, tables = everything(), names("dynamodb", "list_tables", "TableNames")
    with stack.packaged(Failure=FAILING_RESOURCE) as template, pytest.raises(AssertionError, match="CREATE_FAILED"):
        stack.sam_deploy("failing", template)
    assert everything() == before
    [left] = names("dynamodb", "list_tables", "TableNames") - tables
    assert left.startswith("failing-Table-")


def test_a_failed_update_is_rolled_back_and_deletes_nothing(stack, deployment, shop, hook):
    keyring = deployment.read("keyring")
    with stack.packaged(Failure=FAILING_RESOURCE) as template, pytest.raises(AssertionError, match="has rolled back"):
        stack.sam_deploy(stack.name, template)
    stack.update()
    assert (deployment.read("keyring"), deployment.operator_key()) == (keyring, stack.operator.key)
    shop.publish()
    shop.settled(("delivered", 1))


def test_a_role_is_refused_what_the_template_does_not_grant(stack):
    """Shows that the emulator enforces the roles, without which the other tests would prove nothing about them."""
    iam, role = stack.aws("iam"), stack.id_of("ApiRole")
    shop = Workspace(stack.operator)
    iam.detach_role_policy(RoleName=role, PolicyArn=stack.id_of("TableAndLogsPolicy"))
    try:
        assert shop.call("GET", "/v1/webhooks").status >= 500
    finally:
        iam.attach_role_policy(RoleName=role, PolicyArn=stack.id_of("TableAndLogsPolicy"))
    assert shop.get("/v1/webhooks") == []
