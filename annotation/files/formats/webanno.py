"""WebAnno TSV 3, as INCEpTION exports it: one document and annotator in a file, and a token on each line.

Each feature of a span layer becomes a column of spans, whose categories are the feature's values.
Each feature of a relation layer becomes a column of relations for each column of the spans that it links.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from annotation.errors import Invalid, quote
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import Record, tabulate
from annotation.files.formats.links import relations_between
from annotation.files.formats.webanno_parser import Parser, Span
from annotation.files.limits import MAX_TEXT
from annotation.files.source import Source
from annotation.files.table import Table, Unstorable, is_storable
from annotation.names import fold
from annotation.question_types.offsets import respaced, same_letters, to_code_points

SIGNATURE = "#FORMAT=WebAnno TSV 3"
NOT_PEOPLE = {
    "INITIAL_CAS": "the documents as they were imported",
    "CURATION_USER": "the curator’s decisions",
}


def is_webanno(source: Source) -> bool:
    return source.read(100).lstrip().startswith(SIGNATURE)


class Layer(NamedTuple):
    """A column of spans or relations in the table, and the feature that fills it."""

    name: str
    feature: str
    category: str | None = None
    """That of those without a value."""
    over: str | None = None
    """For relations: the column of their spans."""


def read_webanno(files: Sequence[Source], originals: Mapping[str, Source], default_annotator: str) -> Table:
    """`originals` are the text files that went into the tool, by name. They have the documents' line ends."""
    people = [file for file in files if file.stem not in NOT_PEOPLE] or files
    has_values: dict[str, bool] = {}
    links_have_values: dict[str, bool] = {}
    bases: dict[str, str] = {}
    texts = set()
    for file in people:
        parser = _parsed(file, Findings()) or Parser()
        texts.add(hash("".join(parser.pieces)))
        for name, spans in parser.spans.items():
            if spans:
                has_values[name] = has_values.get(name) or any(span.value for span in spans.values())
        for name, links in parser.links.items():
            if links:
                links_have_values[name] = links_have_values.get(name) or any(link.category for link in links)
        bases |= {name: layer.over for layer in parser.relation_layers for name in layer.features}
    columns = _answer_columns(has_values)
    columns += _relation_columns(_answer_columns(links_have_values), bases, columns)
    share_texts = len(texts) < len(people)
    paths = [PurePosixPath(file.name) for file in people]
    in_one_folder = len({path.parent for path in paths}) == 1
    named = [_names(path, default_annotator, share_texts, in_one_folder) for path in paths]
    opened = {f"{names.get('id')}.txt" for names in named}
    unopened = [file for name, file in originals.items() if file.suffix == ".txt" and name not in opened]

    def records(all_findings: Findings) -> Iterator[tuple[int, Record]]:
        for file, names in zip(people, named, strict=True):
            findings = all_findings.within(file.name) if len(people) + len(unopened) > 1 else all_findings
            if parser := _parsed(file, findings):
                original = originals.get(f"{names.get('id')}.txt")
                try:
                    yield findings.offset + 1, names | _answers(parser, columns, original, findings)
                except Invalid as error:
                    findings.refuse(1, error)
        for file in unopened:
            if not file.for_answers and (text := file.read(MAX_TEXT + 1)).strip():
                yield all_findings.within(file.name).offset + 1, {"id": file.stem, "text": text}

    left_out = {file.stem for file in files} - {file.stem for file in people}
    notes = [f"{name}, {NOT_PEOPLE[name]}, is no annotator, and was left out." for name in sorted(left_out)]
    if unopened and files[0].for_answers:
        notes.append(f"Texts that nobody opened, which only an import of documents takes: {len(unopened):,}.")
    table = tabulate("WebAnno TSV", records)
    layers = [layer.name for layer in columns]
    return replace(table, answer_columns=layers, no_other_answers=True, notes=notes)


def _parsed(file: Source, findings: Findings) -> Parser | None:
    parser = Parser()
    for number, line in enumerate(file.lines(), 1):
        try:
            if not is_storable(line):
                raise Unstorable
            parser.read(line.rstrip("\r\n"))
        except Invalid as error:
            findings.refuse(number, error)
            return None
    return parser


def _answer_columns(has_values: Mapping[str, bool]) -> list[Layer]:
    """One for each feature with values, and one for each layer whose spans have none at all."""
    by_layer = defaultdict(list)
    for feature in has_values:
        by_layer[feature.partition(".")[0]].append(feature)
    columns = []
    for layer, features in by_layer.items():
        valued = [feature for feature in features if has_values[feature]]
        if not valued:
            columns.append(Layer(layer, features[0], category=layer))
        plain_name = len(valued) == 1 and fold(layer) not in ("id", "text", "annotator")
        columns += [Layer(layer if plain_name else feature, feature) for feature in valued]
    return columns


def _relation_columns(features: list[Layer], bases: Mapping[str, str], spans: list[Layer]) -> list[Layer]:
    columns = []
    for feature in features:
        linked = [one.name for one in spans if one.feature.partition(".")[0] == bases[feature.feature]]
        columns += [
            feature._replace(
                name=feature.name if len(linked) == 1 else f"{feature.name} over {name}", over=name
            )
            for name in linked
        ]
    return columns


def _answers(parser: Parser, columns: Sequence[Layer], original: Source | None, findings: Findings) -> Record:
    """The text, and a list for each column. A file declares only the layers that it uses."""
    written = "".join(parser.pieces)
    text = original.read(MAX_TEXT + 1) if original else written
    if not same_letters(text, written):
        text = written
    record: Record = {"text": text}
    by_key: dict[str, dict[object, list[Record]]] = {}
    for layer in columns:
        if layer.over is None:
            spans = dict(_usable(parser.spans.get(layer.feature, {}), layer, findings))
            record[layer.name] = placed = _placed(list(spans.values()), written, text)
            by_key[layer.name] = {key: [span] for key, span in zip(spans, placed, strict=True)}
        else:
            own = parser.links.get(layer.feature, ())
            links = (link._replace(category=link.category or layer.category) for link in own)
            note = partial(_note_on, layer, findings)
            record[layer.name] = relations_between(by_key[layer.over], links, note)
    read = {layer.feature.partition(".")[0] for layer in columns}
    linked = {name.partition(".")[0] for name, links in parser.links.items() if links}
    for name in [*parser.unread_layers, *sorted(linked - read)]:
        findings.tally(1, f"Files whose links in {quote(name)} were left out")
    return record


def _note_on(layer: Layer, findings: Findings, what: str) -> None:
    findings.tally(1, f"{what}, in {quote(layer.name)}")


def _usable(spans: Mapping[object, Span], layer: Layer, findings: Findings) -> Iterator[tuple[object, Span]]:
    for key, span in spans.items():
        if not any(token.text.strip() for token in span.tokens.values()):
            findings.tally(1, "Spans that were left out because they cover no character")
        elif category := span.value or layer.category:
            yield key, replace(span, value=category)
        else:
            findings.tally(1, f"Spans that were left out of {quote(layer.name)} because they have no value")


def _placed(spans: list[Span], written: str, text: str) -> list[Record]:
    """Each span has its tokens as its own text, against which its offsets are checked later."""
    tokens = [sorted(span.tokens.values()) for span in spans]
    ranges = to_code_points([(own[0].start, own[-1].end) for own in tokens], written, "utf16")
    ranges = ranges and respaced(ranges, written, text)
    if ranges is None:
        raise Invalid("A token’s offsets don’t fit the text of its sentence.", code="not_webanno")
    return [
        {"start": start, "end": end, "category": span.value, "text": " ".join(t.text for t in own)}
        for span, own, (start, end) in zip(spans, tokens, ranges, strict=True)
    ]


def _names(path: PurePosixPath, default_annotator: str, share_texts: bool, in_one_folder: bool) -> Record:
    """The id and the annotator that a file's path gives. Files of one text side by side are annotators."""
    match path.parts:
        case [*_, "annotation" | "curation", document, _]:
            return {"id": document.removesuffix(".txt"), "annotator": path.stem}
        case [*_, document, _] if PurePosixPath(document).suffix == ".txt":
            return {"id": document.removesuffix(".txt"), "annotator": path.stem}
        case [*_, annotator, _] if not (share_texts and in_one_folder):
            return {"id": path.stem.removesuffix(".txt"), "annotator": annotator}
    if share_texts:
        return {"annotator": path.stem}
    return {"id": path.stem.removesuffix(".txt"), "annotator": default_annotator}
