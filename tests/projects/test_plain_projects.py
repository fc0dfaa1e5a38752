"""A project shows a feature once it applies."""

from annotation.projects.roles import Role


def test_earlier_imports_are_offered_once_there_are_any(cast):
    assert "Earlier imports" not in cast.lead.page("import/documents/")
    cast.lead.upload("documents/import/", "id,text\na,One\n")
    assert "Earlier imports" in cast.lead.page("import/documents/")


def test_a_teams_first_round_folds_away_ids_and_crowds(cast):
    def shown():
        page = cast.lead.page("rounds/new/")
        return [page.index(f'name="{name}"') < page.index("More options") for name in ("source", "crowd")]

    cast.add_documents(3)
    assert shown() == [False, False]
    cast.lead.post("rounds/", annotators=["ana"], overlap=1)
    assert shown() == [True, True]


def test_handing_out_is_offered_only_with_a_modeller(cast):
    cast.add_labels({"d0": {"A": "pos"}})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert "Hand out without a split" in cast.lead.page("gold/1/")
    cast.project.members.filter(role=Role.MODELLER).update(role=Role.ANNOTATOR)
    assert "Hand out without a split" not in cast.lead.page("gold/1/")
