"""Times packing a project and bringing it in again, through the API.

Run with `python -m benchmarks.moving [LABELS]`. It uses an SQLite database of its own. Times are CPU seconds.
"""

import random
import sys
import time

from benchmarks.database import in_a_database

OVERLAP, ANNOTATORS = 5, 50
TEXT = "A text of about two hundred characters. " * 5


def measure(labels):
    from tests.cast import TONE, Cast
    from tests.client import json_lines
    from tests.moving.study import bring_in, export

    cast, rng, ids = Cast(), random.Random(0), [f"d{n}" for n in range(labels // OVERLAP)]
    cast.add_documents({id: f"{id} {TEXT}" for id in ids})
    rows = (
        {"id": id, "annotator": f"simulated-{who}", "tone": rng.choice(TONE["categories"][:2])}
        for id in ids
        for who in rng.sample(range(ANNOTATORS), OVERLAP)
    )
    cast.lead.upload("rounds/import/", json_lines(rows)[1], "labels.jsonl")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    predictions = json_lines({"id": id, "label": rng.choice(TONE["categories"])} for id in ids)[1]
    cast.lead.upload("gold/1/runs/", predictions, "predictions.jsonl", model="guess")

    print(f"{labels:,} simulated labels on {len(ids):,} documents, with a gold version and a scored run")
    start = time.process_time()
    file = export(cast.lead)
    packed = time.process_time()
    bring_in(cast.outsider, file)
    print(f"  Packing        {packed - start:6.2f} s, {len(file) / 10**6:.1f} MB")
    print(f"  Bringing it in {time.process_time() - packed:6.2f} s")


if __name__ == "__main__":
    in_a_database(measure, int(sys.argv[1]) if sys.argv[1:] else 100_000)
