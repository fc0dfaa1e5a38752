from goldsmith_client.frames import report_frame


def test_a_report_starts_with_its_main_columns_in_whatever_order_its_fields_come():
    report = {"annotators": [{"void": 0, "score": 0.5, "annotator": "ana"}]}
    frame = report_frame(report, "annotators", "annotator", "score", "passed")
    assert list(frame.columns) == ["annotator", "score", "void"]
