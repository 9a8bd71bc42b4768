"""Fills in each `$name` of a recipe."""

from string import Template
from typing import Any

from breadth import files, fresh
from breadth.world import World


class Values(dict[str, str]):
    """For one request. A name that seeding has not given is a function of `fresh` or `files`, which is called once."""

    def __init__(self, world: World) -> None:
        super().__init__(world.names)
        self.world = world

    def __missing__(self, name: str) -> str:
        make = getattr(fresh, name, None) or getattr(files, name, None)
        assert make, f"${name} is neither seeded nor a function of fresh.py or files.py"
        self[name] = str(make(self.world))
        return self[name]

    def fill(self, value: Any) -> Any:
        """Goes through lists and dictionaries."""
        if isinstance(value, str):
            return Template(value).substitute(self)
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if isinstance(value, dict):
            return {key: self.fill(item) for key, item in value.items()}
        return value
