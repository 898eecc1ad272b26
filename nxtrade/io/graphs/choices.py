"""What the user said about a graph file."""

from collections.abc import Sequence
from dataclasses import dataclass

from nxtrade.errors import UnknownNameError
from nxtrade.io.text.asking import ask
from nxtrade.io.text.columns import Columns, position

ALL = "all"
_MOST_OFFERED = 8


@dataclass(frozen=True)
class Choices:
    """The keywords of `read_graph`, which describes them. None leaves a choice to the file."""

    directed: bool | None = None
    weight: str | None = "weight"
    columns: Columns | None = None
    header: bool | None = None
    decimal: str | None = None
    format: str | None = None
    part: str | int | None = None
    two_mode: bool | None = None
    comments: bool | None = None
    encoding: str | None = None

    def parts(self, where: str, noun: str, names: Sequence[str], merge: bool = False) -> list[int]:
        """The places of the chosen ones among a file's graphs, relations or sheets.

        A file with several asks for one. If they can be merged, "all" is an answer too.
        """
        if len(names) < 2 or (merge and self.part == ALL):
            return list(range(len(names)))
        if self.part is None:
            readings = {}
            for at, name in enumerate(names[:_MOST_OFFERED]):
                if name and names.count(name) == 1 and name != ALL:
                    readings[f"the {noun} {name!r}"] = {"part": name}
                else:
                    readings[f"{noun} {at + 1}"] = {"part": str(at + 1)}
            if merge:
                readings["all of them as one network"] = {"part": ALL}
            raise ask(f"{where} holds {len(names):,} {noun}s, and a network is of one.", readings)
        if (chosen := position(names, self.part)) is None:
            known = [name or at + 1 for at, name in enumerate(names)]
            raise UnknownNameError.among(known, self.part, f"{noun} in {where} named")
        return [chosen]
