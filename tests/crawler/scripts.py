"""Makes a stand-in misbehave, and reads what the crawl made of that."""

from tests.standins.server import Refusal


def first_calls(count, action):
    """A script that acts on a stand-in's first translation requests."""
    left = iter(range(count))

    def script(texts):
        if next(left, None) is not None:
            if isinstance(action, Refusal):
                raise action
            return action

    return script


def failures(project):
    return {(row["cause"], row["hops"]) for row in project.json("status")["failures"]}
