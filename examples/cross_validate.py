"""Cross-validates two classifiers on a Goldsmith project's folds, uploads them, and asks which is better.

    GOLDSMITH_URL=… GOLDSMITH_TOKEN=… python cross_validate.py PROJECT GOLD SPLIT

GOLD is the number of a single-label gold version, and SPLIT that of a k-fold split. It needs goldsmith-client
and scikit-learn. If another split has a sealed test part, its documents are in these folds too: a modeller
gets them without labels, and each of the two uploads spends a test run.
"""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from goldsmith_client import Goldsmith, prediction_frame

MODELS = {"logistic": LogisticRegression(), "bayes": MultinomialNB()}

if len(sys.argv) != 4:
    sys.exit(__doc__)
gold, split = Goldsmith().project(sys.argv[1]).gold(int(sys.argv[2])), int(sys.argv[3])

labelled = gold.items(split=split).dropna(subset="label")
# These are gold's items and the documents that it left out as disputed, which the alt-test needs.
documents = gold.documents(split=split)

for name, classifier in MODELS.items():
    folds = []
    for fold, test in documents.groupby("part"):
        train = labelled[labelled["part"] != fold]
        model = make_pipeline(TfidfVectorizer(), classifier).fit(train["text"], train["label"])
        labels, probabilities = model.predict(test["text"]), model.predict_proba(test["text"])
        folds.append(prediction_frame(test["id"], labels, probabilities, model.classes_))
    run = gold.submit(pd.concat(folds), model=name, split=split)
    left = f" (test runs left: {run.test_runs_left})" if run.sealed else ""
    print(f"{name}: accuracy {run.metrics['accuracy']}{left}")

print(gold.compare("logistic", "bayes", metric="macro_f1", split=split).sentence)
