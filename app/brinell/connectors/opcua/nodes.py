"""The plant's nodes, made from its tags and their types whenever a client asks for one.

Two thousand points have 100,000 nodes. Stored, those take 300 MB and half a minute to build.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from asyncua import ua
from asyncua.server import internal_subscription
from asyncua.server.address_space import AttributeValue
from asyncua.server.monitored_item_service import MonitoredItemService

from brinell.connectors.opcua.types import ObjectType, Published
from brinell.connectors.output import Changes
from brinell.monitoring.tags import Tags
from brinell.service.plant.overview import PLANT, Level, Subject

# No point's id can begin with an underscore, so these names are free. An object's id differs from
# its variables' stem, or a point "a.state" would collide with the tag "state" of a point "a".
_OBJECTS: dict[Level, str] = {
    "points": "_points/",
    "machines": "_machines/",
    "areas": "_areas/",
    "plant": "_plant",
}
_STEMS: dict[Level, str] = {
    "machines": "_machine/",
    "areas": "_area/",
    "plant": "_plant",
    "points": "",
}
"""A variable's id is ``<stem><id>.<path>``."""
FOLDERS: dict[str, Level] = {"_points": "points", "_machines": "machines", "_areas": "areas"}
_ORGANIZES, _HAS_TYPE, _HAS_RULE = map(
    ua.NodeId,
    (ua.ObjectIds.Organizes, ua.ObjectIds.HasTypeDefinition, ua.ObjectIds.HasModellingRule),
)
_OBJECTS_FOLDER = ua.NodeId(ua.ObjectIds.ObjectsFolder)
_Attribute = ua.AttributeIds
_logger = logging.getLogger(__name__)
Watchers = dict[int, Callable[..., Any]]


class _MonitoredItems(MonitoredItemService):
    def _is_deadband_exceeded(self, values: Any, deadband: Any) -> bool:
        """asyncua would hide a change of status, and fail where there is no value."""
        old, new = values.get_old_datavalue(), values.get_current_datavalue()
        if old is None or old.StatusCode != new.StatusCode or new.StatusCode.is_bad():
            return True
        return super()._is_deadband_exceeded(values, deadband)


def _fixed(value: Any, kind: ua.VariantType | None = None) -> AttributeValue:
    return AttributeValue(ua.DataValue.from_python(value, kind))


def _subject_of(name: str, prefixes: dict[Level, str]) -> Subject | None:
    found = (level for level, prefix in prefixes.items() if name.startswith(prefix))
    level = next(found, None)
    return Subject(level, name.removeprefix(prefixes[level])) if level else None


def _holder_of(subject: Subject, tags: Tags) -> Subject | None:
    if subject.level == "points" and tags["machine"]:
        return Subject("machines", tags["machine"])
    return Subject("areas", tags["area"]) if subject.level == "machines" and tags["area"] else None


class _Node:
    """As much of asyncua's ``NodeData`` as a read-only node needs. It is its own attributes."""

    call = None

    def __init__(
        self,
        own: dict[int, Callable[[], Any]],
        inherited: dict[int, AttributeValue],
        references: Callable[[], Iterable[ua.ReferenceDescription]],
    ) -> None:
        self._own, self._inherited, self._references = own, inherited, references

    @property
    def attributes(self) -> _Node:
        return self

    @cached_property
    def references(self) -> list[ua.ReferenceDescription]:
        return list(self._references())

    def __contains__(self, attribute: int) -> bool:
        return attribute in self._own or attribute in self._inherited

    def __getitem__(self, attribute: int) -> Any:
        return self._own[attribute]() if attribute in self._own else self._inherited[attribute]


class _Value:
    """Likewise for ``AttributeValue``. Its subscriptions outlast it."""

    value_callback = None

    def __init__(self, nodes: PlantNodes, subject: Subject, path: str) -> None:
        self._nodes, self._subject, self._path = nodes, subject, path

    @property
    def value(self) -> ua.DataValue:
        return self._nodes.value_of(self._subject, self._path)

    @property
    def datachange_callbacks(self) -> Watchers:
        return self._nodes.watchers[self._subject].setdefault(self._path, {})


class PlantNodes(dict[ua.NodeId, Any]):
    """Takes the place of an address space's dictionary of nodes."""

    def __init__(self, space: Any, namespace: int, types: dict[Level, ObjectType]) -> None:
        super().__init__(space._nodes)
        self._space, self._namespace, self._types = space, namespace, types
        self._published: dict[Subject, Published] = {}
        self._members: dict[Subject, set[Subject]] = defaultdict(set)
        self.watchers: dict[Subject, dict[str, Watchers]] = defaultdict(dict)
        self._folders = {name: self.pop(self._id(name)) for name in FOLDERS}
        self[_OBJECTS_FOLDER].references.append(self._link(PLANT))
        space._nodes, space.delete_datachange_callback = self, self._unwatch
        internal_subscription.MonitoredItemService = _MonitoredItems

    def __missing__(self, identifier: ua.NodeId) -> Any:
        if (node := self._derived(identifier)) is None:
            raise KeyError(identifier)
        return node

    def get(self, identifier: ua.NodeId, default: Any = None) -> Any:
        return super().get(identifier) or self._derived(identifier) or default

    def __contains__(self, identifier: Any) -> bool:
        return self.get(identifier) is not None

    def _id(self, name: str) -> ua.NodeId:
        return ua.NodeId(name, self._namespace)

    def _derived(self, identifier: ua.NodeId) -> _Node | None:
        name = identifier.Identifier
        if identifier.NamespaceIndex != self._namespace or not isinstance(name, str):
            return None
        if name in FOLDERS:
            return self._folder(name)
        if (subject := _subject_of(name, _OBJECTS)) and subject in self._published:
            return self._object(subject)
        stem, _, path = name.rpartition(".")
        if (subject := _subject_of(stem, _STEMS)) and subject in self._published:
            return self._variable(subject, path)
        return None

    def _folder(self, name: str) -> _Node:
        stored = self._folders[name]
        members = (each for each in self._published if each.level == FOLDERS[name])
        return _Node(
            {}, stored.attributes, lambda: [*stored.references, *map(self._link, sorted(members))]
        )

    def _link(self, subject: Subject, *, forward: bool = True) -> ua.ReferenceDescription:
        name = subject.id or "Plant"
        return ua.ReferenceDescription(
            ReferenceTypeId=_ORGANIZES,
            IsForward=forward,
            NodeId=self._id(_OBJECTS[subject.level] + subject.id),
            BrowseName=ua.QualifiedName(name, self._namespace),
            DisplayName=ua.LocalizedText(name),
            NodeClass=ua.NodeClass.Object,
            TypeDefinition=self._types[subject.level].id,
        )

    def _link_to_stored(
        self, kind: ua.NodeId, node: Any, *, forward: bool
    ) -> ua.ReferenceDescription:
        names = ("BrowseName", "DisplayName", "NodeClass", "NodeId")
        own = {name: node.attributes[_Attribute[name]].value.Value.Value for name in names}
        return ua.ReferenceDescription(ReferenceTypeId=kind, IsForward=forward, **own)

    def _object(self, subject: Subject) -> _Node:
        link, declared = self._link(subject), self[self._types[subject.level].id]

        def references() -> Iterator[ua.ReferenceDescription]:
            folder = self._folders.get(f"_{subject.level}") or self[_OBJECTS_FOLDER]
            yield self._link_to_stored(_HAS_TYPE, declared, forward=True)
            yield self._link_to_stored(_ORGANIZES, folder, forward=False)
            holder = _holder_of(subject, self._published[subject].tags)
            if holder and holder in self._published:
                yield self._link(holder, forward=False)
            yield from (self._own(each, subject) for each in declared.references if each.IsForward)
            yield from map(self._link, sorted(self._members.get(subject, ())))

        own: dict[int, Callable[[], Any]] = {
            _Attribute.NodeId: lambda: _fixed(link.NodeId, ua.VariantType.NodeId),
            _Attribute.BrowseName: lambda: _fixed(link.BrowseName),
            _Attribute.DisplayName: lambda: _fixed(link.DisplayName),
            _Attribute.Description: lambda: _fixed(
                ua.LocalizedText(self._published[subject].tags.get("description"))
            ),
        }
        return _Node(own, self._folders["_points"].attributes, references)

    def _variable(self, subject: Subject, path: str) -> _Node | None:
        kind = self._types[subject.level]
        if (declared := super().get(self._id(f"{kind.id.Identifier}.{path}"))) is None:
            return None
        name = f"{_STEMS[subject.level]}{subject.id}.{path}"
        own: dict[int, Callable[[], Any]] = {
            _Attribute.NodeId: lambda: _fixed(self._id(name), ua.VariantType.NodeId)
        }
        if path in kind.readers:
            own[_Attribute.Value] = lambda: _Value(self, subject, path)
        kept = (each for each in declared.references if each.ReferenceTypeId != _HAS_RULE)
        return _Node(own, declared.attributes, lambda: (self._own(each, subject) for each in kept))

    def _own(self, declared: ua.ReferenceDescription, subject: Subject) -> ua.ReferenceDescription:
        """A type's reference, as its instance has it."""
        if declared.NodeId.NamespaceIndex != self._namespace:
            return declared
        if path := declared.NodeId.Identifier.partition(".")[2]:
            return replace(declared, NodeId=self._id(f"{_STEMS[subject.level]}{subject.id}.{path}"))
        return replace(self._link(subject, forward=False), ReferenceTypeId=declared.ReferenceTypeId)

    def value_of(self, subject: Subject, path: str) -> ua.DataValue:
        if subject not in self._published:
            return ua.DataValue(StatusCode=ua.StatusCode(ua.StatusCodes.BadNodeIdUnknown))
        return self._types[subject.level].readers[path](self._published[subject])

    def _unwatch(self, handle: int) -> None:
        """asyncua's own fails for a node that has gone, or is made anew for each request."""
        if (watched := self._space._handle_to_attribute_map.pop(handle, None)) is None:
            return
        identifier, attribute = watched
        stem, _, path = str(identifier.Identifier).rpartition(".")
        if (subject := _subject_of(stem, _STEMS)) and subject in self.watchers:
            self.watchers[subject].get(path, {}).pop(handle, None)
        if node := self.get(identifier):
            node.attributes[attribute].datachange_callbacks.pop(handle, None)

    async def publish(self, changes: Changes) -> None:
        """A subscription outlives its point, and goes on if the point comes back."""
        now = datetime.now(UTC)
        for subject, tags in changes.items():
            old = self._published.pop(subject, None)
            if old and (holder := _holder_of(subject, old.tags)):
                self._members[holder].discard(subject)
            if tags:
                self._published[subject] = Published.after(old, tags, now)
                if holder := _holder_of(subject, tags):
                    self._members[holder].add(subject)
        for subject in changes.keys() & self.watchers.keys():
            for path, watchers in list(self.watchers[subject].items()):
                for handle, tell in list(watchers.items()):
                    try:
                        await tell(handle, self.value_of(subject, path))
                    except Exception as error:  # One client's odd filter must not stop the rest.
                        _logger.warning("an OPC UA subscription to %s failed: %r", path, error)
            await asyncio.sleep(0)  # Clients are served between points.
