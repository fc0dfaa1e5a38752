"""Assigns documents to the parts of a split: all of them at first, and later those that were added."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from django.db.models import Q
from django.utils.functional import cached_property
from numpy.typing import NDArray

from annotation.documents.copies import folded_text, text_hashes
from annotation.documents.models import Document
from annotation.documents.queries import field_values
from annotation.errors import Invalid
from annotation.guidelines.queries import example_texts, examples_of
from annotation.web.components import percent
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.splits.seal import handed_out, not_blind

UNASSIGNED = -1


@dataclass(frozen=True)
class Partitioner:
    """Every document of a project, with its classes in some gold versions and its group.

    Each list and array has one entry per document. A group always goes into one part.
    """

    documents: list[int]
    classes: list[list[int]]
    texts: NDArray[np.int64]
    """A number for each text, which its copies share."""
    groups: NDArray[np.int64]
    examples: NDArray[np.bool_]
    """Whether its text is an example in the guideline. Set only for a split with a test part."""
    handed_out: NDArray[np.bool_]
    """Whether its text's label has been handed out. Set only for a sealed split."""
    assisted: NDArray[np.bool_]
    """Whether its text is among the `seal.not_blind`. Set only for a sealed split."""

    @classmethod
    def of(cls, versions: Sequence[GoldVersion], group_by: str, *, has_test: bool, sealed: bool) -> Self:
        from evaluation.stats.splitting import join  # It brings scipy, which the web process does without.

        project = versions[0].project
        known = Q(batch__published=True) | Q(batch=versions[0].batch_id)
        documents = Document.with_staged.filter(known, project=project).order_by("pk")
        hashes = dict(text_hashes(documents))
        texts = np.array(list(hashes.values()))
        keys = [texts]
        if group_by:
            # A document without a value is a group of its own.
            keys.append(np.array([hash(name or pk) for pk, name in field_values(documents, group_by)]))
        classes: dict[int, list[int]] = {pk: [] for pk in hashes}
        first = 0  # Each question's classes are numbered on from those of the one before.
        for version in versions:
            for pk, value in gold_values(version.items.all()).items():
                classes[pk] += (first + position for position in version.consensus.classes_of(value))
            first += len(version.consensus.classes)
        examples = example_texts(project, examples_of(project)) if has_test else []
        out = handed_out(project).values_list("pk", flat=True) if sealed else []
        return cls(
            documents=list(hashes),
            classes=list(classes.values()),
            texts=np.unique(texts, return_inverse=True)[1],
            groups=join(*keys),
            examples=np.isin(texts, [hash(folded_text(text)) for text in examples]),
            handed_out=np.isin(texts, [hashes[pk] for pk in out]),
            assisted=np.isin(
                texts, [hashes[pk] for pk in not_blind(project) if pk in hashes] if sealed else []
            ),
        )

    def leaves_room_for(self, share: float) -> bool:
        return bool((~self.barred[self.labelled]).mean() >= share)

    @cached_property
    def barred(self) -> NDArray[np.bool_]:
        """The documents that must stay out of the last part, which is then a test part."""
        return self._with_groups(self.examples | self.handed_out | self.assisted)

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.array([bool(classes) for classes in self.classes])

    def assign(self, shares: list[float], seed: int) -> NDArray[np.int64]:
        """Each document's part, as a position in `shares`. Every part gets some gold."""
        from evaluation.stats.splitting import fill_empty_parts, split

        labelled = self.labelled
        if (units := len(np.unique(self.groups[labelled]))) < len(shares):
            raise Invalid(
                f"This gold can't fill {len(shares)} parts: with identical texts and groups kept together, "
                f"it falls into {units} at most."
            )
        self._check_room_for_test(shares[-1])
        parts = split(self.classes, self.groups, shares, seed=seed, barred=self.barred)
        fill_empty_parts(parts, self.groups, labelled, len(shares), barred=self.barred)
        return parts

    def assign_rest(self, assigned: NDArray[np.int64], shares: list[float], seed: int) -> NDArray[np.int64]:
        """Each document's part. `assigned` has the known ones, and `UNASSIGNED` for the rest.

        A copy takes the part of its text, and another document that of its group. If the group spans two
        parts it takes the later, so that a test group never enters training. An example, or a document that
        is handed out or assisted, goes into the first part instead of the last.
        """
        from evaluation.stats.splitting import split

        by_group = _latest_part(self.groups, assigned)
        by_group[(by_group == len(shares) - 1) & (self.examples | self.handed_out | self.assisted)] = 0
        parts = np.where(assigned == UNASSIGNED, _latest_part(self.texts, assigned), assigned)
        parts = np.where(parts == UNASSIGNED, by_group, parts)
        if len(rest := np.flatnonzero(parts == UNASSIGNED)):
            _, groups = np.unique(self.groups[rest], return_inverse=True)
            classes = [self.classes[n] for n in rest]
            parts[rest] = split(classes, groups, shares, seed=seed + len(parts), barred=self.barred[rest])
        return parts

    def _with_groups(self, documents: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.isin(self.groups, self.groups[documents])

    def _check_room_for_test(self, share: float) -> None:
        """Refuses a test part that examples would halve, or that handed-out labels would shrink at all."""
        labelled = self.labelled
        size, free = int(labelled.sum()), int((labelled & ~self.barred).sum())
        out = int(self._with_groups(self.handed_out)[labelled].sum())
        assisted = int(self._with_groups(self.assisted)[labelled].sum())
        if assisted > out and free < max(int(share * size), 1):
            raise Invalid(
                f"A sealed test part takes only documents labelled blind, and this gold has {free:,} "
                f"of {size:,} to spare. Make the test part smaller, label new documents without suggestions, "
                "or don't seal it.",
                code="assisted_labels",
            )
        if out and free < max(int(share * size), 1):
            advice = "Make the test part smaller, label" if free else "Label"
            raise Invalid(
                f"A sealed test part takes only unseen documents, and this gold has {free:,} of {size:,}: "
                f"{out:,} have gone to modellers or into a release, or are kept together with one that has. "
                f"{advice} new documents, or don't seal it."
            )
        if free / size < share / 2:
            raise Invalid(
                "The guideline's examples give their answers away, so they stay out of a sealed test part, "
                f"with all that is kept together with them. That leaves {percent(free / size)} of the gold "
                "for it. Keep less together, make the test part smaller, or don't seal it."
            )


def _latest_part(groups: NDArray[np.int64], assigned: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each document, the latest part that one of its group has, or `UNASSIGNED`."""
    latest = np.full(groups.max() + 1, UNASSIGNED)
    np.maximum.at(latest, groups, assigned)
    return latest[groups]
