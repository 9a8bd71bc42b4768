"""What an AWS account holds before a deploy. It only reads."""

from dataclasses import dataclass

import boto3
from botocore.exceptions import ClientError


@dataclass(frozen=True)
class Account:
    region: str
    quota: int
    reserved_by_others: int
    stack: str
    # Empty before the first deploy.
    deployed: dict[str, str]

    @property
    def available(self) -> int:
        return self.quota - self.reserved_by_others


def read_account(stack: str, region: str | None, profile: str | None) -> Account:
    session = boto3.Session(region_name=region, profile_name=profile)
    lambdas = session.client("lambda")
    limits = lambdas.get_account_settings()["AccountLimit"]
    reserved = limits["ConcurrentExecutions"] - limits["UnreservedConcurrentExecutions"]
    if deployed := deployed_parameters(session, stack):
        # The deploy replaces the stack's own reservation.
        own = lambdas.get_function_concurrency(FunctionName=f"{stack}-admin")
        reserved -= int(own.get("ReservedConcurrentExecutions") or 0)
    return Account(session.region_name, limits["ConcurrentExecutions"], reserved, stack, deployed)


def deployed_parameters(session: boto3.Session, name: str) -> dict[str, str]:
    try:
        [stack] = session.client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    except ClientError as error:
        # CloudFormation has no code of its own for this.
        if "does not exist" in str(error):
            return {}
        raise
    # A stack whose first deploy failed or was never confirmed has no outputs, and no values to keep.
    parameters = stack["Parameters"] if stack.get("Outputs") else []
    return {each["ParameterKey"]: each["ParameterValue"] for each in parameters}
