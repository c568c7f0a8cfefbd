"""From tweets to a labelled dataset in folds."""
