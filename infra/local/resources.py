"""Creates the template's table, queues and secrets in the emulator, and points its functions at them."""

import json
from collections.abc import Iterator
from typing import Any

import boto3

Json = dict[str, Any]

STACK = "watchpost-local"
STATE = {"AWS::DynamoDB::Table", "AWS::SQS::Queue", "AWS::SecretsManager::Secret"}


def functions(template: Json) -> dict[str, Json]:
    """Each function's properties, by its name in the template."""
    resources = template["Resources"].items()
    return {name: each["Properties"] for name, each in resources if each["Type"] == "AWS::Serverless::Function"}


def create(template: Json, emulator_url: str, parameters: dict[str, str]) -> None:
    """Also replaces, in `template`, the functions' variables and event sources with their values."""
    references = [(holder, key) for holder, key in _needed_values(template) if isinstance(holder[key], dict)]
    state = {
        "Parameters": template["Parameters"],
        "Conditions": template["Conditions"],
        "Resources": {name: each for name, each in template["Resources"].items() if each["Type"] in STATE},
        # As outputs, the references are worked out by the emulator.
        "Outputs": {f"Value{n}": {"Value": holder[key]} for n, (holder, key) in enumerate(references)},
    }
    cloudformation = boto3.client("cloudformation", endpoint_url=emulator_url)
    cloudformation.create_stack(
        StackName=STACK,
        TemplateBody=json.dumps(state),
        Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
    )
    cloudformation.get_waiter("stack_create_complete").wait(StackName=STACK, WaiterConfig={"Delay": 1})
    for output in cloudformation.describe_stacks(StackName=STACK)["Stacks"][0]["Outputs"]:
        holder, key = references[int(output["OutputKey"].removeprefix("Value"))]
        holder[key] = output["OutputValue"]


def operator_key(template: Json, emulator_url: str) -> str:
    secret_id = functions(template)["Admin"]["Environment"]["Variables"]["WATCHPOST_OPERATOR_KEY_ID"]
    secret = boto3.client("secretsmanager", endpoint_url=emulator_url).get_secret_value(SecretId=secret_id)
    return f"wp_admin_{secret['SecretString']}"


def stream_start(streams: Any, source: Json) -> str:
    """Where an event source begins in the emulator's one shard."""
    [shard] = streams.describe_stream(StreamArn=source["Stream"])["StreamDescription"]["Shards"]
    start = {"ShardId": shard["ShardId"], "ShardIteratorType": source["StartingPosition"]}
    return str(streams.get_shard_iterator(StreamArn=source["Stream"], **start)["ShardIterator"])


def _needed_values(template: Json) -> Iterator[tuple[Json, str]]:
    for function in [template["Globals"]["Function"], *functions(template).values()]:
        variables = function.get("Environment", {}).get("Variables", {})
        yield from ((variables, name) for name in variables)
        for event in function.get("Events", {}).values():
            yield from ((event["Properties"], key) for key in ("Queue", "Stream") if key in event["Properties"])
