"""Aggregate logs and data frames with Sawzall programs and one-line queries, on all cores.

>>> szl.query("count by status", "access.log").to_pandas()
>>> szl.run("report.szl", "logs/", format="combined")["hits"].rows()
"""

from ._description import Description, Field
from ._errors import Error, Notice
from ._jobs import describe, query, run
from ._results import Results, Table, load

__all__ = [
    "Description",
    "Error",
    "Field",
    "Notice",
    "Results",
    "Table",
    "describe",
    "load",
    "query",
    "run",
]
