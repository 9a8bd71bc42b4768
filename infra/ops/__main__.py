"""The check before a deploy, and the runbook's procedures. See docs/deploy.md and docs/runbook.md."""

import argparse
import sys
from pathlib import Path

from refusal import Refusal


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 infra/ops", description=__doc__)
    parser.add_argument("--stack", metavar="NAME", help="a stack on AWS; needs boto3 and your usual AWS credentials")
    parser.add_argument("--url", help="the API's address (default: the stack's)")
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
    commands.add_parser("redrive", help="move dead letters back to their queues")
    prepare = commands.add_parser("prepare-table", help="make a restored table fit for the stack")
    prepare.add_argument("table")
    adopt = commands.add_parser("adopt-keyring", help="give a new stack the keyring of a deleted one")
    adopt.add_argument("secret", help="the retained keyring's ARN")
    load = commands.add_parser("import", help="load what `watchpost export` wrote into a table for a new stack")
    load.add_argument("file", type=Path)
    load.add_argument("--table", metavar="NAME", help="the table to make (default: STACK-imported)")
    options = parser.parse_args()
    if options.command != "preflight" and not options.stack:
        parser.error(f"{options.command} needs --stack before it")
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
    # Imported here, so that a missing boto3 is explained.
    import keys
    from aws_stack import AwsStack, explaining_errors
    from move import import_export

    with explaining_errors():
        stack = AwsStack(options.stack, options.url)
        match options.command:
            case "show-operator-key":
                return stack.operator_key()
            case "replace-operator-key":
                return keys.replace_operator_key(stack)
            case "rotate-keyring":
                return keys.rotate_keyring(stack)
            case "drop-old-keys":
                return keys.drop_old_keys(stack)
            case "adopt-keyring":
                return keys.adopt_keyring(stack, stack.secret_text(options.secret))
            case "repair":
                stack.run_job("/v1/admin/repair")
                return "repaired"
            case "redrive":
                return f"moved {stack.redrive()} messages"
            case "prepare-table":
                return f"RestoredTableStreamArn={stack.prepare_table(options.table)}"
            case "import":
                table = options.table or f"{options.stack}-imported"
                return f"RestoredTableStreamArn={import_export(stack, options.file, table)}"
    raise AssertionError(options.command)


if __name__ == "__main__":
    given = parse_options()
    try:
        if given.command == "preflight":
            sys.exit(0 if preflight(given) else 1)
        print(on_stack(given))
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted; run the same command again to finish")
    except ModuleNotFoundError:
        if given.command == "preflight":
            sys.exit("error: preflight needs SAM's Python package: pip install -r infra/local/requirements-sam.txt")
        sys.exit("error: --stack needs boto3: pip install boto3")
