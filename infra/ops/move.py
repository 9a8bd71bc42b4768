"""Moving a data folder's export to AWS.

The rows go into a new table, which the stack takes over afterwards as it does a restored one. Until the last row is in,
that table has no stream and no expiry, and no function knows of it. So no event is fanned out again, and nothing acts
on half of the rows. Repair's watermark and the index of timers come with the rows, so a repair finds all that waits.
"""

import base64
import random
import sys
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import boto3
import keys
from aws_stack import AwsStack
from botocore.config import Config
from export_file import ExportFile
from refusal import Refusal

# The file is in the order of its keys, and one partition takes only 1,000 writes a second. So it is loaded in parts.
PARTS = 16
# The most that DynamoDB takes in one call.
ROWS_PER_CALL = 25
CALLS_PER_CHECKPOINT = 40
REPORT_SECONDS = 5
# The partition of the rows that say which export this is, and how far each part has come. Watchpost never reads it.
PROGRESS = "import"

Item = dict[str, dict[str, Any]]


def import_export(stack: AwsStack, path: Path, table_name: str) -> str:
    """Returns the ARN of the table's stream. Run again after an interruption, it goes on from where it was."""
    if stack.is_in_use():
        raise Refusal("this stack has workspaces, which the import would replace; import only into a new stack")
    export = ExportFile(path)
    table = NewTable(table_name, export)
    table.create_like(stack.outputs["TableName"])
    table.claim()
    table.load()
    keys.adopt_keyring(stack, export.keyring)
    return stack.prepare_table(table_name)


def item_of(row: dict[str, Any]) -> Item:
    """The attributes are those of shared/aws/src/row.rs."""
    item: Item = {"v": {"N": str(row["version"])}, "b": {"B": base64.b64decode(row["body"])}}
    for name, partition, sort in [("key", "pk", "sk"), ("listed", "lp", "ls"), ("timer", "tp", "ts")]:
        if name in row:
            item |= {partition: {"S": row[name]["partition"]}, sort: {"S": row[name]["sort"]}}
    if "expires_at" in row:
        item["ttl"] = {"N": str(row["expires_at"])}
    return item


class NewTable:
    def __init__(self, name: str, export: ExportFile) -> None:
        self.name, self.export = name, export
        config = Config(retries={"mode": "standard", "max_attempts": 12}, max_pool_connections=PARTS)
        self.dynamodb = boto3.client("dynamodb", config=config)
        self.loaded = [0] * PARTS
        self.stopping = threading.Event()

    def create_like(self, model_name: str) -> None:
        """One that exists is left as it is."""
        if self.name == model_name:
            raise Refusal(f"the stack already runs on {self.name}")
        model = self.dynamodb.describe_table(TableName=model_name)["Table"]
        layout = {name: model[name] for name in ["KeySchema", "AttributeDefinitions"]}
        layout["GlobalSecondaryIndexes"] = [
            {name: index[name] for name in ["IndexName", "KeySchema", "Projection"]}
            for index in model["GlobalSecondaryIndexes"]
        ]
        with suppress(self.dynamodb.exceptions.ResourceInUseException):
            self.dynamodb.create_table(TableName=self.name, BillingMode="PAY_PER_REQUEST", **layout)
        self.dynamodb.get_waiter("table_exists").wait(
            TableName=self.name, WaiterConfig={"Delay": 5, "MaxAttempts": 120}
        )

    def claim(self) -> None:
        """Rows of two exports must not mix, since what was deleted between them would come back."""
        claim = self.read_progress("export")
        if not claim and not self.dynamodb.scan(TableName=self.name, Limit=1, ConsistentRead=True)["Items"]:
            self.write_progress("export", sha256=self.export.sha256)
        elif claim.get("sha256") != self.export.sha256:
            raise Refusal(f"the table {self.name} holds other data than this export; name a new one with --table")

    def load(self) -> None:
        with ThreadPoolExecutor(PARTS) as pool:
            running = {pool.submit(self.load_part, *each) for each in enumerate(self.export.parts(PARTS))}
            try:
                while running:
                    ended, running = wait(running, REPORT_SECONDS, FIRST_EXCEPTION)
                    for part in ended:
                        part.result()
                    print(f"loaded {sum(self.loaded):,} of {self.export.row_count:,} rows", file=sys.stderr)
            finally:
                self.stopping.set()
        if sum(self.loaded) != self.export.row_count:
            raise Refusal(f"{self.export.path} has changed during the import; name a new table with --table")

    def load_part(self, number: int, part: range) -> None:
        progress = self.read_progress(str(number))
        self.loaded[number] = int(progress.get("rows", 0))
        rows = self.export.rows(range(int(progress.get("at", part.start)), part.stop))
        calls = 0
        while not self.stopping.is_set() and (batch := list(islice(rows, ROWS_PER_CALL))):
            self.write([item_of(row) for row, _ in batch])
            self.loaded[number] += len(batch)
            calls += 1
            _, at = batch[-1]
            if calls % CALLS_PER_CHECKPOINT == 0 or at == part.stop:
                self.write_progress(str(number), at=str(at), rows=str(self.loaded[number]))

    def write(self, items: list[Item]) -> None:
        """A table that throttles takes some of them, and hands the others back."""
        left, pause = {self.name: [{"PutRequest": {"Item": item}} for item in items]}, 0.05
        while left := self.dynamodb.batch_write_item(RequestItems=left).get("UnprocessedItems", {}):
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 5)

    def read_progress(self, name: str) -> dict[str, str]:
        key = {"pk": {"S": PROGRESS}, "sk": {"S": name}}
        item = self.dynamodb.get_item(TableName=self.name, Key=key, ConsistentRead=True).get("Item", {})
        return {field: value["S"] for field, value in item.items()}

    def write_progress(self, name: str, **fields: str) -> None:
        self.write([{field: {"S": text} for field, text in {"pk": PROGRESS, "sk": name, **fields}.items()}])
