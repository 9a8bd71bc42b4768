"""The check before a deploy, and the runbook's procedures. See docs/deploy.md and docs/runbook.md."""

import argparse
import sys
from pathlib import Path

import keys
from deployment import DataFolder, Deployment, Refusal


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 infra/ops", description=__doc__)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--stack", metavar="NAME", help="a stack on AWS; needs boto3 and your usual AWS credentials")
    where.add_argument("--data", metavar="DIR", type=Path, help="the data folder of a running `watchpost serve`")
    parser.add_argument("--url", help="the API's address (default: the stack's, or http://127.0.0.1:8080)")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    check = commands.add_parser("preflight", help="say whether the next `sam deploy` fits the account's Lambda quota")
    # Without SUPPRESS, this one's default would replace a --stack given before the command.
    check.add_argument("--stack", metavar="NAME", default=argparse.SUPPRESS, help="default: the one in samconfig.toml")
    check.add_argument("--config-file", metavar="FILE", type=Path, help="in place of samconfig.toml, as for SAM")
    check.add_argument("--config-env", metavar="NAME", default="default", help="the file's environment, as for SAM")
    commands.add_parser("show-operator-key", help="print the first operator key")
    commands.add_parser("replace-operator-key", help="make a new first operator key and revoke the old one")
    commands.add_parser("rotate-keyring", help="add a key, make it current and reseal every stored secret")
    commands.add_parser("drop-old-keys", help="a day after a rotation, remove the keys before it")
    commands.add_parser("repair", help="replace every timer and finish every missed fan-out")
    commands.add_parser("redrive", help="move dead letters back to their queues (AWS only)")
    prepare = commands.add_parser("prepare-table", help="make a restored table fit for the stack (AWS only)")
    prepare.add_argument("table")
    adopt = commands.add_parser("adopt-keyring", help="give a new stack the keyring of a deleted one (AWS only)")
    adopt.add_argument("secret", help="the retained keyring's ARN")
    options = parser.parse_args()
    if options.command == "preflight" and options.data:
        parser.error("preflight is for AWS, and takes no --data")
    if options.command != "preflight" and not (options.stack or options.data):
        parser.error(f"{options.command} needs --stack or --data before it")
    return options


def preflight(options: argparse.Namespace) -> bool:
    """Prints its report, and returns whether the parameters fit."""
    from account import read_account
    from aws_stack import explaining_errors
    from preflight import Preflight
    from sam_project import SamProject

    project = SamProject(options.config_file, options.config_env)
    if not (stack := options.stack or project.settings.get("stack_name")):
        raise Refusal(f"{project.file} has no stack_name; give --stack")
    with explaining_errors():
        account = read_account(stack, project.settings.get("region"), project.settings.get("profile"))
    check = Preflight(project, account)
    print(check.report())
    return check.fits


def on_stack(options: argparse.Namespace) -> str:
    # Imported here so that a local deployment needs no boto3.
    from aws_stack import AwsStack, explaining_errors

    with explaining_errors():
        stack = AwsStack(options.stack, options.url)
        if options.command == "redrive":
            return f"moved {stack.redrive()} messages"
        if options.command == "prepare-table":
            return f"RestoredTableStreamArn={stack.prepare_table(options.table)}"
        if options.command == "adopt-keyring":
            return keys.adopt_keyring(stack, stack.secret_text(options.secret))
        return anywhere(options.command, stack)


def anywhere(command: str, deployment: Deployment) -> str:
    match command:
        case "show-operator-key":
            return deployment.operator_key()
        case "replace-operator-key":
            return keys.replace_operator_key(deployment)
        case "rotate-keyring":
            return keys.rotate_keyring(deployment)
        case "drop-old-keys":
            return keys.drop_old_keys(deployment)
        case "repair":
            deployment.run_job("/v1/admin/repair")
            return "repaired"
    raise Refusal(f"{command} is for a stack on AWS")


if __name__ == "__main__":
    given = parse_options()
    try:
        if given.command == "preflight":
            sys.exit(0 if preflight(given) else 1)
        print(on_stack(given) if given.stack else anywhere(given.command, DataFolder(given.data, given.url)))
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError:
        if given.command == "preflight":
            sys.exit("error: preflight needs SAM's Python package: pip install -r infra/local/requirements-sam.txt")
        sys.exit("error: --stack needs boto3: pip install boto3")
