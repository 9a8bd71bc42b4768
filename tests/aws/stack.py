"""The real template, deployed by `sam deploy` into MiniStack with IAM enforced."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
import clock
from emulator import ROOT
from harness.client import Client, Http, Json
from samcli.yamlhelper import yaml_parse

STRIPE_SECRET = "whsec_for_tests_only"
# Longer than any process keeps settings, a key or a secret.
CACHE_SECONDS = 31
# Left alone, MiniStack derives the quota from the machine's memory.
ACCOUNT = {"AUTH": "true", "LAMBDA_ACCOUNT_CONCURRENCY": "1000"}
# The triggers, by the names that SAM gives them.
DISPATCHER, SENDER, SLOW_SENDER, WORKER = "DispatcherStream", "SenderQueue", "SenderSlowQueue", "WorkerQueue"


def built_template() -> Path:
    return Path(os.environ["WATCHPOST_SAM_BUILD"], "template.yaml")


class Stack:
    def __init__(self, emulator_url: str, template: Path | None = None) -> None:
        self.emulator_url = emulator_url
        self.sqs, self.lambdas = self.aws("sqs"), self.aws("lambda")
        stripe = self.aws("secretsmanager").create_secret(Name="stripe", SecretString=f"{STRIPE_SECRET}\n")
        self.parameters = {"AllowReceivers": "127.0.0.1/32", "StripeSecretArn": stripe["ARN"]}
        self.parameters["Architecture"] = os.uname().machine.replace("aarch64", "arm64")
        self.create("watchpost", template)

    def create(self, name: str, template: Path | None = None) -> None:
        self.name = name
        self.deploy(template or built_template())
        self.url = f"{self.emulator_url}/_aws/execute-api/{self.id_of('Gateway')}/$default"
        self.operator = Client(Http(self.url, clock.REQUEST_SECONDS), self.ops("show-operator-key").strip())

    def aws(self, service: str) -> Any:
        return boto3.client(service, endpoint_url=self.emulator_url)

    def run(self, *command: str | Path) -> str:
        environment = {**os.environ, "AWS_ENDPOINT_URL": self.emulator_url, "SAM_CLI_POLL_DELAY": "0.5"}
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ops(self, *arguments: str) -> str:
        return self.run("python", "infra/ops", f"--stack={self.name}", f"--url={self.url}", *arguments)

    def update(self, **parameters: str) -> None:
        self.parameters |= parameters
        with self.packaged() as template:
            self.deploy(template)

    @contextmanager
    def packaged(self, **more_resources: Json) -> Iterator[Path]:
        """The template as it was deployed, since zipping the debug binaries is most of a deployment."""
        body = self.aws("cloudformation").get_template(StackName=self.name, TemplateStage="Original")["TemplateBody"]
        template = yaml_parse(body) if isinstance(body, str) else body
        template["Resources"] |= more_resources
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            print(json.dumps(template), file=file, flush=True)
            yield Path(file.name)

    def sam_deploy(self, name: str, template: Path) -> None:
        overrides = [f"{name}={value}" for name, value in self.parameters.items()]
        options = [f"--template={template}", f"--config-file={ROOT}/samconfig.toml", "--no-confirm-changeset"]
        self.run("sam", "deploy", f"--stack-name={name}", *options, "--parameter-overrides", *overrides)

    def deploy(self, template: Path) -> None:
        self.sam_deploy(self.name, template)
        resources = self.aws("cloudformation").describe_stack_resources(StackName=self.name)["StackResources"]
        self.ids = {each["LogicalResourceId"]: each["PhysicalResourceId"] for each in resources}
        self.count_as_cloudformation_does()
        self.allow_batches_as_sqs_does()
        # Left on, the repair job would make up for a broken stream or timer, and hide it.
        self.aws("events").disable_rule(Name=self.id_of("WorkerRepair"))

    def count_as_cloudformation_does(self) -> None:
        """It turns a parameter into a number where one is needed. MiniStack keeps the text, and stalls."""
        for mapping in self.lambdas.list_event_source_mappings()["EventSourceMappings"]:
            if limit := mapping.get("ScalingConfig", {}).get("MaximumConcurrency"):
                scaling = {"MaximumConcurrency": int(limit)}
                self.lambdas.update_event_source_mapping(UUID=mapping["UUID"], ScalingConfig=scaling)

    def allow_batches_as_sqs_does(self) -> None:
        """On AWS, sqs:SendMessage covers a batch. MiniStack asks for an action of its own, which IAM does not have."""
        iam = self.aws("iam")
        for function in ("Dispatcher", "Sender", "Worker"):
            name = {"RoleName": self.id_of(f"{function}Role"), "PolicyName": function.lower()}
            policy = json.dumps(iam.get_role_policy(**name)["PolicyDocument"])
            iam.put_role_policy(**name, PolicyDocument=policy.replace('"sqs:SendMessage"', '"sqs:SendMessageBatch"'))

    def delete(self) -> None:
        self.run("sam", "delete", f"--stack-name={self.name}", "--no-prompts")
        self.parameters.pop("RestoredTableStreamArn", None)

    def id_of(self, resource: str) -> str:
        return str(self.ids[resource])

    def output(self, name: str) -> str:
        [stack] = self.aws("cloudformation").describe_stacks(StackName=self.name)["Stacks"]
        return str({each["OutputKey"]: each["OutputValue"] for each in stack["Outputs"]}[name])

    def count(self, queue: str, kind: str = "") -> int:
        """A queue's messages that are ready, or those that are `Delayed` or `NotVisible`."""
        name = f"ApproximateNumberOfMessages{kind}"
        return int(self.sqs.get_queue_attributes(QueueUrl=self.id_of(queue), AttributeNames=[name])["Attributes"][name])

    def peek(self, queue: str) -> list[list[Json]]:
        """The wake-ups of each of the first ten messages. This counts as a failed receive."""
        reply = self.sqs.receive_message(QueueUrl=self.id_of(queue), MaxNumberOfMessages=10, VisibilityTimeout=0)
        bodies = [json.loads(message["Body"]) for message in reply.get("Messages", [])]
        return [body if isinstance(body, list) else [body] for body in bodies]

    def purge_sends(self) -> None:
        for queue in ("Sends", "SlowSends"):
            self.sqs.purge_queue(QueueUrl=self.id_of(queue))

    def advance(self, seconds: float) -> None:
        """Moves the clock once nothing is in flight, which a jump would make look abandoned."""
        queues = self.ids.keys() & {"Sends", "SlowSends", "Jobs"}
        clock.until(lambda: not any(self.count(queue, "NotVisible") for queue in queues))
        clock.advance(seconds)

    def advance_until(self, condition: Callable[[], object], step: float, show: Callable[[], object] = str) -> None:
        def met_after_a_step() -> object:
            return condition() or self.advance(step)

        clock.until(met_after_a_step, show, seconds=120)

    @contextmanager
    def stopped(self, trigger: str) -> Iterator[None]:
        self.lambdas.update_event_source_mapping(UUID=self.id_of(trigger), Enabled=False)
        try:
            yield
        finally:
            self.lambdas.update_event_source_mapping(UUID=self.id_of(trigger), Enabled=True)

    @contextmanager
    def repairing(self) -> Iterator[None]:
        """Turns on the schedule of the repair job."""
        self.aws("events").enable_rule(Name=self.id_of("WorkerRepair"))
        try:
            yield
        finally:
            self.aws("events").disable_rule(Name=self.id_of("WorkerRepair"))

    def configure(self, **settings: Json) -> None:
        self.operator.patch("/v1/admin/settings", settings)
        self.advance(CACHE_SECONDS)

    def log_lines(self, since: float = 0) -> list[str]:
        pages = self.aws("logs").get_paginator("filter_log_events")
        events = pages.paginate(logGroupName=self.id_of("Logs"), startTime=int(since * 1000)).search("events[]")
        return [event["message"] for event in events]
