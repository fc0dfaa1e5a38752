from dataclasses import dataclass

from annotation.question_types.single_label import SingleLabel


@dataclass(frozen=True, kw_only=True)
class Ordinal(SingleLabel):
    """A single label whose categories are listed from lowest to highest."""

    type = "ordinal"
    title = "Scale"
    description = "Annotators pick one point of a scale. List the points from lowest to highest."
