"""Does for `sam local start-lambda` what Lambda's event sources do on AWS, with the template's own settings."""

import base64
import json
import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

import boto3
from botocore.config import Config
from resources import Json, functions, stream_start

STREAM_POLL_SECONDS = 0.25
# The first invocation also builds an image and starts a container.
INVOKE_SECONDS = 600


class Pump:
    def __init__(self, emulator_url: str, lambda_url: str) -> None:
        self.sqs = boto3.client("sqs", endpoint_url=emulator_url)
        self.streams = boto3.client("dynamodbstreams", endpoint_url=emulator_url)
        patient = Config(read_timeout=INVOKE_SECONDS, retries={"total_max_attempts": 1})
        self.lambdas = boto3.client("lambda", endpoint_url=lambda_url, config=patient)

    def start(self, template: Json) -> list[threading.Thread]:
        """One thread for each trigger. A thread ends only if the emulator or SAM has gone."""
        loops: dict[str, Callable[[str, Json], None]] = {
            "SQS": self.poll_queue,
            "DynamoDB": self.poll_stream,
            "Schedule": self.keep_schedule,
        }
        threads = [
            threading.Thread(target=loops[event["Type"]], args=(name, event["Properties"]), daemon=True)
            for name, function in functions(template).items()
            for event in function.get("Events", {}).values()
        ]
        for thread in threads:
            thread.start()
        return threads

    def poll_queue(self, function: str, source: Json) -> None:
        url = self.sqs.get_queue_url(QueueName=source["Queue"].rpartition(":")[2])["QueueUrl"]
        while True:
            reply = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=source["BatchSize"], WaitTimeSeconds=20)
            if not (messages := {message["MessageId"]: message for message in reply.get("Messages", [])}):
                continue
            records = [{"messageId": key, "body": message["Body"]} for key, message in messages.items()]
            failed = self.failures(function, records, set(messages))
            for key in messages.keys() - failed:
                self.sqs.delete_message(QueueUrl=url, ReceiptHandle=messages[key]["ReceiptHandle"])

    def poll_stream(self, function: str, source: Json) -> None:
        patterns = [json.loads(each["Pattern"]) for each in source["FilterCriteria"]["Filters"]]
        position = stream_start(self.streams, source)
        while True:
            page = self.streams.get_records(ShardIterator=position, Limit=source["BatchSize"])
            position = page["NextShardIterator"]
            records = [record for record in page["Records"] if any(matches(each, record) for each in patterns)]
            self.deliver_in_order(function, records, source["MaximumRetryAttempts"])
            if not page["Records"]:
                time.sleep(STREAM_POLL_SECONDS)

    def deliver_in_order(self, function: str, records: list[Json], retries: int) -> None:
        """As on AWS, everything from the first failed record onwards is tried again."""
        for _ in range(1 + retries):
            numbers = [record["dynamodb"]["SequenceNumber"] for record in records]
            if not (records and (failed := self.failures(function, records, set(numbers)))):
                return
            records = records[min(map(numbers.index, failed)) :]
        logging.error("gave up on %d stream records; the repair job will do their work", len(records))

    def keep_schedule(self, function: str, source: Json) -> None:
        minutes = int(source["Schedule"].removeprefix("rate(").split()[0])
        while True:
            time.sleep(60 * minutes)
            self.invoke(function, {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}})

    def failures(self, function: str, records: list[Json], all_ids: set[str]) -> set[str]:
        reply = self.invoke(function, {"Records": records})
        return all_ids if reply is None else {failure["itemIdentifier"] for failure in reply["batchItemFailures"]}

    def invoke(self, function: str, event: Json) -> Json | None:
        """The function's reply, or None if it crashed, timed out or returned an error."""
        payload = self.lambdas.invoke(FunctionName=function, Payload=json.dumps(event, default=as_on_the_wire))
        text = payload["Payload"].read().decode()
        if "FunctionError" in payload or "batchItemFailures" not in text:
            logging.error("%s failed: %s", function, text)
            return None
        reply: Json = json.loads(text)
        return reply


def matches(pattern: Json | list[str], value: Any) -> bool:
    """The part of Lambda's filter language that the template uses: nested fields and lists of exact values."""
    if isinstance(pattern, list):
        return value in pattern
    return isinstance(value, dict) and all(matches(inner, value.get(field)) for field, inner in pattern.items())


def as_on_the_wire(value: bytes | datetime) -> str | float:
    return value.timestamp() if isinstance(value, datetime) else base64.b64encode(value).decode()
