from dataclasses import dataclass

from annotation.results import Internal, json_property
from evaluation.stats.estimate import Estimate

BY_TEXT, BY_DOCUMENT = "text", "id"
"""The values of `cluster_by` for whole prompts and for single pairs. Any other names a metadata field."""
FEWEST_PROMPTS = 5
"""With this many, intervals resample whole prompts by default, since a reply is in several pairs."""


@dataclass(frozen=True)
class Record:
    wins: int
    ties: int
    losses: int

    @property
    def votes(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        """Of the votes that it won, with a tie as half a win."""
        return (self.wins + self.ties / 2) / self.votes


@dataclass(frozen=True)
class RatedSystem(Record):
    name: str
    rating: Estimate
    """Bradley–Terry, centred on 1000. A lead of 400 means odds of ten to one."""
    group: int
    """From 1. No chain of comparisons links two groups, so their ratings can't be compared."""
    rank: int
    """Within its group."""

    @json_property
    def depends_on_prior(self) -> bool:
        """It won or lost every vote, so only the prior keeps its rating finite."""
        return self.votes in (self.wins, self.losses)


@dataclass(frozen=True)
class HeadToHead(Record):
    system: str
    opponent: str


@dataclass(frozen=True)
class PairRecord(Record):
    """A system's record against another on one pair of replies."""

    document: Internal[int]
    wrote_first: bool
    """The system wrote reply `a`, and its opponent `b`."""


@dataclass(frozen=True)
class HeadToHeadPairs(Record):
    pairs: list[PairRecord]
    """Those that the system won most clearly come first."""


@dataclass(frozen=True)
class Bias:
    """How often one kind of reply won, among the votes that weren't ties. Half means no leaning."""

    share: Estimate
    votes: int

    @property
    def is_clear(self) -> bool:
        return self.share.low is not None and not self.share.low <= 0.5 <= (self.share.high or 0)


@dataclass(frozen=True)
class LeftOutOfRanking:
    without_systems: int
    """Votes on documents that don't say who wrote both replies."""
    same_system: int
    """Votes between two replies of one system."""


@dataclass(frozen=True)
class Ranking:
    round: int
    question: str
    systems: list[RatedSystem]
    """Best first, a group at a time."""
    lead: Estimate | None
    """The first system's rating less the second's."""
    pairs: list[HeadToHead]
    """Each two systems that met, with the better rated as `system`."""
    left_bias: Bias
    """For the reply on the left, or on top, among the votes whose sides are known."""
    first_bias: Bias
    """For reply `a`, among imported votes that don't say on which side it was."""
    length_bias: Bias
    """For the reply with more characters."""
    votes: int
    ties: int
    annotators: int
    documents: int
    prompts: int
    """The documents' different texts."""
    cluster_by: str
    """What the intervals resample: `text` for whole prompts, `id` for single pairs, or a metadata field."""
    clusters: int
    """How many independent units the intervals rest on."""
    left_out: LeftOutOfRanking
    methods: str = ""
    """A paragraph for a paper, if there are ratings."""

    @property
    def groups(self) -> int:
        return max((system.group for system in self.systems), default=0)

    @property
    def unit(self) -> str:
        """What the intervals resample, in the plural."""
        units = {BY_DOCUMENT: "pairs", BY_TEXT: "prompts"}
        return units.get(self.cluster_by, f"values of “{self.cluster_by}”")
