from tests.moving.study import bring_in, export


def test_a_project_with_a_shuffled_round_of_all_documents_moves(cast):
    cast.add_documents(12)
    cast.lead.post("rounds/", annotators=["ana"], overlap=1, order="shuffled")
    assert bring_in(cast.outsider, export(cast.lead))
