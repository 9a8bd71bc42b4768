"""The binaries under aws-lambda-rie, AWS's own emulator of the runtime, fed with hand-made events."""

import base64
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
import resources
import samcli
import urllib3
from emulator import ministack
from harness.client import Json, Reply
from processes import free_port, server
from pump import as_on_the_wire
from samcli.yamlhelper import yaml_parse

RIE = Path(samcli.__file__).parent / f"local/rapid/aws-lambda-rie-{os.uname().machine.replace('aarch64', 'arm64')}"


@dataclass
class Function:
    """One running binary. It serves as the transport of a `Client`."""

    url: str
    log: Path
    emulator_pid: int

    def invoke_raw(self, event: Json) -> bytes:
        return urllib3.request("POST", self.url, body=json.dumps(event, default=as_on_the_wire), timeout=90).data

    def invoke(self, event: Json) -> Any:
        return json.loads(self.invoke_raw(event))

    def failures(self, records: list[Json]) -> list[str]:
        return [failure["itemIdentifier"] for failure in self.invoke({"Records": records})["batchItemFailures"]]

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        reply = self.invoke(http_event(method, path, headers, body))
        content = base64.b64decode(reply["body"]) if reply["isBase64Encoded"] else (reply["body"] or "").encode()
        return Reply(reply["statusCode"], reply["headers"], content)

    def logged(self) -> list[Json]:
        return [json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{")]


def http_event(method: str, target: str, headers: dict[str, str], body: bytes | None = None) -> Json:
    """As API Gateway sends it in payload format 2.0, with the body in base64."""
    path, _, query = target.partition("?")
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {"host": "hooks.example.com", "x-forwarded-proto": "https", **headers},
        "requestContext": {"stage": "$default", "timeEpoch": 0, "http": {"method": method, "path": path}},
        "body": body and base64.b64encode(body).decode(),
        "isBase64Encoded": body is not None,
    }


class Runtime:
    """The template's table, queues and secrets with no triggers: the caller carries the records."""

    def __init__(self, emulator_url: str, folder: Path) -> None:
        self.folder, self.build = folder, Path(os.environ["WATCHPOST_SAM_BUILD"])
        self.template = yaml_parse((self.build / "template.yaml").read_text())
        self.variables = self.template["Globals"]["Function"]["Environment"]["Variables"]
        self.variables |= {"AWS_ENDPOINT_URL": emulator_url, "WATCHPOST_PUBLIC_URL": "https://hooks.example.com"}
        resources.create(self.template, emulator_url, {"AllowReceivers": "127.0.0.1/32"})
        self.functions = resources.functions(self.template)
        self.operator_key = resources.operator_key(self.template, emulator_url)
        self.sqs = boto3.client("sqs", endpoint_url=emulator_url)
        self.streams = boto3.client("dynamodbstreams", endpoint_url=emulator_url)
        self.position = resources.stream_start(
            self.streams, self.functions["Dispatcher"]["Events"]["Stream"]["Properties"]
        )

    @contextmanager
    def function(self, name: str, **overrides: str) -> Iterator[Function]:
        port = free_port()
        variables = self.variables | self.functions[name].get("Environment", {}).get("Variables", {}) | overrides
        addresses = [f"--runtime-interface-emulator-address=127.0.0.1:{port}"]
        addresses += [f"--runtime-api-address=127.0.0.1:{free_port()}"]
        log = self.folder / f"{name}-{port}.log"
        with server([RIE, *addresses, self.build / name / "bootstrap"], port, log, variables) as process:
            yield Function(f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations", log, process.pid)

    def stream_records(self) -> list[Json]:
        """Every change since the last call, unfiltered."""
        page = self.streams.get_records(ShardIterator=self.position)
        self.position = page["NextShardIterator"]
        return list(page["Records"])

    def take_messages(self, queue: str = "SENDS") -> list[Json]:
        url = self.variables[f"WATCHPOST_{queue}_QUEUE"]
        messages = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages", [])
        for message in messages:
            self.sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
        return [{"messageId": message["MessageId"], "body": message["Body"]} for message in messages]


@contextmanager
def runtime_in(folder: Path) -> Iterator[Runtime]:
    with ministack(free_port(), folder / "ministack.log") as url:
        yield Runtime(url, folder)
