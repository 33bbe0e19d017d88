"""Every question, from its first byte until its answer is collected: when it runs, and how much memory it may hold.

Gradio's queue serves in the order of arrival, and keeps unread answers of any size. So it starts every question at
once, and they wait here. An answer stays here too: Gradio carries only its ticket's name, which `deliveries` exchanges
for it on the way out. Everything here runs on the server's event loop.
"""

import asyncio
import secrets
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool

from sat_model import SatError

from .turns import Place, Visitor, in_turn, send_to_the_back

MAX_QUESTIONS = 300
SMALL_REQUEST_BYTES = 192 * 2**10  # Captions, camera frames and the Lab's questions are all smaller.
MAX_WAITING_BYTES = 40 * 2**20
MAX_UNREAD_BYTES = 24 * 2**20
UNCLAIMED_SECONDS = 60
PLACE_SECONDS = 1
TICKET_PREFIX = "sat-ticket-"
BUSY = "The server is busy. Try again in a minute."
_MAX_MESSAGE_CHARACTERS = 1000  # A message may quote what was sent.


@dataclass(frozen=True, eq=False)
class Lane:
    """A queue of its own, so that cheap questions never wait behind uploads."""

    workers: int


PHOTOS, EXPERIMENTS, STORED = Lane(2), Lane(2), Lane(2)
TRACES, EXPORTS = Lane(1), Lane(1)  # Either can hold millions of numbers.
FRAMES = Lane(2)  # One worker captions, and the other turns frames away, so they never pile up.


@dataclass(eq=False)
class Ticket(Place):
    name: str = field(default_factory=lambda: TICKET_PREFIX + secrets.token_hex(16))
    request_bytes: int = 0
    admitted: bool = False
    lane: Lane | None = None  # while it waits
    place: int = 0
    work: Callable[[], bytes] | None = None  # while it waits or runs
    done: asyncio.Event = field(default_factory=asyncio.Event)
    idle_since: float = field(default_factory=time.monotonic)
    answer: bytes = b""  # JSON
    error: str | None = None  # With neither, it failed for a reason that only the console is told.


class Backlog:
    def __init__(self) -> None:
        self._tickets: dict[str, Ticket] = {}
        self._running: dict[asyncio.Task[None], Lane] = {}
        self.readers: list[str] = []  # the sessions whose answers are being listened for

    def arrive(self, address: str) -> Ticket:
        ticket = Ticket(Visitor(address))
        self._tickets[ticket.name] = ticket
        return ticket

    def grow(self, ticket: Ticket, size: int) -> bool:
        """Whether its request may grow to `size`. Large requests share one allowance, and small ones always pass."""
        if size > SMALL_REQUEST_BYTES:
            ticket.request_bytes = size
            self._make_room(lambda other: other.request_bytes, MAX_WAITING_BYTES)
        return ticket.name in self._tickets

    def admit(self, ticket: Ticket, session: str) -> bool:
        """Whether a question that has arrived whole may wait."""
        ticket.visitor, ticket.admitted = ticket.visitor.in_session(session), True
        self._make_room(lambda other: other.admitted, MAX_QUESTIONS)
        return ticket.name in self._tickets

    async def answer(self, ticket: Ticket, lane: Lane, work: Callable[[], bytes], tell: Callable[[int], None]) -> str:
        """Runs `work` in its turn, and returns the ticket's name. `tell` is told how many wait ahead of it."""
        if ticket.done.is_set():
            return ticket.name
        ticket.lane, ticket.work, told = lane, work, 0
        self._start_next(lane)
        try:
            while not ticket.done.is_set():
                if ticket.place != told and ticket.visitor.session in self.readers:
                    tell(told := ticket.place)
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(ticket.done.wait(), PLACE_SECONDS)
        except asyncio.CancelledError:
            self.drop(ticket)
            raise
        return ticket.name

    def collect(self, name: str) -> tuple[bytes, str | None]:
        """The answer, or else the error."""
        if not (ticket := self._tickets.get(name)):
            return b"", BUSY
        outcome = ticket.answer, ticket.error
        self.drop(ticket)
        return outcome

    def abandon(self, session: str) -> None:
        for ticket in list(self._tickets.values()):
            if ticket.visitor.session == session:
                self.drop(ticket)

    def drop(self, ticket: Ticket) -> None:
        self._tickets.pop(ticket.name, None)
        ticket.lane, ticket.work, ticket.answer = None, None, b""
        ticket.done.set()

    def _make_room(self, cost: Callable[[Ticket], int], limit: int) -> None:
        """What nobody has come for goes first, and then whatever is last in turn, which may be the newcomer."""
        sharing = [ticket for ticket in self._tickets.values() if cost(ticket)]
        if (excess := sum(map(cost, sharing)) - limit) <= 0:
            return
        long_ago = time.monotonic() - UNCLAIMED_SECONDS
        last_first = reversed(in_turn(sharing))
        for ticket in sorted(last_first, key=lambda ticket: bool(ticket.work) or ticket.idle_since > long_ago):
            if excess > 0 and (ticket.lane or not ticket.work):  # One that is running cannot be stopped.
                excess -= cost(ticket)
                self.drop(ticket)

    def _start_next(self, lane: Lane) -> None:
        waiting = in_turn(ticket for ticket in self._tickets.values() if ticket.lane is lane)
        while waiting and list(self._running.values()).count(lane) < lane.workers:
            ticket = waiting.pop(0)
            ticket.lane, ticket.place = None, 0
            send_to_the_back(ticket.visitor, waiting)
            # A task of its own, so that a worker stays counted when its caller cancels.
            task = asyncio.create_task(self._run(ticket))
            self._running[task] = lane
            task.add_done_callback(lambda finished: self._start_next(self._running.pop(finished)))
        for place, ticket in enumerate(waiting):
            ticket.place = place

    async def _run(self, ticket: Ticket) -> None:
        try:
            answer = await run_in_threadpool(ticket.work or bytes)
            if ticket.name in self._tickets:
                self._drop_unread_answers()
                ticket.answer = answer
        except SatError as error:
            ticket.error = str(error)[:_MAX_MESSAGE_CHARACTERS]
        except Exception:
            traceback.print_exc()
        ticket.work, ticket.request_bytes, ticket.idle_since = None, 0, time.monotonic()
        ticket.done.set()

    def _drop_unread_answers(self) -> None:
        """The largest go first, and then the oldest."""
        total = 0
        for ticket in sorted(self._tickets.values(), key=lambda ticket: (len(ticket.answer), -ticket.idle_since)):
            total += len(ticket.answer)
            if total > MAX_UNREAD_BYTES:
                self.drop(ticket)
