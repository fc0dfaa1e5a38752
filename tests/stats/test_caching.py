from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from evaluation.stats.caching import cached_property


def test_two_instances_compute_at_the_same_time_and_each_only_once():
    both_inside = Barrier(2, timeout=60)

    class Report:
        @cached_property
        def figure(self):
            return both_inside.wait()

    reports = [Report(), Report()]
    with ThreadPoolExecutor(2) as pool:
        figures = list(pool.map(lambda report: report.figure, reports))
    assert sorted(figures) == [0, 1]
    assert [report.figure for report in reports] == figures
