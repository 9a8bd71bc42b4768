"""A deployment on AWS, found by its stack's outputs."""

import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, Literal

import boto3
from botocore.exceptions import BotoCoreError, ClientError
from refusal import Refusal, Unauthorized

Secret = Literal["keyring", "operator key"]
KEY_PREFIX: Final = "wp_admin_"
SOURCE: Final = "DeadLetterQueueSourceArn"


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Refusal(str(error)) from error


class AwsStack:
    def __init__(self, name: str, url: str | None) -> None:
        [stack] = boto3.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
        self.outputs = {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", [])}
        if "KeyringArn" not in self.outputs:
            raise Refusal(f"the stack {name} is not a finished Watchpost stack")
        self.url = url or self.outputs["Url"]
        self.ids = {"keyring": self.outputs["KeyringArn"], "operator key": self.outputs["OperatorKeyArn"]}
        self.secrets = boto3.client("secretsmanager")

    def read(self, secret: Secret) -> str:
        return self.secret_text(self.ids[secret])

    def secret_text(self, secret_id: str) -> str:
        return str(self.secrets.get_secret_value(SecretId=secret_id)["SecretString"])

    def write(self, secret: Secret, text: str) -> None:
        self.secrets.put_secret_value(SecretId=self.ids[secret], SecretString=text)

    def changed_at(self, secret: Secret) -> float:
        return float(self.secrets.get_secret_value(SecretId=self.ids[secret])["CreatedDate"].timestamp())

    def operator_key(self) -> str:
        return KEY_PREFIX + self.read("operator key").strip().removeprefix(KEY_PREFIX)

    def call(self, method: str, path: str) -> Any:
        """The reply's JSON, or None for a reply without a body."""
        headers = {"Authorization": f"Bearer {self.operator_key()}"}
        request = urllib.request.Request(self.url.rstrip("/") + path, method=method, headers=headers)
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            kind = Unauthorized if error.code == 401 else Refusal
            raise kind(f"{method} {path} was answered {error.code}: {error.read(1000)!r}") from error
        except urllib.error.URLError as error:
            raise Refusal(f"cannot reach {self.url} ({error.reason}); name the API with --url") from error

    def run_job(self, path: str) -> Any:
        """Starts a job, and returns it once it is done."""
        job_id = self.call("POST", path)["result"]["job_id"]
        while (job := self.call("GET", f"/v1/jobs/{job_id}")["result"])["status"] == "running":
            time.sleep(1)
        return job

    def is_in_use(self) -> bool:
        """Whether it has a workspace beside the built-in one."""
        return any(each["id"] != "operator" for each in self.call("GET", "/v1/admin/workspaces")["result"])

    def redrive(self) -> int:
        """Sends before it deletes, so an interruption can only repeat a message, which is harmless."""
        sqs, dead_letters, moved = boto3.client("sqs"), self.outputs["DeadLettersUrl"], 0
        while messages := sqs.receive_message(
            QueueUrl=dead_letters, MaxNumberOfMessages=10, WaitTimeSeconds=2, MessageSystemAttributeNames=[SOURCE]
        ).get("Messages"):
            for message in messages:
                source = sqs.get_queue_url(QueueName=message["Attributes"][SOURCE].rpartition(":")[2])
                sqs.send_message(QueueUrl=source["QueueUrl"], MessageBody=message["Body"])
                sqs.delete_message(QueueUrl=dead_letters, ReceiptHandle=message["ReceiptHandle"])
            moved += len(messages)
        return moved

    def prepare_table(self, name: str) -> str:
        """A restore brings back rows and indexes, but none of these settings. Returns the stream's ARN."""
        dynamodb = boto3.client("dynamodb")

        def when_active() -> dict[str, Any]:
            dynamodb.get_waiter("table_exists").wait(TableName=name, WaiterConfig={"Delay": 10, "MaxAttempts": 8640})
            return dict(dynamodb.describe_table(TableName=name)["Table"])

        # Unlike the waiter, this fails at once on a mistyped name.
        dynamodb.describe_table(TableName=name)
        if not when_active().get("StreamSpecification", {}).get("StreamEnabled"):
            stream = {"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"}
            dynamodb.update_table(TableName=name, StreamSpecification=stream)
        if not when_active().get("DeletionProtectionEnabled"):
            dynamodb.update_table(TableName=name, DeletionProtectionEnabled=True)
        if dynamodb.describe_time_to_live(TableName=name)["TimeToLiveDescription"]["TimeToLiveStatus"] == "DISABLED":
            expiry = {"Enabled": True, "AttributeName": "ttl"}
            dynamodb.update_time_to_live(TableName=name, TimeToLiveSpecification=expiry)
        recovery = {"PointInTimeRecoveryEnabled": True}
        dynamodb.update_continuous_backups(TableName=name, PointInTimeRecoverySpecification=recovery)
        return str(when_active()["LatestStreamArn"])
