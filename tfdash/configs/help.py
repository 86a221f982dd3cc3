"""What each field means, in our own words."""

import tomllib
from functools import cache
from importlib.resources import files

from tfdash.protos.schema import Field


@cache
def _help() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("help.toml").read_text(encoding="utf-8"))


def help_for(field: Field) -> str:
    message = field.containing_type.full_name.removeprefix("tensorflow.")
    return _help().get(message, {}).get(field.name, "")
