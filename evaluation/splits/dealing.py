"""Giving the project's documents their parts: all at first, and later those that have come since."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from annotation.documents.models import Document
from annotation.documents.queries import field_values
from annotation.errors import Invalid
from annotation.names import fold
from annotation.web.components import percent
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.splits.queries import examples_of

UNDEALT = -1


@dataclass(frozen=True)
class Deck:
    """Every document of a project, with its classes in a gold version and the group that it stays with."""

    documents: list[int]
    classes: list[list[int]]
    groups: NDArray[np.int64]
    barred: NDArray[np.bool_]
    """Those that must stay out of the last part, which is a sealed split's test."""

    @classmethod
    def of(cls, version: GoldVersion, group_by: str, *, sealed: bool) -> Self:
        from evaluation.stats.splitting import join  # It brings scipy, which the web process does without.

        values = gold_values(version.items.all())
        known = Q(batch__published=True) | Q(batch=version.batch_id)
        documents = Document.with_staged.filter(known, project=version.project_id).order_by("pk")
        texts = {pk: hash(fold(text)) for pk, text in documents.values_list("pk", "text").iterator(2_000)}
        keys = [np.array(list(texts.values()))]
        if group_by:
            # A document without a value is bound to no other.
            keys.append(np.array([hash(name or pk) for pk, name in field_values(documents, group_by)]))
        classes = [version.consensus.classes_of(values[pk]) if pk in values else [] for pk in texts]
        groups = join(*keys)
        examples = np.isin(list(texts), examples_of(version.project) if sealed else [])
        return cls(list(texts), classes, groups, barred=np.isin(groups, groups[examples]))

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.array([bool(classes) for classes in self.classes])

    def deal(self, shares: list[float], seed: int) -> NDArray[np.int64]:
        """Each document's part. No part is left without gold."""
        from evaluation.stats.splitting import fill_empty_parts, split

        labelled = self.labelled
        if (units := len(np.unique(self.groups[labelled]))) < len(shares):
            raise Invalid(
                f"This gold can't fill {len(shares)} parts: with identical texts and groups kept together, "
                f"it falls into {units} at most."
            )
        if (free := 1 - self.barred[labelled].mean()) < shares[-1] / 2:
            raise Invalid(
                "The guideline's examples give their answers away, so they stay out of a sealed test part, "
                f"with all that is kept together with them. That leaves {percent(free)} of the gold for it. "
                "Keep less together, make the test part smaller, or don't seal it."
            )
        parts = split(self.classes, self.groups, shares, seed=seed, barred=self.barred)
        fill_empty_parts(parts, self.groups, labelled, len(shares), barred=self.barred)
        return parts

    def deal_rest(self, dealt: NDArray[np.int64], shares: list[float], seed: int) -> NDArray[np.int64]:
        """Parts for the documents that are `UNDEALT`. One that belongs with dealt ones joins them.

        Should it bridge two parts, it takes the later, so that a test text never enters training.
        """
        from evaluation.stats.splitting import split

        homes = np.full(self.groups.max() + 1, UNDEALT)
        np.maximum.at(homes, self.groups, dealt)
        parts = np.where(dealt == UNDEALT, homes[self.groups], dealt)
        if len(rest := np.flatnonzero(parts == UNDEALT)):
            _, groups = np.unique(self.groups[rest], return_inverse=True)
            classes = [self.classes[n] for n in rest]
            parts[rest] = split(classes, groups, shares, seed=seed + len(parts), barred=self.barred[rest])
        return parts
