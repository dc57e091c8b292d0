"""The object types of points, machines, areas and the plant, built from the tables of tags."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from asyncua import Node, Server, ua

from brinell.monitoring.rollups import ROLL_UP_TAGS
from brinell.monitoring.tags import TAGS, Tag, Tags
from brinell.service.plant.overview import Level

_VARIANTS = {
    str: ua.VariantType.String,
    int: ua.VariantType.Int32,
    float: ua.VariantType.Double,
    datetime: ua.VariantType.DateTime,
}
_STATUSES = {
    "good": ua.StatusCodes.Good,
    "no_data": ua.StatusCodes.BadWaitingForInitialData,
    "stale": ua.StatusCodes.UncertainLastUsableValue,
    "stopped": ua.StatusCodes.Uncertain,
    "sensor_fault": ua.StatusCodes.BadSensorFailure,
    "clock_fault": ua.StatusCodes.Uncertain,
    "unconfirmed": ua.StatusCodes.Good,
}
_UNITS = {
    "rpm": ("M46", "revolution per minute"),
    "g": ("K40", "standard acceleration of free fall"),
    "mm/s": ("C16", "millimetre per second"),
}
"""By UNECE Recommendation 20, as OPC 10000-8 asks."""
_IDENTITY = [tag for tag in TAGS if tag.name in ("id", "description", "area")]
_PLACE = [tag for tag in TAGS if tag.name.startswith("modbus_")]
_TYPES: dict[Level, tuple[str, Sequence[Tag]]] = {
    "points": ("PointType", TAGS),
    "machines": ("MachineType", [*_IDENTITY, *ROLL_UP_TAGS, *_PLACE]),
    "areas": ("AreaType", [_IDENTITY[0], *ROLL_UP_TAGS]),
    "plant": ("PlantType", ROLL_UP_TAGS),
}


class Published(NamedTuple):
    """An object's tags, and their times."""

    tags: Tags
    at: datetime
    changed_at: datetime
    read_at: datetime
    """Of its measured floats: their capture's time, unless they or their status changed later."""

    @classmethod
    def after(cls, old: Published | None, tags: Tags, now: datetime) -> Published:
        changed_at, read_at = (
            datetime.fromisoformat(tags[name]) if tags.get(name) else now
            for name in ("changed_at", "measured_at")
        )
        if tags.get("quality") in ("stale", "clock_fault"):
            read_at = changed_at
        elif old and old.tags.get("measured_at") and read_at < old.read_at:
            is_new = tags["measured_at"] != old.tags["measured_at"]
            read_at = changed_at if is_new else old.read_at
        return cls(tags, now, changed_at, read_at)


Reader = Callable[[Published], ua.DataValue]


class ObjectType(NamedTuple):
    id: ua.NodeId
    readers: dict[str, Reader]
    """By the path of a variable, ``<tag>`` or ``<tag>/<property>``, unless its value is fixed."""


def _reader(tag: Tag, *, as_text: bool = False) -> Reader:
    """The state and its kin stay Good whatever the quality: a Bad status would hide an alarm."""

    is_reading = tag.measured and tag.kind is float

    def read(published: Published) -> ua.DataValue:
        tags = published.tags
        value, status = tags[tag.name], _STATUSES[tags["quality"] if tag.measured else "good"]
        if ua.StatusCode(status).is_bad():
            variant = ua.Variant()
        elif as_text:
            variant = ua.Variant(ua.LocalizedText(tag.codes[value]), ua.VariantType.LocalizedText)
        elif value is None and tag.kind is not str:
            variant, status = ua.Variant(), ua.StatusCodes.BadNoData
        else:
            value = datetime.fromisoformat(value) if tag.kind is datetime else value
            typed = value if tag.kind is datetime else tag.kind("" if value is None else value)
            variant = ua.Variant(typed, _VARIANTS[tag.kind])
        return ua.DataValue(
            variant,
            ua.StatusCode(status),
            SourceTimestamp=published.read_at if is_reading else published.changed_at,
            ServerTimestamp=published.at,
        )

    return read


def _properties(tag: Tag) -> tuple[int, dict[str, tuple[Any, int]]]:
    """A tag's variable type, and the value and data type of each property that goes with it."""
    ids = ua.ObjectIds
    if tag.unit:
        code, description = _UNITS[tag.unit]
        unit = ua.EUInformation(
            "http://www.opcfoundation.org/UA/units/un/cefact",
            int.from_bytes(code.encode()),
            ua.LocalizedText(tag.unit),
            ua.LocalizedText(description),
        )
        return ids.AnalogUnitType, {"EngineeringUnits": (unit, ids.EUInformation)}
    if tag.codes:
        names = [ua.LocalizedText(name) for name in tag.codes]
        values = [ua.EnumValueType(code, name, name) for code, name in enumerate(names)]
        return ids.MultiStateValueDiscreteType, {
            "EnumValues": (values, ids.EnumValueType),
            "EnumStrings": (names, ids.LocalizedText),
            "ValueAsText": (names[0], ids.LocalizedText),
        }
    return ids.BaseDataVariableType, {}


async def _declare(parent: Any, identifier: ua.NodeId, tag: Tag) -> None:
    variable_type, properties = _properties(tag)
    attributes = ua.VariableAttributes(
        DisplayName=ua.LocalizedText(tag.name),
        Description=ua.LocalizedText(tag.meaning),
        DataType=ua.NodeId(_VARIANTS[tag.kind].value),
        ValueRank=ua.ValueRank.Scalar,
        AccessLevel=ua.AccessLevel.CurrentRead.mask,
        UserAccessLevel=ua.AccessLevel.CurrentRead.mask,
    )
    item = ua.AddNodesItem(
        ParentNodeId=parent.nodeid,
        ReferenceTypeId=ua.NodeId(ua.ObjectIds.HasComponent),
        RequestedNewNodeId=identifier,
        BrowseName=ua.QualifiedName(tag.name, identifier.NamespaceIndex),
        NodeClass=ua.NodeClass.Variable,
        NodeAttributes=attributes,
        TypeDefinition=ua.NodeId(variable_type),
    )
    (await parent.session.add_nodes([item]))[0].StatusCode.check()
    variable = Node(parent.session, identifier)
    await variable.set_modelling_rule(True)
    for name, (value, data_type) in properties.items():
        own_id = ua.NodeId(f"{identifier.Identifier}/{name}", identifier.NamespaceIndex)
        added = await variable.add_property_with_id(
            own_id, ua.QualifiedName(name), ua.Variant.from_python(value), ua.NodeId(data_type)
        )
        await added.set_modelling_rule(True)
        await added.write_value_rank(1 if isinstance(value, list) else ua.ValueRank.Scalar)


async def declare_types(server: Server, namespace: int) -> dict[Level, ObjectType]:
    """A type's variable has the id ``<type's id>.<path>``."""
    types = {}
    for level, (name, tags) in _TYPES.items():
        base = (
            ua.ObjectIds.FolderType
            if level in ("machines", "areas")
            else ua.ObjectIds.BaseObjectType
        )
        identifier = ua.NodeId(f"_{name}", namespace)
        declared = await server.get_node(ua.NodeId(base)).add_object_type_with_id(
            identifier, ua.QualifiedName(name, namespace)
        )
        for tag in tags:
            await _declare(declared, ua.NodeId(f"_{name}.{tag.name}", namespace), tag)
        readers = {tag.name: _reader(tag) for tag in tags}
        readers |= {f"{t.name}/ValueAsText": _reader(t, as_text=True) for t in tags if t.codes}
        types[level] = ObjectType(identifier, readers)
    return types
