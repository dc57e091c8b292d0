"""Parquet: a column for each channel, a list in each row, or a historian's tags and values."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from brinell.errors import InvalidInputError
from brinell.recordings.acquisition import Settings, described
from brinell.recordings.axes import SOURCE, with_axes
from brinell.recordings.channels import MAX_COLUMNS, MIN_LENGTH, Channel, check_size


def read_parquet(data: bytes) -> list[Channel]:
    about = pq.read_metadata(pa.BufferReader(data))
    groups = [about.row_group(n) for n in range(about.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in range(about.num_columns)]
    check_size(sum(max(4 * each.num_values, each.total_uncompressed_size) for each in chunks))
    # As dictionaries, one long text in every row is held once.
    texts = list({each.path_in_schema for each in chunks if each.physical_type == "BYTE_ARRAY"})
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read().flatten()
    stated = _metadata(table.schema.metadata)
    channels: list[Channel] = []
    for title, part in _parts(table.unify_dictionaries()):
        channels += with_axes(list(_channels(part, title, stated)))
        if len(channels) > MAX_COLUMNS:
            raise InvalidInputError(f"the file has more than {MAX_COLUMNS} channels")
    return channels


def _metadata(metadata: dict[bytes, bytes] | None) -> Settings:
    texts = {
        k.decode(errors="replace"): v.decode(errors="replace") for k, v in (metadata or {}).items()
    }
    with suppress(KeyError, ValueError, TypeError):
        texts |= json.loads(texts["PANDAS_ATTRS"])
    return list(texts.items())


def _is_list(kind: pa.DataType) -> bool:
    return (
        pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    )


def _parts(table: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """The rows of each recording, and what tells it from the others."""
    if any(map(_is_list, table.schema.types)):
        for row in range(len(table)):
            yield f"{row + 1}/" * (len(table) > 1), table.slice(row, 1)
        return
    for source, column in zip(table.column_names, table.columns, strict=True):
        is_source = SOURCE.fullmatch(source) and not pa.types.is_floating(column.type)
        if len(table) and (is_source or described([(source, column[0].as_py())])):
            names = column.unique()
            if 1 < len(names) <= len(table) / MIN_LENGTH / 4:
                for name in names.to_pylist():
                    own = table.filter(column.is_null() if name is None else pc.equal(column, name))
                    for title, part in _parts(own.drop_columns(source) if is_source else own):
                        yield f"{name}/{title}", part
                return
    yield "", table


def _channels(table: pa.Table, title: str, of_the_file: Settings) -> Iterator[Channel]:
    """A column that holds one value throughout may be a setting."""
    constants: dict[str, Any] = {}
    for field, column in zip(table.schema, table.columns, strict=True):
        if not _is_list(field.type) and len(column[:64].unique()) == 1 == len(column.unique()):
            constants[field.name.rpartition(".")[2]] = column[0].as_py()
    settings = {key: value for key, value in constants.items() if described([(key, value)])}
    for field, column in zip(table.schema, table.columns, strict=True):
        values = pc.list_flatten(column) if _is_list(field.type) else column
        stated = described(_metadata(field.metadata), settings.items(), of_the_file)
        if isinstance(values.type, pa.TimestampType | pa.DurationType | pa.Time64Type):
            stated |= {"unit": values.type.unit, "is_axis": True}
            values = values.cast(pa.int64())
        elif pa.types.is_decimal(values.type):
            values = values.cast(pa.float64())
        is_numeric = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)
        if is_numeric and len(values) >= MIN_LENGTH and field.name not in settings:
            yield Channel(title + field.name, values.to_numpy(), **stated)
