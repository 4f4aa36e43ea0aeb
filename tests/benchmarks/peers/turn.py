"""Lets speed.py compile every peer side by side, and then time them one by one."""

import os
import sys


def await_turn():
    """Call it after compiling and before timing. Run by hand, a peer does not wait."""
    if os.environ.pop("PEER_TAKES_TURNS", None):
        print("ready", flush=True)
        if not sys.stdin.readline():
            os._exit(1)
