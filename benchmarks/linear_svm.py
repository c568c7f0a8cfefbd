"""The peer for accuracy: scikit-learn's class-balanced linear SVM, on words and word pairs."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC


def linear_svm() -> Pipeline:
    features = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(features, LinearSVC(class_weight="balanced"))
