"""Whose question comes next.

Network addresses take turns. Within an address, browser tabs take turns with each other and with all programs
together, and within those, sessions do. So a class behind one address is sixty visitors, and a program that invents
visitors takes nothing from another address.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, TypeVar


class Visitor(NamedTuple):
    address: str
    tab: str = ""
    session: str = ""

    def in_session(self, session: str) -> "Visitor":
        """The page begins each session's name with its tab's and a full stop."""
        return Visitor(self.address, session.rpartition(".")[0], session)


_LEVELS = len(Visitor(""))


@dataclass(eq=False)
class Place:
    visitor: Visitor
    # Since when its address, its tab and its session have waited for a turn.
    since: list[float] = field(default_factory=lambda: [time.perf_counter()] * _LEVELS)


Waiting = TypeVar("Waiting", bound=Place)


def in_turn(places: Iterable[Waiting], level: int = 0) -> list[Waiting]:
    """`places`, given in the order of their arrival, in the order in which they would be served."""
    if level == _LEVELS:
        return list(places)
    groups: dict[str, list[Waiting]] = defaultdict(list)
    for place in places:
        groups[place.visitor[level]].append(place)
    longest_wait_first = sorted(groups.values(), key=lambda group: group[0].since[level])
    rounds = zip_longest(*(in_turn(group, level + 1) for group in longest_wait_first))
    return [place for one_each in rounds for place in one_each if place]


def send_to_the_back(served: Visitor, places: Iterable[Place]) -> None:
    now = time.perf_counter()
    for place in places:
        for level in range(_LEVELS):
            if place.visitor[: level + 1] == served[: level + 1]:
                place.since[level] = now
