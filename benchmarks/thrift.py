"""The characters that `run` sends and the rows that it keeps, replaying the first paper's 27 Switchboard routes.

python -m benchmarks.thrift [test|tuning] [UTTERANCES]

A hash divides the utterances into halves. The settings were chosen on `tuning`, and the docs report `test`. With
UTTERANCES, only so many are divided. Each route is an engine's own round trip, so it is taken to send twice its
utterance's length. A text that stands twice is paid for once, and the sample is paid for too.
"""

import hashlib
import sys
from dataclasses import replace
from statistics import fmean

from benchmarks import switchboard
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.ranking.buying import Buyer
from parapivot.analysis.ranking.prospects import sample_size, usual_reach
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.database import Store
from parapivot.store.utterances import read_utterances
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import prepare_choice
from parapivot.workflows.options import Choosing, Judging
from parapivot.workflows.thrift import by_lot, check_wave

COLUMNS = ("ids", "utterance", "route", "source_id", "paraphrase_id", "pivot_text_id", "is_first")
SMALL = 60


def half(context, name, count):
    """Returns the utterances' ids. Equal texts fall in the same half."""
    with context.store.reading() as connection:
        utterances = read_utterances(connection, context.corpus(None))
    lots = {key: hashlib.sha256(b"half " + each.text.encode()).digest() for key, each in utterances.items()}
    return [key for key in sorted(lots, key=lots.get)[:count] if lots[key][-1] % 2 == (name == "test")]


def replay(context, whole, how):
    """Returns the positions that `run` sends along each route."""
    wanting = by_lot({position: each.text for position, each in enumerate(whole.utterances)})
    sample = wanting[: sample_size(len(wanting))]
    stored, sent = prepare_choice(context, whole.only(sample), Judging()), {each: list(sample) for each in whole.routes}
    buyer = Buyer(stored, how, dict.fromkeys(whole.routes, 1), sample, sent)
    for wave in buyer.waves(wanting, lambda wave: check_wave(context, whole, stored, wave, Judging())):
        sent[wave.route] += wave.positions.tolist()
    return sent


def outcome(context, whole, how, sent):
    """Returns the rows of the export, the utterances that have any, and the characters."""
    trips = {(position, route) for route, own in sent.items() for position in own}
    rows = [
        (position, whole.routes[route]) in trips for position, route in zip(whole.utterance, whole.route, strict=True)
    ]
    bought = replace(whole, **{name: getattr(whole, name)[rows] for name in COLUMNS})
    chosen = choose_for_export(prepare_choice(context, bought, Judging()), how).chosen.values()
    paid = {(whole.utterances[position].text, route) for position, route in trips}
    return sum(map(len, chosen)), sum(map(bool, chosen)), sum(2 * len(text) for text, _ in paid)


def compare(context, name, ids, wanted=None, keep="faithful"):
    whole, how = load_dataset(context.store, context.corpus(None), wanted, ids), Choosing(keep=keep)
    rows, served, characters = outcome(context, whole, how, replay(context, whole, how))
    all_rows, all_served, most = outcome(context, whole, how, dict.fromkeys(whole.routes, range(len(ids))))
    sampled = sample_size(len(ids)) / len(ids)
    likely = sampled + (1 - sampled) * fmean(usual_reach([1] * len(whole.routes), how.per_utterance))
    print(
        f"{name}, {len(ids):,} utterances: {most / characters:.2f} times fewer characters ({characters:,} of {most:,}; "
        f"{characters / most:.0%}, guessed {likely:.0%}), {rows / all_rows:.1%} of the rows "
        f"({rows:,} of {all_rows:,}), and rows for {served:,} utterances instead of {all_served:,}",
        flush=True,
    )


def main(name="test", count=None):
    with Store(switchboard.stored()) as store:
        context = Context(store)
        ids = half(context, name, count and int(count))
        compare(context, "27 routes", ids)
        compare(context, "27 routes", ids[:SMALL])
        compare(context, "Google's 9", ids, lambda route: route.forward_engine == "google")
        compare(context, "27 routes, --keep varied", ids, keep="varied")


if __name__ == "__main__":
    main(*sys.argv[1:])
