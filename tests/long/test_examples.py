import pytest


@pytest.mark.usefixtures("as_for_many_tweets")
def test_every_example_in_the_docs(run_examples):
    assert run_examples(lambda words: True) > 25
