"""Groups of options that several commands share. Their docstrings are the command line's help."""

from dataclasses import dataclass
from typing import Any, Literal

Period = Literal["month", "week", "day", "6-hours", "hour", "10-minutes", "minute"]


def tuples_of(options: dict[str, Any], *repeatable: str) -> dict[str, Any]:
    """In Python, an option that can be repeated takes one value or several."""
    given = {name: options[name] for name in repeatable if name in options}
    several = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in given.items()}
    return options | {name: tuple(map(str, values)) for name, values in several.items()}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read INPUT.

    Parameters
    ----------
    text_column
        The column with the text, if it has no usual name.
    id_column
        The column with the id. Without one, ids are made from the content.
    time_column
        The column with the time of posting, or `none` to read no times.
    author_column
        The column with the author.
    date_order
        How to read a date such as 03/04/2024, where the data does not tell.
    encoding
        The encoding of text files, where it is not to be told from their content.
    plain_text
        Take each line for a post, whatever it looks like.
    keep
        Another column to carry along. Repeat it for more.
    since
        Read tweets from this day or time on, such as 2024-03-05 or 2024-03-05T14:30.
    until
        Read tweets before this day or time.
    timezone
        The zone of days and times in options and in the report, such as Europe/Lisbon.
    lang
        Read tweets whose `lang` is this one, such as en. Repeat it for more.
    no_retweets
        Leave retweets out.
    sample
        Read this fraction of the tweets: the same ones on each run.
    sample_seed
        Another number gives another sample.
    """

    text_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None
    author_column: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: str | None = None
    plain_text: bool = False
    keep: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    timezone: str = "UTC"
    lang: tuple[str, ...] = ()
    no_retweets: bool = False
    sample: float = 1.0
    sample_seed: int = 0


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Where labels come from.

    Parameters
    ----------
    hashtags
        A CSV of hashtag,quadrant to use instead of the bundled dictionary.
    label_column
        Take labels from this column instead of from hashtags.
    label
        Keep only this label of the column. NAME=VALUE,VALUE also renames. Repeat it for more.
    split_column
        A column of train, val and test, to use instead of five folds.
    fold_column
        A column whose values are the folds.
    """

    hashtags: str | None = None
    label_column: str | None = None
    label: tuple[str, ...] = ()
    split_column: str | None = None
    fold_column: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        named = (self.label_column, self.split_column, self.fold_column)
        return tuple(name for name in named if name)


@dataclass(frozen=True, kw_only=True)
class RecipeOptions:
    """What to set over the recipe's own values.

    Parameters
    ----------
    language
        A language of the tweets, such as en or hi-Latn. Repeat it for more.
    wordnet
        WordNet's dict folder, to fold synonyms into one word.
    inquirer
        The Harvard General Inquirer's CSV, to add its categories as features.
    lexicon
        A file or folder of positive, negative and degree words. Repeat it for more.
    candidates
        A CSV like that of --aliases. The model reads all spellings of a name as one word.
    folds
        How many folds to cross-validate in.
    test_share
        Measure on this share of the tweets, such as 0.3, instead of in folds.
    max_per_label
        The most tweets of one label to learn from (50,000 in the bundled recipes).
    seed
        Decides the folds and every sample.
    """

    language: tuple[str, ...] = ()
    wordnet: str | None = None
    inquirer: str | None = None
    lexicon: tuple[str, ...] = ()
    candidates: str | None = None
    folds: int | None = None
    test_share: float | None = None
    max_per_label: int | None = None
    seed: int | None = None


@dataclass(frozen=True, kw_only=True)
class NerOptions:
    """How to find named entities.

    Parameters
    ----------
    ner
        The engine, if not the one that suits the model. jieba reads Chinese; tags only @ and #.
    ner_model
        A folder from train-ner; for spark-nlp also a Hugging Face model or a Spark NLP pipeline.
    aliases
        A CSV with a row for each entity: its name, then its other spellings.
    ignore
        A file of names to leave out, one a line.
    """

    ner: Literal["senna", "accurate", "spark-nlp", "jieba", "tags"] | None = None
    ner_model: str | None = None
    aliases: str | None = None
    ignore: str | None = None


@dataclass(frozen=True, kw_only=True)
class TranslationOptions:
    """How to translate.

    Parameters
    ----------
    translator
        An M2M100, Marian or T5 model on Hugging Face, by its name or folder.
    from_language
        The language of a tweet that states none.
    to_language
        The language to write.
    """

    translator: str = "facebook/m2m100_418M"
    from_language: str = "en"
    to_language: str = "hi"


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """What the report shows.

    Parameters
    ----------
    group_by
        A column whose values are compared, such as a brand, candidate or region.
    no_examples
        Leave the text of tweets out of the report, for sharing.
    no_merge
        Count each spelling of a name apart, unless aliases join them.
    themes
        A CSV of your own themes, each a name with phrases, such as an edited themes.csv.
    no_themes
        Look for no themes.
    period
        The step of the timeline. By default it is chosen by where the tweets are.
    """

    group_by: str | None = None
    no_examples: bool = False
    no_merge: bool = False
    themes: str | None = None
    no_themes: bool = False
    period: Period | None = None


@dataclass(frozen=True, kw_only=True)
class DayOptions:
    """Which days of `run --date` to merge.

    Parameters
    ----------
    since
        The first day.
    until
        The day after the last.
    last
        Only this many days, counted back from the latest that is finished.
    latest_model
        Leave out the days before a change of model, aliases or filters, instead of stopping.
    timezone
        The zone of the timeline, if not that of the run.
    """

    since: str | None = None
    until: str | None = None
    last: int | None = None
    latest_model: bool = False
    timezone: str | None = None


@dataclass(frozen=True, kw_only=True)
class TaggerOptions:
    """How to train a tagger.

    Parameters
    ----------
    teacher
        The Hugging Face encoder to tune, by its name or folder.
    teacher_epochs
        How many times the teacher reads the CoNLL files.
    teacher_rate
        The teacher's learning rate.
    frozen_layers
        How many of the teacher's lowest layers are left as they are.
    teacher_tweets
        The most untagged tweets that the teacher tags: mainly those that the tagger doubts.
    word_vectors
        Another Hugging Face encoder whose words the tagger learns. Repeat it for more.
    epochs
        How many times the tagger reads all tweets.
    seed
        Decides every sample and starting weight.
    """

    teacher: str = "FacebookAI/roberta-base"
    teacher_epochs: int = 2
    teacher_rate: float = 1e-4
    frozen_layers: int = 5
    teacher_tweets: int = 120_000
    word_vectors: tuple[str, ...] = (
        "google-bert/bert-base-uncased",
        "google-bert/bert-base-multilingual-cased",
    )
    epochs: int = 5
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class CollectOptions:
    """What to collect.

    Parameters
    ----------
    service
        Needs MOODMAP_X_BEARER_TOKEN, or MOODMAP_BLUESKY_HANDLE and MOODMAP_BLUESKY_PASSWORD.
    hashtags
        A CSV of hashtag,quadrant to search for, instead of the bundled dictionary.
    limit
        Stop after the page that brings this many new posts. X charges for each.
    since
        The first day or time to search, if not seven days ago.
    until
        Search before this day or time.
    timezone
        The zone of those days and times.
    lang
        Only posts in this language, such as en. Repeat it for more.
    no_retweets
        Leave retweets out.
    server
        Another address of the API, such as your own Bluesky server.
    """

    service: Literal["x", "bluesky"] = "x"
    hashtags: str | None = None
    limit: int = 10_000
    since: str | None = None
    until: str | None = None
    timezone: str = "UTC"
    lang: tuple[str, ...] = ()
    no_retweets: bool = False
    server: str | None = None


@dataclass(frozen=True, kw_only=True)
class SparkOptions:
    """How to start Spark.

    Parameters
    ----------
    conf
        A Spark setting as KEY=VALUE. Repeat it for more.
    """

    conf: tuple[str, ...] = ()
