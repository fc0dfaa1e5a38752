"""Whatever a file holds, reading it ends in storable rows or in a refusal."""

import gzip
import json
import os
import random

import msgspec
import pytest

from annotation.errors import Refusal
from annotation.files.documents import read_documents
from annotation.files.labels import read_labels
from annotation.files.options import Options
from annotation.files.proposal import propose_label_columns
from annotation.files.stored import NOTHING_STORED
from annotation.files.survey import Design, count_values, design_questions, list_values, with_missing
from annotation.files.values import read_gold, read_predictions
from annotation.files.writers import FORMATS
from annotation.question_types import TYPES

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
ROWS = [
    ["1", "🙂 Anna", "ana", [[2, 6, "PER"]], 1.5],
    ["1", "🙂 Anna", "ben", [], 2],
    ["2", "B", "ana", [], 3],
]
COLUMNS = ["id", "text", "annotator", "label", "seconds"]
RESULT = {"from_name": "q", "value": {"start": 2, "end": 6, "labels": ["PER"]}}
TASK = {"id": 1, "data": {"text": "🙂 Anna"}, "annotations": [{"completed_by": 1, "result": [RESULT]}]}
SPAN = {"start": 2, "end": 6, "label": "PER", "text": "Anna"}
PRODIGY = {"text": "🙂 Anna", "_input_hash": 1, "_annotator_id": "ana", "answer": "accept"}
PIPELINE = [{"start": 2, "end": 6, "entity": "B-PER", "word": "Anna", "index": 1}]
JSON_SAMPLES = {
    "choice.jsonl": [PRODIGY | {"options": [{"id": 0, "text": "a"}], "accept": [0], "spans": [SPAN]}] * 2,
    "binary.jsonl": [PRODIGY | {"label": "a"}, PRODIGY | {"label": "b", "answer": "reject"}],
    "tokens.jsonl": [{"tokens": ["A", "B"], "ner_tags": ["B-X", "O"], "pos": [1, 2], "text": "A B"}] * 2,
    "pipeline.jsonl": [{"id": 1, "text": "🙂 Anna", "label": PIPELINE}] * 2,
    "pandas.json": [
        {"id": {"0": 1, "1": 2}, "text": {"0": "A B", "1": "B"}, "label": {"0": [0, 1], "1": [1, 1]}}
    ],
    "split.json": [{"columns": ["text", "label"], "index": [3], "data": [["A B", 1.5]]}],
}
WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Entity|value\n#T_RL=a.Link|BT_a.Entity\n\n#Text=🙂 Anna Lee\n"
    "1-1\t0-2\t🙂\t_\t_\n1-2\t3-7\tAnna\tPER[1]|*\t_\n1-3\t8-11\tLee\t_\t1-2\n1-3.1\t8-9\tL\tPER[1]\t_\n"
)
SAMPLES = {
    **{name: "\n".join(map(json.dumps, values)).encode() for name, values in JSON_SAMPLES.items()},
    "webanno.tsv": WEBANNO.encode(),
    "layers.conll": b"1 A B-X B-Y\n2 B I-X O\n\n1 C O O\n",
    "people.csv": b"coder;1;2\nana;1.200;0,5\nben;['a', 'b'];\nTotal;1;2\n",
    "flags.csv": b'```\nid,text,annotator,a,b\n1,A B,x,1,0\n1,A B,y,"[0, 1]",1\n```\n',
    "long.csv": b"".join(FORMATS["csv"].write(COLUMNS, ROWS)),
    "long.jsonl": b"".join(FORMATS["jsonl"].write(COLUMNS, ROWS)),
    "wide.tsv": b"Title\nid\ttext\ta:q\tb:q\tb:unsure\n1\tA\t1\t2\tno\n2\tB\tx\t1;2\t\n",
    "flat.csv": b'annotation_id,annotator,id,lead_time,q,text\n1,2,3,4,"{""choices"": [""a""]}",T\n',
    "tasks.json": json.dumps([TASK, TASK | {"id": 2}]).encode(),
    "member.jsonl": b'{"id": 1, "text": "\\ud83d\\ude42 Anna", "label": [[3, 7, "PER"]], "Comments": [1]}',
    "gold.conll": b'# id = 1\n# text = "A B"\nA\tB-X\nB\tI-X\n\nC\tO\n',
    "novel.txt": b"One.\n\nTwo.\n",
}
EXPORTS = {
    "brat": {
        "ana/1.txt": "🙂 Anna\nLee".encode(),
        "ana/1.ann": b"T1\tPER 2 6;7 10\tAnna Lee\nT2\tX 2 3\tA\nR1\tx\n",
    },
    "webanno": {"annotation/a.txt/ana.tsv": WEBANNO.encode(), "source/a.txt": "🙂 Anna\nLee".encode()},
    "tables": {
        "ana.csv": b"id,text,label\n1,A B,a\n",
        "ben.jsonl": b'{"id": 1, "text": "A B", "label": "b"}',
    },
}
PIECES = [
    *(bytes([byte]) for byte in b'\0\xff"\n\r\t,;[]{}:\\ -'),
    *(
        b"null",
        b"true",
        b"[]",
        b"{}",
        b"1e999",
        b"9" * 400,
        b"\\ud800",
        b"\\u0000",
        b"\xc2\xa0",
        b"\xe2\x80\xa8",
    ),
    *(
        b"sep=",
        b"text",
        b"label",
        b'""',
        b"# label = x\n",
        b"score_",
        b"\x1c",
        b"NaN",
        b"0",
        b"99",
        b"\xef\xbb\xbf",
        b"|",
        b"*",
    ),
]
JSON_VALUES = [None, True, -1, 1.5, 10**400, "", " ", "a", [], [[]], [None], {}, {"a": 1}, [{"start": 1}]]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(2)])
        content = content[:at] + piece + content[at + rng.choice([0, 0, 1, 4, 30]) :]
    return content


def reshaped(value, rng):
    if rng.random() < 0.06:
        return rng.choice(JSON_VALUES)
    if isinstance(value, dict):
        return {key: reshaped(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [reshaped(item, rng) for item in value] if isinstance(value, list) else value


def outcomes(files, content, name, rng):
    """Reads the file in every role, and yields what each gave."""
    try:
        table = files.table(content, name, passages=rng.choice([None, "paragraphs", "lines"]))
        options = propose_label_columns(table, Options())
        counts = count_values(table, options)
        designs = {key: Design(rng.choice([None, None, *TYPES])) for key in counts}
        questions, options = design_questions(counts, with_missing(options, counts), designs, table)
        yield [list_values(question, counts[question.key], options) for question in questions]
    except Refusal as refusal:
        yield refusal
        return
    readers = [lambda: list(read_documents(table, options, NOTHING_STORED).documents)]
    if questions:
        readers += [
            lambda: list(read_labels(table, options, questions, NOTHING_STORED).labels),
            lambda: read_gold(table, options, questions[0], NOTHING_STORED).values,
            lambda: read_predictions(table, options, questions[0], files.lookup),
        ]
    for read in readers:
        try:
            yield read()
        except Refusal as refusal:
            yield refusal


def check(files, name, contents, rng):
    refused, files.stored = set(), {"1": "A B", "2": "B"}
    for content in contents:
        for outcome in outcomes(files, content, name, rng):
            refused.add(isinstance(outcome, Refusal))
            if isinstance(outcome, Refusal):
                outcome = [problem.message for problem in outcome.problems]
                assert outcome
                assert all(outcome)
            assert b"\\u0000" not in msgspec.json.encode(outcome).replace(b"\\\\", b""), content
    assert refused == {True, False}


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(files, name):
    rng = random.Random(name)
    noise = [rng.randbytes(rng.randrange(40)) for _ in range(20)]
    check(files, name, [*noise, *(damaged(SAMPLES[name], rng) for _ in range(ROUNDS))], rng)


@pytest.mark.parametrize("name", ["long.jsonl", "tasks.json", "member.jsonl", *JSON_SAMPLES])
def test_valid_json_of_any_shape(files, name):
    rng, values = random.Random(name), list(map(json.loads, SAMPLES[name].splitlines()))
    contents = ("\n".join(json.dumps(reshaped(value, rng)) for value in values) for _ in range(ROUNDS))
    check(files, name, contents, rng)


@pytest.mark.parametrize("member", ["member.jsonl", "novel.txt"])
def test_damaged_zips(files, member):
    rng, intact = random.Random(member), files.zip({member: SAMPLES[member]})

    def flipped():
        at = rng.randrange(len(intact))
        return intact[:at] + rng.randbytes(1) + intact[at + 1 :]

    check(files, "all.zip", (flipped() for _ in range(ROUNDS)), rng)


@pytest.mark.parametrize("name", EXPORTS)
def test_damaged_files_in_a_zip(files, name):
    rng = random.Random(name)

    def packed():
        victim = rng.choice(list(EXPORTS[name]))
        return files.zip(EXPORTS[name] | {victim: damaged(EXPORTS[name][victim], rng)})

    check(files, "all.zip", (packed() for _ in range(ROUNDS)), rng)


def test_damaged_compressed_files(files):
    rng, plain = random.Random(2), files.tar(EXPORTS["tables"])
    contents = [gzip.compress(damaged(plain[:2_048], rng) + plain[2_048:]) for _ in range(ROUNDS)]
    check(files, "all.tgz", [*contents, *(damaged(content, rng) for content in contents[:20])], rng)


@pytest.mark.long
@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_damaged_binary_tables(files, suffix):
    rng, intact = random.Random(1), b"".join(FORMATS[suffix].write(COLUMNS, ROWS))
    check(files, f"a.{suffix}", [intact, *(damaged(intact, rng) for _ in range(ROUNDS // 30))], rng)
