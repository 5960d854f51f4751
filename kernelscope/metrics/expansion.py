"""Writes out a panel file's `{A,B}` lists, and keeps these and its `each:` templates within the limits."""

import re
from collections.abc import Mapping

from ..errors import ConfigError
from ..limits import EXPANSION, YAML_SIZE
from .schema import FindingSpec, MetricSpec, PanelFile

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def expand(*patterns: str) -> list[str]:
    """`A_{B,C}` stands for `A_B` and `A_C`."""
    names: list[str] = []
    characters = 0
    for pattern in patterns:
        pending = [re.sub(r"\s+", "", pattern)]
        while pending:
            text = pending.pop()
            if match := _ALTERNATIVES.search(text):
                parts = match[1].split(",")
                characters += len(parts) * (len(text) - len(match[0])) + len(match[0])
                _check(pattern, len(names) + len(pending) + len(parts), characters, "Use a glob.")
                pending += (text[: match.start()] + part + text[match.end() :] for part in parts)
            else:
                names.append(text)
    return names


def check_templates(content: PanelFile) -> None:
    """Refuse what `each:` would make too much of, before any is made."""
    tables = content.panel.tables if content.panel else []
    sections: list[Mapping[str, MetricSpec | FindingSpec | str]] = [content.metrics, content.findings]
    sections += [table.metrics for table in tables]
    names = characters = 0
    for name, spec in (pair for section in sections for pair in section.items()):
        if isinstance(spec, str) or not spec.each:
            continue
        fields = (getattr(spec, field) for field in spec.__struct_fields__)
        template = name + "".join(text for text in fields if isinstance(text, str))
        longest = (max((len(str(value)) for value in item.values()), default=0) for item in spec.each)
        names += len(spec.each)
        characters += len(spec.each) * len(template) + template.count("{") * sum(longest)
        _check(name, names, characters, "Give `each` fewer or shorter items.")


def _check(template: str, names: int, characters: int, remedy: str) -> None:
    for limit, amount in ((EXPANSION, names), (YAML_SIZE, characters)):
        if amount > limit.most:
            raise ConfigError(f"with '{template[:60]}' written out, the file {limit.passed}. {remedy}")
