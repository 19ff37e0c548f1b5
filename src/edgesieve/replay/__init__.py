"""The selection, walked forward through history."""

from edgesieve.replay.outcome import RULES, Performance, Replay, Step
from edgesieve.replay.walk import replay, replay_from

__all__ = ["RULES", "Performance", "Replay", "Step", "replay", "replay_from"]
