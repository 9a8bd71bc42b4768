"""The real template, deployed by `sam deploy` into MiniStack with IAM enforced."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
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


class Stack:
    def __init__(self, emulator_url: str) -> None:
        self.emulator_url = emulator_url
        self.sqs, self.lambdas = self.aws("sqs"), self.aws("lambda")
        stripe = self.aws("secretsmanager").create_secret(Name="stripe", SecretString=f"{STRIPE_SECRET}\n")
        self.parameters = {"AllowReceivers": "127.0.0.1/32", "StripeSecretArn": stripe["ARN"]}
        self.parameters["Architecture"] = os.uname().machine.replace("aarch64", "arm64")
        self.create("watchpost")

    def create(self, name: str) -> None:
        self.name = name
        self.deploy(Path(os.environ["WATCHPOST_SAM_BUILD"], "template.yaml"))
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
        detail = self.aws("cloudformation").describe_stack_resource(StackName=self.name, LogicalResourceId=resource)
        return str(detail["StackResourceDetail"]["PhysicalResourceId"])

    def count(self, queue: str, kind: str = "") -> int:
        """A queue's messages that are ready, or those that are `Delayed` or `NotVisible`."""
        name = f"ApproximateNumberOfMessages{kind}"
        return int(self.sqs.get_queue_attributes(QueueUrl=self.id_of(queue), AttributeNames=[name])["Attributes"][name])

    def peek(self, queue: str) -> list[Json]:
        reply = self.sqs.receive_message(QueueUrl=self.id_of(queue), MaxNumberOfMessages=10, VisibilityTimeout=0)
        return [json.loads(message["Body"]) for message in reply.get("Messages", [])]

    def purge(self, queue: str) -> None:
        self.sqs.purge_queue(QueueUrl=self.id_of(queue))

    def advance(self, seconds: float) -> None:
        """Moves the clock once nothing is in flight, which a jump would make look abandoned."""
        clock.until(lambda: self.count("Sends", "NotVisible") + self.count("Jobs", "NotVisible") == 0)
        clock.advance(seconds)

    @contextmanager
    def stopped(self, function: str) -> Iterator[None]:
        """Turns off the trigger that feeds a function."""
        name = f"{self.name}-{function}"
        [mapping] = self.lambdas.list_event_source_mappings(FunctionName=name)["EventSourceMappings"]
        self.lambdas.update_event_source_mapping(UUID=mapping["UUID"], Enabled=False)
        try:
            yield
        finally:
            self.lambdas.update_event_source_mapping(UUID=mapping["UUID"], Enabled=True)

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
