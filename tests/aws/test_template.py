"""Holds template.yaml to the code's constants, and to what real AWS needs and no emulator checks."""

import ipaddress
import json
import random
import re
import string
import tomllib
from importlib.resources import files

import botocore.session
import capacity
import pytest
from emulator import ROOT
from resources import functions
from samcli.yamlhelper import yaml_parse

TEMPLATE = yaml_parse((ROOT / "template.yaml").read_text())
RESOURCES = TEMPLATE["Resources"]
FUNCTIONS = functions(TEMPLATE)
# Each queue, with the function and the trigger that read it.
CONSUMERS = {"Sends": ("Sender", "Queue"), "SlowSends": ("Sender", "SlowQueue"), "Jobs": ("Worker", "Queue")}
# What Lambda's guide lists for a function in a VPC.
NETWORK_INTERFACE_ACTIONS = {
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:AssignPrivateIpAddresses",
    "ec2:UnassignPrivateIpAddresses",
}
# The metrics of AWS's that the template reads, with the one dimension that each is read by.
AWS_METRICS = {
    *(("AWS/Lambda", name, "FunctionName") for name in ("Invocations", "IteratorAge", "Throttles")),
    # An HTTP API's. A REST API has 5XXError and ApiName.
    *(("AWS/ApiGateway", name, "ApiId") for name in ("Count", "4xx", "5xx")),
    ("AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName"),
}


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


@pytest.mark.parametrize("queue", CONSUMERS)
def test_an_attempt_fits_a_handler_which_fits_a_lease_which_fits_the_visibility_timeout(queue):
    function, _ = CONSUMERS[queue]
    timeout, visibility = FUNCTIONS[function]["Timeout"], properties(queue)["VisibilityTimeout"]
    assert (timeout, visibility) == (limit("HANDLER_TIMEOUT"), limit("VISIBILITY_TIMEOUT"))
    assert limit("ATTEMPT_DEADLINE") < timeout < limit("LEASE") < visibility


def test_the_other_timeouts_and_sizes_are_the_codes():
    assert FUNCTIONS["Dispatcher"]["Timeout"] == limit("HANDLER_TIMEOUT")
    assert trigger("Sender", "Queue")["BatchSize"] == trigger("Sender", "SlowQueue")["BatchSize"] == limit("SEND_BATCH")
    assert trigger("Worker", "Queue")["BatchSize"] == 1
    assert trigger("Worker", "Repair")["Schedule"] == f"rate({limit('REPAIR_INTERVAL') // 60} minute)"
    [overdue] = properties("OverdueMetric")["MetricTransformations"]
    assert int(overdue["MetricValue"]) == limit("REPAIR_GRACE") > properties("LatenessAlarm")["Threshold"]


@pytest.mark.parametrize("function", ["Api", "Admin"])
def test_a_request_ends_before_the_gateway_gives_up_and_before_repair_moves_past_it(function):
    assert FUNCTIONS[function]["Timeout"] < min(30, limit("REPAIR_GRACE"))


@pytest.mark.parametrize("queue", CONSUMERS)
def test_a_queue_is_read_at_once_fails_per_message_and_may_loop(queue):
    function, name = CONSUMERS[queue]
    source = trigger(function, name)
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


def test_preflight_counts_every_trigger_and_reservation():
    events = [(function, name) for function in FUNCTIONS for name in FUNCTIONS[function].get("Events", {})]
    assert set(events) == {*CONSUMERS.values(), ("Dispatcher", "Stream"), ("Worker", "Repair")}
    caps = [trigger(*consumer)["ScalingConfig"]["MaximumConcurrency"]["Ref"] for consumer in CONSUMERS.values()]
    assert tuple(caps) == capacity.TRIGGER_CAPS
    assert trigger("Dispatcher", "Stream")["ParallelizationFactor"] == {"Ref": "DispatchersPerShard"}
    reserving = [name for name, function in FUNCTIONS.items() if "ReservedConcurrentExecutions" in function]
    assert (reserving, default({"Ref": "AdminReservedConcurrency"})) == (["Admin"], 0)


def test_the_defaults_are_arm64_and_no_private_receivers():
    assert list(map(default, TEMPLATE["Globals"]["Function"]["Architectures"])) == ["arm64"]
    assert default({"Ref": "AllowReceivers"}) == ""


def switch(condition):
    """The parameter that turns a condition on by being "true"."""
    parameter, value = TEMPLATE["Conditions"][condition]["Fn::Equals"]
    assert (value, default(parameter)) == ("true", "false")
    return parameter["Ref"]


def test_the_dashboard_is_off_by_default_and_nothing_needs_it():
    assert switch(RESOURCES["Dashboard"]["Condition"]) == "CloudWatchDashboard"
    assert not re.search(r'"Dashboard"|{Dashboard', json.dumps([list(RESOURCES.values()), TEMPLATE["Outputs"]]))


def test_the_public_may_invoke_only_admin_and_only_through_its_function_url():
    public = [name for name in of_type("AWS::Lambda::Permission") if properties(name)["Principal"] == "*"]
    anyone = {"FunctionName": {"Ref": "Admin"}, "Principal": "*"}
    assert list(map(properties, public)) == [
        anyone | {"Action": "lambda:InvokeFunctionUrl", "FunctionUrlAuthType": "NONE"},
        anyone | {"Action": "lambda:InvokeFunction", "InvokedViaFunctionUrl": True},
    ]
    [url] = of_type("AWS::Lambda::Url")
    assert properties(url) == {"TargetFunctionArn": {"Fn::GetAtt": ["Admin", "Arn"]}, "AuthType": "NONE"}
    assert {switch(RESOURCES[name]["Condition"]) for name in [url, *public]} == {"PublishUrl"}


def test_the_function_url_needs_the_reservation_that_bounds_it():
    rule, reserved = TEMPLATE["Rules"]["PublishUrlNeedsReservation"], TEMPLATE["Conditions"]["HasAdminReservation"]
    assert rule["RuleCondition"] == TEMPLATE["Conditions"][RESOURCES["PublishFunctionUrl"]["Condition"]]
    assert [each["Assert"] for each in rule["Assertions"]] == [reserved]
    chosen = FUNCTIONS["Admin"]["ReservedConcurrentExecutions"]["Fn::If"]
    assert chosen[:2] == ["HasAdminReservation", {"Ref": "AdminReservedConcurrency"}]


def test_warming_is_off_by_default_and_covers_every_index():
    """A throttled index throttles the table's writes."""
    warmed = {"Fn::If": ["IsWarmed", {"WriteUnitsPerSecond": {"Ref": "WarmWriteUnits"}}, {"Ref": "AWS::NoValue"}]}
    for part in (properties("Table"), *properties("Table")["GlobalSecondaryIndexes"]):
        assert part["WarmThroughput"] == warmed
    off, *steps = TEMPLATE["Parameters"]["WarmWriteUnits"]["AllowedValues"]
    # DynamoDB refuses less than a new table has, and more than the usual quota.
    assert off == default({"Ref": "WarmWriteUnits"}) == 0 and all(4000 < step <= 40000 for step in steps)


def test_an_upgrade_changes_a_reader_before_the_functions_that_write_to_it():
    assert {"Sender", "Worker"} <= set(listed(RESOURCES["Dispatcher"]["DependsOn"]))
    assert "Sender" in listed(RESOURCES["Worker"]["DependsOn"])


def test_the_table_and_the_keyring_outlive_the_stack():
    for resource in (RESOURCES["Table"], RESOURCES["Keyring"]):
        assert resource["DeletionPolicy"] in {"Retain", "RetainExceptOnCreate"}
        assert resource["UpdateReplacePolicy"] == "Retain"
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


def test_no_update_can_regenerate_the_first_operator_key():
    assert "Condition" not in RESOURCES["OperatorKey"]
    assert properties("OperatorKey").keys() == {"Description", "GenerateSecretString"}
    assert properties("OperatorKey")["GenerateSecretString"] == {
        "PasswordLength": 48,
        "ExcludePunctuation": True,
        "ExcludeCharacters": string.punctuation,
    }


@pytest.mark.parametrize("secret", of_type("AWS::SecretsManager::Secret"))
def test_a_secret_can_have_a_character_of_each_kind_that_it_includes(secret):
    """GetRandomPassword insists on that, and a kind is included unless its own switch excludes it."""
    recipe = properties(secret)["GenerateSecretString"]
    kinds = {"Lowercase": string.ascii_lowercase, "Uppercase": string.ascii_uppercase}
    kinds |= {"Numbers": string.digits, "Punctuation": string.punctuation}
    for kind, characters in kinds.items():
        assert recipe.get(f"Exclude{kind}") or set(characters) - set(recipe.get("ExcludeCharacters", "")), kind


def test_a_failed_first_deploy_rolls_back_and_leaves_only_a_table_with_a_generated_name():
    kept = {name for name, resource in RESOURCES.items() if resource.get("DeletionPolicy") == "Retain"}
    protected = {name for name in RESOURCES if "DeletionProtectionEnabled" in json.dumps(RESOURCES[name])}
    assert kept == protected == {"Table"}
    assert "TableName" not in properties("Table")
    # A deleted secret's name can stay taken for a while.
    assert not any("Name" in properties(secret) for secret in of_type("AWS::SecretsManager::Secret"))
    settings = tomllib.loads((ROOT / "samconfig.toml").read_text())
    assert settings["default"]["deploy"]["parameters"]["on_failure"] == "DELETE"


def test_the_longest_stack_name_that_the_guide_allows_fits_every_name_made_from_it():
    length = int(re.search(r"name of up to (\d+) characters", (ROOT / "docs/deploy.md").read_text())[1])
    limits = {"FunctionName": 64, "Name": 128, "LogGroupName": 512, "DashboardName": 255, "Namespace": 255}
    room = [
        limits[key] - len(value.get("Fn::Sub", "").replace("${AWS::StackName}", ""))
        for resource in RESOURCES.values()
        for key, value in resource.get("Properties", {}).items()
        if key in limits and "AWS::StackName" in json.dumps(value)
    ]
    assert min(room) == length


def accepts(parameter, value):
    rules = TEMPLATE["Parameters"][parameter]
    return bool(re.fullmatch(rules.get("AllowedPattern", ".*"), value)) and len(value) <= rules.get("MaxLength", 4096)


SECRET = "arn:aws:secretsmanager:eu-north-1:123456789012:secret:shop/whsec"
CERTIFICATE = "0c6d2f1e-5b7a-4c1d-9e3f-2a8b7c6d5e4f"


@pytest.mark.parametrize(
    ("parameter", "good", "bad"),
    [
        ("AlarmEmail", ["o'neil+aws@example.co.uk"], ["ops", "a@example.com,b@example.com", "Ops <a@example.com>"]),
        ("AllowReceivers", ["10.1.0.0/16, 0.0.0.0/0", "2001:DB8::/48,::1/128"], ["10.1/16", "10.1.0.0/33", "10.1.0.1"]),
        ("AllowReceivers", [",".join(["10.100.100.0/24"] * 128)], [",".join(["10.100.100.0/24"] * 250)]),
        ("StripeSecretArn", [f"{SECRET}-a1B2c3"], [SECRET, "shop/whsec", "whsec_abc"]),
        ("DomainName", ["hooks.example.com", "a-1.xn--p1ai"], ["example.com.", "hooks", "a..com", "-a.example.com"]),
        ("CertificateArn", [f"arn:aws:acm:eu-north-1:123456789012:certificate/{CERTIFICATE}"], [CERTIFICATE]),
        ("HostedZoneId", ["Z0123456789ABCDEFGHIJ"], ["example.com", "/hostedzone/Z0123456789ABCDEFGHIJ"]),
    ],
)
def test_a_mistyped_parameter_is_refused_before_anything_is_made(parameter, good, bad):
    assert [value for value in ["", *good, *bad] if accepts(parameter, value)] == ["", *good]


def test_every_range_that_the_template_accepts_is_a_range():
    pick = random.Random(1).choice
    numbers = ["0", "1", "01", "32", "33", "128", "129", "255", "256", "ffff", "fffff"]
    guesses = [".".join(pick(numbers) for _ in range(pick([3, 4, 4, 5]))) for _ in range(5000)]
    guesses += [":".join(pick([*numbers, "", ""]) for _ in range(pick(range(2, 11)))) for _ in range(20000)]
    ranges = [f"{address}/{pick(numbers)}" for address in guesses]
    accepted = [ipaddress.ip_network(text, strict=False) for text in ranges if accepts("AllowReceivers", text)]
    assert {network.version for network in accepted} == {4, 6}


@pytest.mark.parametrize(
    ("parameter", "shape"),
    [
        ("SenderConcurrency", "MaximumConcurrency"),
        ("SlowSenderConcurrency", "MaximumConcurrency"),
        ("WorkerConcurrency", "MaximumConcurrency"),
        ("DispatchersPerShard", "ParallelizationFactor"),
    ],
)
def test_a_parameters_range_is_lambdas(parameter, shape):
    bounds = botocore.session.get_session().get_service_model("lambda").shape_for(shape).metadata
    rules = TEMPLATE["Parameters"][parameter]
    assert bounds["min"] <= rules["MinValue"] <= rules["Default"] <= rules["MaxValue"] <= bounds["max"]


def test_the_stage_waits_for_the_routes_that_it_throttles():
    names = {properties(name)["RouteKey"]: name for name in of_type("AWS::ApiGatewayV2::Route")}
    assert {names[key] for key in properties("Stage")["RouteSettings"]} <= set(listed(RESOURCES["Stage"]["DependsOn"]))


def routes():
    """The function behind each route's key."""
    keyed = map(properties, of_type("AWS::ApiGatewayV2::Route"))
    return {each["RouteKey"]: re.fullmatch(r".*\${(\w+)Integration}", each["Target"]["Fn::Sub"])[1] for each in keyed}


def test_the_operators_throttle_covers_the_routes_that_publish_and_none_of_the_customers():
    settings = properties("Stage")["RouteSettings"]
    of_svix = {key for key, function in routes().items() if function == "Admin" and " /api/v1/" in key}
    assert of_svix == {"POST /api/v1/app", "POST /api/v1/app/{app}/{proxy+}"}
    assert settings.keys() == {"ANY /v1/admin/{proxy+}", *of_svix}
    for throttle in settings.values():
        assert throttle["ThrottlingRateLimit"] == {"Ref": "OperatorRequestsPerSecond"}
        assert throttle["ThrottlingBurstLimit"] == {"Ref": "OperatorRequestsPerSecond"}


def test_every_route_has_a_key_of_its_own_that_the_gateway_takes():
    """No segment is empty, and only the last may be greedy."""
    assert len(routes()) == len(of_type("AWS::ApiGatewayV2::Route"))
    for key in routes().keys() - {"$default"}:
        assert re.fullmatch(r"(ANY|POST) (/[\w-]+|/{\w+})+(/{\w+\+})?", key), key


def statements(function, effect="Allow"):
    """With every optional feature on."""
    role = properties(FUNCTIONS[function]["Role"]["Fn::GetAtt"][0])
    policies = [properties(policy["Ref"]) for policy in role["ManagedPolicyArns"] if "Ref" in policy] + role["Policies"]
    written = [each for policy in policies for each in policy["PolicyDocument"]["Statement"]]
    chosen = [each["Fn::If"][1] if "Fn::If" in each else each for each in written]
    return [each for each in chosen if each["Effect"] == effect]


def actions(function):
    return {action for statement in statements(function) for action in listed(statement["Action"])}


def test_each_function_has_its_own_role_without_wildcards():
    assert len({json.dumps(function["Role"]) for function in FUNCTIONS.values()}) == len(FUNCTIONS) == 5
    for statement in (each for function in FUNCTIONS for each in statements(function)):
        assert not any("*" in action for action in listed(statement["Action"]))
        if statement["Resource"] == "*" and "Condition" not in statement:
            assert set(listed(statement["Action"])) <= {"dynamodb:ListStreams", *NETWORK_INTERFACE_ACTIONS}


def test_every_action_is_one_that_iam_has():
    services = json.loads((files("cfnlint") / "data/AdditionalSpecs/Policies.json").read_text())
    for action in {action for function in FUNCTIONS for action in actions(function)}:
        service, name = action.lower().split(":")
        assert name in services[service]["Actions"], action


def test_the_roles_allow_exactly_the_calls_that_the_adapters_make():
    def calls(file, receiver=r"self\s*\.client"):
        names = re.findall(rf"{receiver}\s*\.(\w+)\(", (ROOT / "shared/aws/src" / file).read_text())
        return {name.title().replace("_", "") for name in names}

    # A transaction needs the actions of its parts, and none of its own.
    parts = {f"{part}Item" for part in calls("table.rs", r"TransactWriteItem::builder\(\)")}
    needed = (calls("table.rs") - {"TransactWriteItems"}) | parts
    for function in FUNCTIONS.keys() - {"Dispatcher"}:
        assert {action for action in actions(function) if action.startswith("dynamodb:")} == {
            f"dynamodb:{name}" for name in needed
        }
    assert (calls("queue.rs"), calls("secrets.rs")) == ({"SendMessageBatch"}, {"GetSecretValue"})


def test_the_stripe_secret_and_no_other_opens_under_a_kms_key_of_the_operators():
    [statement] = [each for each in statements("Admin") if each["Action"] == "kms:Decrypt"]
    assert statement["Condition"]["StringEquals"]["kms:EncryptionContext:SecretARN"] == {"Ref": "StripeSecretArn"}


def test_lambda_can_delete_its_network_interface_after_the_vpc_is_turned_off_or_the_stack_deleted():
    assert actions("Sender") >= NETWORK_INTERFACE_ACTIONS
    assert "HasVpc" not in json.dumps(RESOURCES["SenderRole"])
    assert "SenderRole" in RESOURCES["SenderSecurityGroup"]["DependsOn"]
    [denial] = statements("Sender", "Deny")
    assert (denial["Action"], list(denial["Condition"]["ArnLike"])) == ("ec2:*", ["lambda:SourceFunctionArn"])


def test_no_function_can_make_the_log_group_again_once_it_is_deleted():
    """Its name is fixed, so the next deploy would fail on it. AWS's managed policies for Lambda all allow this."""
    assert not any("logs:CreateLogGroup" in actions(function) for function in FUNCTIONS)
    assert "iam::aws:policy" not in json.dumps(RESOURCES)


def test_only_the_functions_that_need_them_reach_the_queues_and_each_secret():
    def reaching(resource):
        return {function for function in FUNCTIONS if f'"{resource}"' in json.dumps(statements(function))}

    assert reaching("Sends") == reaching("SlowSends") == reaching("Jobs") == {"Dispatcher", "Sender", "Worker"}
    assert reaching("Keyring") == {"Api", "Admin", "Sender", "Worker"}
    assert reaching("OperatorKey") == {"Api", "Admin"}
    assert reaching("StripeSecretArn") == {"Admin"}


@pytest.mark.parametrize("queue", CONSUMERS)
def test_three_functions_may_write_to_a_queue_and_one_may_read_it(queue):
    def allowed(action):
        return {
            function
            for function in FUNCTIONS
            for each in statements(function)
            if action in listed(each["Action"]) and {"Fn::GetAtt": [queue, "Arn"]} in listed(each["Resource"])
        }

    assert allowed("sqs:SendMessage") == {"Dispatcher", "Sender", "Worker"}
    for action in ("sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"):
        assert allowed(action) == {CONSUMERS[queue][0]}


def test_each_queue_that_nothing_reads_has_an_alarm_on_its_first_message():
    alarms = [each for each in map(properties, of_type("AWS::CloudWatch::Alarm")) if each["Namespace"] == "AWS/SQS"]
    watched = {alarm["Dimensions"][0]["Value"]["Fn::GetAtt"][0] for alarm in alarms}
    assert watched == of_type("AWS::SQS::Queue").keys() - CONSUMERS.keys()
    assert {(each["ComparisonOperator"], each["Threshold"]) for each in alarms} == {("GreaterThanThreshold", 0)}


def test_the_guides_name_every_parameter_and_alarm():
    guide, runbook = ((ROOT / "docs" / page).read_text() for page in ("deploy.md", "runbook.md"))
    for name, rules in TEMPLATE["Parameters"].items():
        shown = re.search(rf"^\| [^|]*`{name}`[^|]* \| `?([^|`]+)`? \|", guide, re.MULTILINE)
        assert shown and shown[1] == (str(rules["Default"]) or "None"), name
    for name in of_type("AWS::CloudWatch::Alarm"):
        assert f"| `{name.removesuffix('Alarm')}` |" in runbook


def test_every_alarm_notifies_the_topic_and_is_on_the_dashboard():
    widgets = json.loads(properties("Dashboard")["DashboardBody"]["Fn::Sub"])["widgets"]
    for name, alarm in of_type("AWS::CloudWatch::Alarm").items():
        assert alarm["Properties"]["AlarmActions"] == [{"Ref": "Alarms"}]
        assert "Condition" in alarm or f"${{{name}.Arn}}" in widgets[0]["properties"]["alarms"]


def published_metrics():
    filters = [properties(name)["MetricTransformations"][0] for name in of_type("AWS::Logs::MetricFilter")]
    return AWS_METRICS | {(each["MetricNamespace"]["Fn::Sub"], each["MetricName"]) for each in filters}


def test_every_alarm_reads_a_metric_that_exists():
    """CloudWatch takes any name, and such an alarm stays green for ever."""
    for alarm in map(properties, of_type("AWS::CloudWatch::Alarm")):
        namespace = alarm["Namespace"] if isinstance(alarm["Namespace"], str) else alarm["Namespace"]["Fn::Sub"]
        dimensions = [dimension["Name"] for dimension in alarm.get("Dimensions", [])]
        assert (namespace, alarm["MetricName"], *dimensions) in published_metrics()


def test_every_graph_reads_a_metric_that_exists():
    for widget in json.loads(properties("Dashboard")["DashboardBody"]["Fn::Sub"])["widgets"][1:]:
        assert widget["properties"]["region"] == "${AWS::Region}"
        metric = []
        for row in widget["properties"]["metrics"]:
            if row[0] == "...":
                metric = metric[: 1 - len(row)] + row[1:]
            else:
                metric = [metric[place] if part == "." else part for place, part in enumerate(row)]
            assert tuple(metric[:3]) in published_metrics()
