"""The meaning of annotation.conf: which one governs a file, and what it allows."""

import os
import re
from itertools import product

from msgspec import structs

from annogate.formats.brat import CONF_NAME
from annogate.formats.brat.conf_lines import SECTIONS, Argument, Declaration, declarations
from annogate.formats.brat.faults import conf_syntax, conf_unknown_type
from annogate.formats.reading import Reading
from annogate.inventory import Inventory, Role
from annogate.model import ATTRIBUTES, ENTITIES, EVENTS, RELATIONS
from annogate.paths import folder_of, folders_above, relative
from annogate.wording import quoted, suggestion

_OVERLAP_LINES = ("<OVERLAP>", "ENTITY-NESTING")
_OVERLAP_KINDS = ("contain", "equal", "cross")
_RELATION_PROPERTIES = ("symmetric", "transitive", "reflexive")


def governing_conf(reading: Reading) -> Inventory | None:
    """The `conf` setting's; else the nearest at or above the file; else the baseline's."""
    if reading.settings.conf:
        return load_conf(reading, reading.settings.conf)
    folder = folder_of(reading.path)
    inventory = reading.side.shared((CONF_NAME, folder), lambda: _nearest(reading, folder))
    if inventory is None and reading.baseline:
        return governing_conf(reading.baseline)
    return inventory


def load_conf(reading: Reading, path: str) -> Inventory | None:
    def load() -> Inventory | None:
        conf = reading.companion(path)
        text = conf.text()
        return None if text is None else _Builder(conf, declarations(conf, text)).inventory

    return reading.side.shared(path, load)


def _nearest(reading: Reading, folder: str) -> Inventory | None:
    for above in folders_above(folder):
        path = relative(os.path.join(above, CONF_NAME))
        if reading.companion(path).exists():
            return load_conf(reading, path)
    return None


def _stored(name: str) -> str:
    """The name that brat writes to a file. One in another script is only used as it stands."""
    stored = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return stored if name.isascii() or re.search("[A-Za-z]", stored) else name


def _is_misspelt_property(word: str) -> bool:
    """brat passes over a property that it does not know, such as `asymmetric`."""
    from rapidfuzz.distance import OSA

    is_near = any(OSA.distance(word.lower(), each) <= 1 for each in _RELATION_PROPERTIES)
    return is_near and not word.endswith(_RELATION_PROPERTIES)


class _Builder:
    def __init__(self, conf: Reading, declared: list[Declaration]) -> None:
        self._conf = conf
        declared += [
            structs.replace(each, name=_stored(each.name))
            for each in declared
            if each.name not in _OVERLAP_LINES and _stored(each.name) != each.name
        ]
        self._overlaps: set[tuple[str, str, str]] = set()
        self.inventory = inventory = Inventory(conf.path, overlaps=self._overlaps)
        self._types: dict[str, set[str]] = {section: set() for section in SECTIONS}
        types = [each for each in declared if each.name not in _OVERLAP_LINES]
        for each in types:
            (inventory.grouping if each.grouping else self._types[each.section]).add(each.name)
            if each.parent and each.section in (ENTITIES, EVENTS):
                inventory.parents.setdefault(each.name, set()).add(each.parent)
        entities, events = self._types[ENTITIES], self._types[EVENTS]
        self._any = frozenset(entities | events | self._types[RELATIONS])
        # A trigger is an entity with the type of its event.
        inventory.types = self._types | {ENTITIES: entities | events}
        inventory.free_to_overlap = frozenset(events - entities)

        for each in declared:
            if each.name in _OVERLAP_LINES:
                self._add_overlap(each)
            elif each.section == ATTRIBUTES:
                self._add_attribute(each)
            elif each.section != ENTITIES and not each.grouping:
                self._add_signature(each)
        for each in types:  # A type is unconstrained if any of its lines is at fault.
            if each.arguments is None:
                inventory.signatures.pop((each.section, each.name), None)
                inventory.values.pop(each.name, None)

    def _add_signature(self, declaration: Declaration) -> None:
        arguments = declaration.arguments or {}
        roles = {
            role: Role(self._allowed(argument, declaration), argument.least, argument.most)
            for role, argument in arguments.items()
            if not role.startswith("<")
        }
        if declaration.section == RELATIONS and declaration.arguments is not None:
            properties = self._properties(declaration, "<REL-TYPE>", _RELATION_PROPERTIES)
            # brat keeps this default for confs from before it had <REL-TYPE>.
            if "symmetric" in properties or (declaration.name == "Equiv" and not properties):
                self.inventory.symmetric |= {declaration.name}
            if not self._check_two_arguments(declaration, len(roles)):
                return
        key = declaration.section, declaration.name
        self.inventory.signatures.setdefault(key, []).append(roles)

    def _add_attribute(self, declaration: Declaration) -> None:
        arguments = declaration.arguments or {}
        targets = self._allowed(arguments["Arg"], declaration) if "Arg" in arguments else self._any
        values = frozenset(arguments["Value"].choices if "Value" in arguments else ())
        self.inventory.values.setdefault(declaration.name, []).append((targets, values))

    def _add_overlap(self, declaration: Declaration) -> None:
        arguments = declaration.arguments or {}
        sides = [arguments[role] for role in arguments if not role.startswith("<")]
        if declaration.arguments is None or not self._check_two_arguments(declaration, len(sides)):
            self.inventory.overlaps = None
            return
        kinds = self._properties(declaration, "<OVL-TYPE>", (*_OVERLAP_KINDS, "<ANY>")) or [
            "contain"
        ]
        for inner, outer in product(*(self._allowed(side, declaration) for side in sides)):
            for kind in _OVERLAP_KINDS if "<ANY>" in kinds else kinds:
                self._overlaps.add((inner, outer, kind))
                if kind != "contain" or "<ANY>" in kinds:
                    self._overlaps.add((outer, inner, kind))

    def _check_two_arguments(self, declaration: Declaration, count: int) -> bool:
        """A line with another number is reported, and then constrains nothing."""
        if count != 2:
            problem = f"{declaration.name} has {count} arguments, and a relation takes 2"
            hint = f"Write {declaration.name} Arg1:Type, Arg2:Type."
            self._conf.report(conf_syntax(problem, hint), declaration.line)
            declaration.arguments = None
        return count == 2

    def _properties(self, declaration: Declaration, key: str, known: tuple[str, ...]) -> list[str]:
        """The words of a setting such as `<REL-TYPE>:symmetric-transitive`."""
        argument = (declaration.arguments or {}).get(key)
        words = [
            word for each in (argument.choices if argument else ()) for word in each.split("-")
        ]
        for word in words:
            if word not in known and (key != "<REL-TYPE>" or _is_misspelt_property(word)):
                fault = conf_syntax(
                    f"{key} cannot be {quoted(word)}", suggestion(word, known), word
                )
                self._conf.report(fault, declaration.line)
        return words

    def _allowed(self, argument: Argument, declaration: Declaration) -> frozenset[str]:
        groups = {"<ENTITY>": ENTITIES, "<EVENT>": EVENTS, "<RELATION>": RELATIONS}
        allowed: set[str] = set()
        for name in argument.choices:
            if name in groups:
                allowed |= self._types[groups[name]]
            elif name in self._any:
                allowed |= {name, _stored(name)}
            elif name in self.inventory.grouping:
                allowed |= {each for each in self._any if name in self.inventory.ancestors(each)}
            else:
                if not name.startswith("<"):
                    self._conf.report(conf_unknown_type(name, self._any), declaration.line)
                allowed |= self._any
        return frozenset(allowed)
