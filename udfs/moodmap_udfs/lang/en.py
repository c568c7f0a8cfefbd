"""English."""

from moodmap_udfs.lang import Language

_HELPERS = "do does did is are was were has have had ca wo could would should must need ai".split()
_DENIALS = "not #not no never neither nor without hardly barely"

LANGUAGE = Language(
    name="english",
    scripts=("Latin",),
    tokeniser="tweets",
    entity_engine="senna",
    part_of_speech_tagger="textblob",
    negators=(
        *f"{_DENIALS} nothing nobody none cannot".split(),
        *(helper + ending for helper in _HELPERS for ending in ("n't", "nt")),
    ),
    fillers=("rt", "via", "amp", "im", "ur", "also", "get", "got", "us", "one"),
    has_neutral_model=True,
)
# "Can't wait" and "never been so" strengthen a feeling, so these end a negation as a comma does.
ENDS_NEGATION = "but though because just only wait believe stop more so".split()
# A hashtag is part of a negated clause only after one of these. In "no school today #happy" and
# "doing nothing #relaxed" it is a comment.
LEADS_TO_TAG = [
    *f"{_DENIALS} very too that really even all exactly feel feeling be being been".split(),
    *"longer particularly overly least bit".split(),
    *(f"{helper}n't" for helper in _HELPERS),
]
