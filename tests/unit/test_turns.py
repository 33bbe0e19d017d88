"""The order in which waiting questions are served, and which of them give way when there is no room."""

import asyncio
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from viz_app.server import backlog
from viz_app.server.backlog import Backlog, Lane


def served(visitors):
    """Each (address, session) asks once, in that order. Returns their numbers in the order of the answers."""
    order = []

    async def ask_all():
        waiting, lane, questions = Backlog(), Lane(1), []
        for number, (address, session) in enumerate(visitors):
            if waiting.admit(ticket := waiting.arrive(address), session):
                questions.append(waiting.answer(ticket, lane, lambda n=number: order.append(n) or b"1", print))
        await asyncio.gather(*questions)

    asyncio.run(ask_all())
    return order


def test_a_class_behind_one_address_is_served_in_the_order_of_arrival():
    assert served([("school", f"tab{number}.0") for number in range(60)]) == list(range(60))


@pytest.mark.parametrize(
    ("flood", "newcomer"),
    [
        pytest.param(lambda n: ("elsewhere", f"invented{n}.0"), "tab.0", id="invents tabs at another address"),
        pytest.param(lambda n: ("school", f"session{n}"), "tab.0", id="a program at the same address"),
        pytest.param(lambda n: ("school", f"greedy.{n}"), "tab.0", id="one tab"),
        pytest.param(lambda n: ("school", "one client"), "another client", id="one client"),
    ],
)
def test_a_newcomer_passes_a_flood_that_has_filled_the_queue(monkeypatch, flood, newcomer):
    monkeypatch.setattr(backlog, "MAX_QUESTIONS", 20)
    order = served([*map(flood, range(30)), ("school", newcomer)])
    assert order == [0, 1, 30, *range(2, 19)]


@given(st.lists(st.sampled_from("abc"), max_size=20))
def test_no_address_gets_two_turns_ahead_of_one_that_waits(addresses):
    order = served([(address, f"tab{number}.0") for number, address in enumerate(addresses)])
    assert sorted(order) == list(range(len(addresses)))
    left, had = Counter(addresses[1:]), Counter()  # The first found the worker free.
    for address in (addresses[number] for number in order[1:]):
        assert had[address] == min(had[other] for other in +left)
        had[address] += 1
        left[address] -= 1


def test_questions_that_nobody_came_for_go_before_anyone_is_refused(monkeypatch):
    monkeypatch.setattr(backlog, "MAX_QUESTIONS", 3)
    waiting = Backlog()
    assert [waiting.admit(waiting.arrive(address), "") for address in "abcd"] == [True, True, True, False]
    for ticket in waiting._tickets.values():
        ticket.idle_since -= backlog.UNCLAIMED_SECONDS + 1
    assert waiting.admit(waiting.arrive("e"), "")
