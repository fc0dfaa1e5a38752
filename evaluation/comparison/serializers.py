from dataclasses import asdict
from typing import Any, get_args

from rest_framework import serializers

from annotation.web.schema import Serializer
from evaluation.comparison import wording
from evaluation.comparison.results import Duel
from evaluation.reports.responses import EstimateSerializer, ReportSerializer
from evaluation.runs.serializers import Finite, PartSerializer, number
from evaluation.scoring.performance.metrics import TESTS
from evaluation.stats.significance.finding import Alternative


class LineupSerializer(PartSerializer):
    metric = serializers.CharField(
        default="", allow_blank=True, help_text="By default, the question type's first."
    )


class BoardPageSerializer(LineupSerializer):
    gold = number(default=None)
    question = serializers.CharField(default="", allow_blank=True)


class ModelPairSerializer(LineupSerializer):
    a = serializers.CharField()
    b = serializers.CharField()


class DuelQuerySerializer(LineupSerializer):
    a = serializers.CharField(help_text="A model.")
    b = serializers.CharField(default=None, allow_null=True, help_text="Another model.")
    baseline = serializers.BooleanField(
        default=False, help_text="In place of `b`: the majority class, or the mean."
    )
    against = Finite(
        default=None, allow_null=True, help_text="In place of `b`: a number, for `one_sample_t`."
    )
    test = serializers.ChoiceField(
        list(TESTS), default=None, allow_null=True, help_text="By default, what fits the runs."
    )
    alternative = serializers.ChoiceField(
        get_args(Alternative), default="two-sided", help_text="Of `a` against `b`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if (attrs["b"] is not None) + attrs["baseline"] + (attrs["against"] is not None) != 1:
            raise serializers.ValidationError("Give just one of `b`, `baseline` and `against`.")
        if attrs["a"] == attrs["b"]:
            raise serializers.ValidationError("Choose two different models.")
        if attrs["against"] is not None and attrs["test"] not in (None, "one_sample_t"):
            raise serializers.ValidationError("Against a number, the test is `one_sample_t`.")
        return attrs


class LeaderboardEntrySerializer(Serializer):
    model = serializers.CharField()
    baseline = serializers.BooleanField()
    rank = serializers.IntegerField(allow_null=True)
    score = EstimateSerializer()
    deviation = serializers.FloatField(allow_null=True, help_text="The standard deviation of `scores`.")
    scores = serializers.ListField(child=serializers.FloatField(), help_text="Of each seed and fold.")
    groups = serializers.ListField(
        child=serializers.CharField(), help_text="Models that share one can't be told apart."
    )
    runs = serializers.ListField(child=serializers.IntegerField())
    test_runs = serializers.IntegerField(allow_null=True)


class TestRunsSerializer(Serializer):
    models = serializers.DictField(child=serializers.IntegerField())
    people = serializers.DictField(child=serializers.IntegerField())


class LeaderboardSerializer(ReportSerializer):
    metric = serializers.CharField()
    gold = serializers.IntegerField()
    split = serializers.IntegerField(allow_null=True)
    part = serializers.CharField()
    documents = serializers.IntegerField(help_text="That all the runs cover.")
    uncovered = serializers.IntegerField()
    folds = serializers.IntegerField()
    entries = LeaderboardEntrySerializer(many=True)
    left_out = serializers.DictField(child=serializers.CharField(), help_text="The reason, by model.")
    test_runs = TestRunsSerializer(allow_null=True)


class AgainstHumansSerializer(Serializer):
    model = serializers.CharField()
    score = EstimateSerializer()
    lead = EstimateSerializer(help_text="Its score less the annotators'.")


class HumanBaselineSerializer(ReportSerializer):
    score = EstimateSerializer()
    documents = serializers.IntegerField()
    annotators = serializers.IntegerField()
    models = AgainstHumansSerializer(many=True)


class DuelSideSerializer(Serializer):
    model = serializers.CharField()
    score = EstimateSerializer()
    scores = serializers.ListField(child=serializers.FloatField())
    deviation = serializers.FloatField(allow_null=True)


class FindingSerializer(Serializer):
    difference = EstimateSerializer(help_text="a − b.")
    p_value = serializers.FloatField(allow_null=True)
    detectable = serializers.FloatField(
        allow_null=True, help_text="The smallest difference that it would find."
    )
    statistic = serializers.FloatField(allow_null=True)
    degrees_of_freedom = serializers.FloatField(allow_null=True)
    hedges_g = serializers.FloatField(allow_null=True)
    note = serializers.CharField(allow_null=True)


class DuelSerializer(ReportSerializer, FindingSerializer):
    """Describes `duel_body`."""

    metric = serializers.CharField()
    documents = serializers.IntegerField(help_text="That all the runs cover.")
    a = DuelSideSerializer()
    b = DuelSideSerializer(allow_null=True)
    test = serializers.CharField()
    reason = serializers.CharField(help_text="Why this test.")
    tests = serializers.ListField(child=serializers.CharField(), help_text="All that these runs allow.")
    alternative = serializers.CharField()
    significant = serializers.BooleanField()
    sentence = serializers.CharField()
    beyond_these_documents = FindingSerializer(allow_null=True, help_text="Beside a test over seeds.")


def duel_body(duel: Duel) -> dict[str, Any]:
    comparison = duel.comparison
    a, b = (
        side and {"model": name, "score": side.score, "scores": side.scores, "deviation": side.deviation}
        for name, side in ((duel.a, comparison.a), (duel.b, comparison.b))
    )
    return {
        "sentence": wording.sentence(duel),
        "significant": wording.significant(duel),
        "test": comparison.test,
        "reason": comparison.reason,
        "alternative": comparison.alternative,
        **asdict(comparison.finding),
        "beyond_these_documents": comparison.beyond_these_documents,
        "metric": duel.metric,
        "documents": duel.documents,
        "a": a,
        "b": b,
        "tests": duel.tests,
    }


class StrategyGoldSerializer(Serializer):
    strategy = serializers.CharField()
    documents = serializers.IntegerField()
    uncovered = serializers.IntegerField()


class PlacingSerializer(Serializer):
    rank = serializers.IntegerField(allow_null=True)
    score = EstimateSerializer()
    moved = serializers.IntegerField(help_text="Places up from its rank on the first gold.")


class StrategyRowSerializer(Serializer):
    model = serializers.CharField()
    placings = PlacingSerializer(many=True, help_text="One for each of `golds`.")


class StrategyCheckSerializer(ReportSerializer):
    metric = serializers.CharField()
    golds = StrategyGoldSerializer(many=True)
    models = StrategyRowSerializer(many=True)
