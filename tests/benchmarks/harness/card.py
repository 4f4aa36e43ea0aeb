"""What the card can do at best."""

from .programs import Absent, Bench, Peer
from .rows import Row, figure, share


class Card:
    """The limits of the card, which its row measures."""

    peer: Peer

    def share(self, rate: float, limit: str) -> str:
        try:
            return share(rate / self.peer.best(limit))
        except Absent:
            return ""

    def row(self, bench: Bench) -> Row:
        self.peer = Peer.cuda("limits.cu", bench.folder)
        self.peer.await_ready()
        yield None
        yield "The card's limit, FLOP/s, single", figure(self.peer.best("single"))
        yield "The same, double", figure(self.peer.best("double"))
        yield "Scattered atomic sums/s, in its cache", figure(self.peer.best("atomics"))
        yield "The same, over 512 MB", figure(self.peer.best("uncached_atomics"))
