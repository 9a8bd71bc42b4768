"""Holds template.yaml to the code's constants, and to what real AWS needs and no emulator checks."""

import json
import re

import pytest
from emulator import ROOT
from resources import functions
from samcli.yamlhelper import yaml_parse

TEMPLATE = yaml_parse((ROOT / "template.yaml").read_text())
RESOURCES = TEMPLATE["Resources"]
FUNCTIONS = functions(TEMPLATE)
CONSUMERS = {"Sends": "Sender", "Jobs": "Worker"}


def limit(name):
    """A constant of limits.rs; a duration in seconds."""
    source = (ROOT / "shared/domain/src/limits.rs").read_text()
    return int(re.search(rf"const {name}: \w+ = (?:Duration::from_secs\()?(\d+)\)?;", source)[1])


def properties(resource):
    return RESOURCES[resource]["Properties"]


def of_type(kind):
    return {name: resource for name, resource in RESOURCES.items() if resource["Type"] == kind}


def trigger(function, name):
    return FUNCTIONS[function]["Events"][name]["Properties"]


def default(reference):
    return TEMPLATE["Parameters"][reference["Ref"]]["Default"]


def listed(value):
    return value if isinstance(value, list) else [value]


@pytest.mark.parametrize(("queue", "function"), CONSUMERS.items())
def test_an_attempt_fits_a_handler_which_fits_a_lease_which_fits_the_visibility_timeout(queue, function):
    timeout, visibility = FUNCTIONS[function]["Timeout"], properties(queue)["VisibilityTimeout"]
    assert (timeout, visibility) == (limit("HANDLER_TIMEOUT"), limit("VISIBILITY_TIMEOUT"))
    assert limit("ATTEMPT_DEADLINE") < timeout < limit("LEASE") < visibility


def test_the_other_timeouts_and_sizes_are_the_codes():
    assert FUNCTIONS["Dispatcher"]["Timeout"] == limit("HANDLER_TIMEOUT")
    assert trigger("Sender", "Queue")["BatchSize"] == limit("SEND_BATCH")
    assert trigger("Worker", "Queue")["BatchSize"] == 1
    assert trigger("Worker", "Repair")["Schedule"] == f"rate({limit('REPAIR_INTERVAL') // 60} minute)"
    [overdue] = properties("OverdueMetric")["MetricTransformations"]
    assert int(overdue["MetricValue"]) == limit("REPAIR_GRACE") > properties("LatenessAlarm")["Threshold"]


@pytest.mark.parametrize("function", ["Api", "Admin"])
def test_a_request_ends_before_the_gateway_gives_up_and_before_repair_moves_past_it(function):
    assert FUNCTIONS[function]["Timeout"] < min(30, limit("REPAIR_GRACE"))


@pytest.mark.parametrize(("queue", "function"), CONSUMERS.items())
def test_a_queue_is_read_at_once_fails_per_message_and_may_loop(queue, function):
    source = trigger(function, "Queue")
    assert source["Queue"] == {"Fn::GetAtt": [queue, "Arn"]}
    assert source["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    # A window delays a quiet queue, and a filter deletes what it does not match.
    assert not source.keys() & {"MaximumBatchingWindowInSeconds", "FilterCriteria"}
    assert FUNCTIONS[function]["RecursiveLoop"] == "Allow"


@pytest.mark.parametrize("queue", CONSUMERS)
def test_dead_letters_outlast_their_source_and_a_throttled_function(queue):
    policy = properties(queue)["RedrivePolicy"]
    dead_letters = properties(policy["deadLetterTargetArn"]["Fn::GetAtt"][0])
    assert policy["maxReceiveCount"] >= 5
    assert dead_letters["MessageRetentionPeriod"] > properties(queue)["MessageRetentionPeriod"]


def test_the_stream_is_read_from_its_start_and_no_record_stalls_it():
    source = trigger("Dispatcher", "Stream")
    assert source["StartingPosition"] == "TRIM_HORIZON"
    assert source["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    assert source["BisectBatchOnFunctionError"] and 0 < source["MaximumRetryAttempts"] <= 10
    assert source["DestinationConfig"]["OnFailure"]["Destination"] == {"Fn::GetAtt": ["StreamDeadLetters", "Arn"]}


def test_the_defaults_fit_an_account_with_a_concurrency_of_ten():
    caps = [trigger(function, "Queue")["ScalingConfig"]["MaximumConcurrency"] for function in CONSUMERS.values()]
    assert sum(map(default, caps)) <= 6
    reserving = [name for name, function in FUNCTIONS.items() if "ReservedConcurrentExecutions" in function]
    assert (reserving, default({"Ref": "AdminReservedConcurrency"})) == (["Admin"], 0)


def test_the_defaults_are_arm64_and_no_private_receivers():
    assert list(map(default, TEMPLATE["Globals"]["Function"]["Architectures"])) == ["arm64"]
    assert default({"Ref": "AllowReceivers"}) == ""


def test_the_table_and_the_keyring_outlive_the_stack():
    for resource in (RESOURCES["Table"], RESOURCES["Keyring"]):
        assert (resource["DeletionPolicy"], resource["UpdateReplacePolicy"]) == ("Retain", "Retain")
    assert properties("Table")["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]


def test_no_update_can_regenerate_the_keyring():
    """If this fails, undo the edit: deployed, it would replace the keys of every existing stack."""
    assert "Condition" not in RESOURCES["Keyring"]
    assert properties("Keyring").keys() == {"Description", "GenerateSecretString"}
    assert properties("Keyring")["GenerateSecretString"] == {
        "SecretStringTemplate": '{"current": "1"}',
        "GenerateStringKey": "1",
        "PasswordLength": 64,
        "ExcludePunctuation": True,
    }


def statements(function):
    role = properties(FUNCTIONS[function]["Role"]["Fn::GetAtt"][0])
    shared = [properties(policy["Ref"]) for policy in role["ManagedPolicyArns"] if "Ref" in policy]
    return [each for policy in shared + role["Policies"] for each in policy["PolicyDocument"]["Statement"]]


def test_each_function_has_its_own_role_without_wildcards():
    assert len({json.dumps(function["Role"]) for function in FUNCTIONS.values()}) == len(FUNCTIONS) == 5
    for statement in (each for function in FUNCTIONS for each in statements(function)):
        assert not any("*" in action for action in listed(statement["Action"]))
        assert statement["Resource"] != "*" or statement["Action"] == "dynamodb:ListStreams"


def test_only_the_functions_that_need_them_reach_the_queues_and_each_secret():
    def reaching(resource):
        return {function for function in FUNCTIONS if f'"{resource}"' in json.dumps(statements(function))}

    assert reaching("Sends") == reaching("Jobs") == {"Dispatcher", "Sender", "Worker"}
    assert reaching("Keyring") == {"Api", "Admin", "Sender", "Worker"}
    assert reaching("OperatorKey") == {"Api", "Admin"}
    assert reaching("StripeSecretArn") == {"Admin"}


def test_every_alarm_notifies_the_topic_and_is_on_the_dashboard():
    widgets = json.loads(properties("Dashboard")["DashboardBody"]["Fn::Sub"])["widgets"]
    for name, alarm in of_type("AWS::CloudWatch::Alarm").items():
        assert alarm["Properties"]["AlarmActions"] == [{"Ref": "Alarms"}]
        assert "Condition" in alarm or f"${{{name}.Arn}}" in widgets[0]["properties"]["alarms"]
