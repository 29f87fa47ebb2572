"""What `describe` finds."""

from dataclasses import dataclass
from typing import NamedTuple


class Field(NamedTuple):
    """A field, named as a query writes it.

    `present` is the share of the sampled records that have it. It is None for a data frame, of
    which only the schema is read.
    """

    name: str
    type: str
    present: float | None
    example: str


@dataclass(frozen=True, repr=False)
class Description:
    """The format of some input and its fields. It shows as the text that `szl describe` prints."""

    format: str
    fields: list[Field]
    text: str

    def __repr__(self) -> str:
        return self.text.rstrip()
