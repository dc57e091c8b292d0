"""A plant's own bearings as a table: a name, and a geometry or orders."""

from brinell.errors import InvalidInputError, quote
from brinell.mechanics.bearings import CatalogueEntry, Geometry, Orders, catalogue_key
from brinell.mechanics.figures import field_of, orders_from
from brinell.mechanics.notation import read_name
from brinell.recordings.table import Problems, read_table, refuse_near_misses
from brinell.schema import Schema, Text


class _Sourced(Schema):
    source: Text = "The plant's own table"


def read_bearing_table(data: bytes) -> list[CatalogueEntry]:
    """Every bearing of a CSV or xlsx table, or an error that names each bad line."""
    columns, rows = read_table(data, {"name"}, {}, problems := Problems())
    figures = {column: meant[0] for column in sorted(columns) if (meant := field_of(column))}
    # Headings come in lower case, and in a maker's table d is the bore and D the outside.
    figures = {c: field for c, field in figures.items() if c.partition("_")[0] != "d"}
    absent = {*Geometry.model_fields, *Orders.model_fields} - set(figures.values())
    # The other diameters of a bearing resemble those that are needed, whose absence is noticed.
    refuse_near_misses(
        sorted(columns - figures.keys()), absent - {"ball_diameter", "pitch_diameter"}
    )
    entries: dict[str, CatalogueEntry] = {}
    for line, cells in rows:
        with problems.at(line):
            if "name" not in cells:
                raise InvalidInputError("the name is missing")
            name = read_name(cells["name"])
            if catalogue_key(name) in entries:
                raise InvalidInputError(f"the name {quote(name)} occurs twice")
            entries[catalogue_key(name)] = CatalogueEntry(
                name=name,
                orders=orders_from((c, cells[c]) for c in figures if c in cells),
                source=_Sourced.parse({c: cells[c] for c in ("source",) if c in cells}).source,
            )
    problems.check()
    if not entries:
        raise InvalidInputError("the table lists no bearing")
    return list(entries.values())
