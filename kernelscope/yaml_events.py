"""Builds plain values from a YAML parser's events, without recursion and within the limits on YAML."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import yaml

from .errors import ConfigError
from .limits import YAML_NESTING, YAML_SIZE, YAML_VALUES

_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"
_SCALAR_TAGS = {_TAG + name for name in ("null", "bool", "int", "float", "binary", "timestamp")}
_LONGEST_NUMBER = 200  # characters, so that every integer fits a float
_NO_KEY, _MERGE = object(), object()


class _Loader(_SafeLoader):  # type: ignore[misc]
    """Only its parser, resolver and constructors of scalars are used."""


# YAML 1.1 takes 1e9 for text.
_Loader.add_implicit_resolver(_TAG + "float", re.compile(r"^[-+]?\d+(?:\.\d*)?[eE][-+]?\d+$"), "-+0123456789")


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    content: Any
    anchor: str | None = None
    values_before: int = 0
    characters_before: int = 0
    height: int = 1
    key: Any = _NO_KEY
    written_keys: set[str] = field(default_factory=set)
    merged: dict[Any, Any] = field(default_factory=dict)

    def add(self, value: Any, event: Any) -> None:
        if isinstance(self.content, dict) and self.key is _NO_KEY:
            self._take_key(value, event)
            return
        if value is _MERGE:
            raise _mistake("'<<' can only be a key", event)
        if isinstance(self.content, list):
            self.content.append(value)
        elif self.key is _MERGE:
            for mapping in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(mapping, dict):
                    raise _mistake("'<<' takes a mapping or a list of mappings", event)
                self.merged.update(mapping)
        else:
            self.content[self.key] = value
        self.key = _NO_KEY

    def _take_key(self, key: Any, event: Any) -> None:
        if isinstance(key, (list, dict)):
            raise _mistake("a list or mapping cannot be a key; put text with braces in quotes", event)
        if key is not _MERGE:
            written = event.value if type(event) is yaml.ScalarEvent else str(key)
            if written in self.written_keys:
                raise _mistake(f"'{written[:80]}' is given twice", event)
            self.written_keys.add(written)
        self.key = key


def build(text: bytes) -> Any:
    """The one document in the text. Raises YAMLError, or ConfigError past a limit."""
    loader = _Loader(text)
    stack = [_Open([])]
    anchors: dict[str, tuple[Any, int, int, int] | None] = {}  # a value, its values, characters and height
    values = characters = 0  # as if every alias were written out
    plain: dict[str, Any] = {}  # most words come again and again
    while (event := loader.get_event()) is not None:
        kind, height = type(event), 0
        if kind is yaml.ScalarEvent:
            word = event.value
            if event.tag or not event.implicit[0]:
                value = _scalar(loader, event)
            elif (value := plain.get(word)) is None:
                value = plain[word] = _scalar(loader, event)
            values, characters = values + 1, characters + len(word)
            if event.anchor:
                anchors[_new_anchor(event, anchors)] = value, 1, len(word), 0
        elif kind is yaml.AliasEvent:
            if (found := anchors.get(event.anchor)) is None:
                raise _mistake(f"the alias '{event.anchor[:80]}' is undefined, or stands within itself", event)
            value, height = found[0], found[3]
            values, characters = values + found[1], characters + found[2]
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            stack.append(_Open(_empty(event), event.anchor, values, characters))
            _check_limits(values, characters, len(stack) - 1)
            if event.anchor:
                anchors[_new_anchor(event, anchors)] = None
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = stack.pop()
            value, height = done.merged | done.content if done.merged else done.content, done.height
            values += 1
            if done.anchor:
                anchors[done.anchor] = value, values - done.values_before, characters - done.characters_before, height
        elif kind is yaml.DocumentStartEvent and stack[0].content:
            raise _mistake("a second document starts here", event)
        else:
            continue
        _check_limits(values, characters, len(stack) - 1 + height)
        if height >= stack[-1].height:
            stack[-1].height = height + 1
        stack[-1].add(value, event)
    return next(iter(stack[0].content), None)


def _new_anchor(event: Any, taken: Container[str]) -> str:
    if event.anchor in taken:
        raise _mistake(f"the anchor '{event.anchor[:80]}' is given twice", event)
    return str(event.anchor)


def _check_limits(values: int, characters: int, depth: int) -> None:
    if depth > YAML_NESTING.most:
        raise ConfigError(f"{YAML_NESTING.passed}. Check its brackets and indentation.")
    if values > YAML_VALUES.most or characters > YAML_SIZE.most:
        limit = YAML_VALUES if values > YAML_VALUES.most else YAML_SIZE
        raise ConfigError(f"with its aliases written out, it {limit.passed}. Split it, or use fewer aliases.")


def _empty(event: Any) -> Any:
    is_mapping = type(event) is yaml.MappingStartEvent
    if event.tag not in (None, "!", _TAG + ("map" if is_mapping else "seq")):
        raise _mistake(f"the tag '{event.tag[:80]}' is refused", event)
    return {} if is_mapping else []


def _scalar(loader: Any, event: Any) -> Any:
    text, tag = event.value, event.tag
    if tag is None or tag == "!":
        tag = loader.resolve(yaml.ScalarNode, text, event.implicit)
    if tag in (_TAG + "str", _TAG + "value"):
        return text
    if tag == _TAG + "merge":
        return _MERGE
    if tag not in _SCALAR_TAGS:
        raise _mistake(f"the tag '{tag[:80]}' is refused", event)
    if len(text) > _LONGEST_NUMBER and tag != _TAG + "binary":
        raise _mistake(f"'{text[:20]}...' is too long for a number", event)
    try:
        return loader.yaml_constructors[tag](loader, yaml.ScalarNode(tag, text, event.start_mark))
    except (ValueError, LookupError, AttributeError, OverflowError) as error:
        raise _mistake(f"'{text[:40]}' is not a valid {tag.removeprefix(_TAG)}", event) from error


def _mistake(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
