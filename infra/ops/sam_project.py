"""What `sam deploy` reads, template.yaml and samconfig.toml, parsed by SAM's own code."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from refusal import Refusal
from samcli.cli.types import CfnParameterOverridesType
from samcli.yamlhelper import yaml_parse

ROOT = Path(__file__).resolve().parents[2]


class SamProject:
    def __init__(self, config_file: Path | None = None, config_env: str = "default") -> None:
        self.file = config_file or ROOT / "samconfig.toml"
        self.declared: dict[str, Any] = yaml_parse((ROOT / "template.yaml").read_text())["Parameters"]
        self.defaults = {name: str(rules["Default"]) for name, rules in self.declared.items()}
        try:
            commands = tomllib.loads(self.file.read_text())[config_env]
            shared, own = (commands.get(name, {}).get("parameters", {}) for name in ("global", "deploy"))
            self.settings: dict[str, Any] = shared | own
            parse: Any = CfnParameterOverridesType().convert
            self.overrides: dict[str, str] = parse(self.settings.get("parameter_overrides"), None, None)
        except KeyError as error:
            raise Refusal(f"{self.file} has no environment named {config_env}") from error
        except (tomllib.TOMLDecodeError, click.BadParameter) as error:
            raise Refusal(f"cannot read {self.file}: {error}") from error
        # `sam deploy --guided` writes a list of its own, which hides the shared one.
        self.section = f"[{config_env}.{'deploy' if 'parameter_overrides' in own else 'global'}.parameters]"
        if unknown := sorted(self.overrides.keys() - self.declared.keys()):
            raise Refusal(f"{self.file} sets {', '.join(unknown)}, which the template lacks and SAM would ignore")
        for name, text in self.overrides.items():
            self.check_text(name, text)

    def check_text(self, name: str, text: str) -> None:
        rules = self.declared[name]
        allowed = [str(value) for value in rules.get("AllowedValues", [text])]
        if text not in allowed:
            raise Refusal(f"{name}={text} is not one of {', '.join(allowed)}")
        if not re.fullmatch(rules.get("AllowedPattern", ".*"), text):
            raise Refusal(f"{name} {rules['ConstraintDescription']}")

    def number(self, name: str, text: str) -> int:
        rules = self.declared[name]
        if not text.isdecimal():
            raise Refusal(f"{name}={text} is not a whole number")
        value = int(text)
        if value < rules.get("MinValue", value):
            raise Refusal(f"{name}={text} is under the template's minimum of {rules['MinValue']}")
        if value > rules.get("MaxValue", value):
            raise Refusal(f"{name}={text} is over the template's maximum of {rules['MaxValue']}")
        return value

    def overrides_with(self, changes: Mapping[str, str]) -> str:
        """The whole setting, so that pasting it over the old one drops nothing."""
        pairs = (self.overrides | dict(changes)).items()
        entries = [f"{name}={value}" if value and " " not in value else f'{name}="{value}"' for name, value in pairs]
        return "\n".join(["parameter_overrides = [", *(f"    {json.dumps(entry)}," for entry in entries), "]"])
