"""What all of Brinell's validated types share."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from brinell.errors import InvalidInputError

_ERRORS_SHOWN = 5


def _printable(text: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
        raise ValueError("must not hold control characters")
    return text


Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]
"""An identifier that is safe in a URL, a file name, an MQTT topic and an OPC UA node id."""

Text = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]


class Schema(BaseModel):
    """An immutable record that refuses unknown fields, since a misspelt one changes the answer."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields replaced, which are not validated."""
        return self.model_copy(update=changes)

    @classmethod
    def parse(cls, fields: Any) -> Self:
        """Validate a user's fields, and name each cause of a refusal without echoing values."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidInputError(explain(error.errors(include_input=False))) from None


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """Put pydantic's errors into one sentence."""
    causes = []
    for error in list(errors)[:_ERRORS_SHOWN]:
        place = ".".join(str(part)[:40] for part in error["loc"])
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            message = "there is no such field"
        elif error["type"] == "string_pattern_mismatch":
            message = "use letters, digits, '_', '.' and '-', and begin with a letter or a digit"
        causes.append(f"{place}: {message}" if place else message)
    return "; ".join(causes)


def leave_fields_undescribed() -> None:
    """Of the types that are still to be imported. Reading their source is a tenth of a start."""
    Schema.model_config["use_attribute_docstrings"] = False
