"""`run.json`: what a run read, with which settings and models, and what it found."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.storage.inventory import is_complete
from moodmap.storage.layouts import TWEETS, FolderKind
from moodmap.storage.paths import Location, to_json
from moodmap.storage.transaction import recover

FORMAT_VERSION = 2  # 1 lacks `feeling`, `language`, and the offsets and sides of entities


class _Record(BaseModel, extra="allow"):
    """A field that was never set is left out of the file."""


class RowCounts(_Record):
    read: int = 0
    kept: int = 0
    dropped: dict[str, int] = {}  # by reason


class Settings(_Record):
    """Every option of the run. These are the ones that later steps look at."""

    input: str = ""
    keep: tuple[str, ...] = ReadOptions.keep
    since: str | None = ReadOptions.since
    until: str | None = ReadOptions.until
    timezone: str = ReadOptions.timezone
    lang: tuple[str, ...] = ReadOptions.lang
    no_retweets: bool = ReadOptions.no_retweets
    sample: float = ReadOptions.sample
    group_by: str | None = None
    themes: str | None = None


class EmotionModel(_Record):
    id: str
    name: str = ""
    classifier: str = ""
    languages: list[str] = []
    measured: dict[str, int | float] | None = None


class EntityModel(_Record):
    engine: str
    name: str
    id: str
    measured: dict[str, float] | None
    aliases: str  # a digest


class Models(_Record):
    emotion: EmotionModel | None = None
    entities: EntityModel | None = None
    translation: dict[str, str] | None = None


class ReadAs(_Record):
    """What the reader made of an input."""

    columns: dict[str, str | None]  # for each part of a tweet; None where none was found
    encodings: list[str]  # other than UTF-8
    passed_over: list[str]  # titles, sheets and folders


class Stamp(_Record):
    """A finished step: the fingerprint of what it was made from, and a digest of its files."""

    made_from: str
    files: str = ""


def _as_stamp(stored: object) -> object:
    """Up to version 0.2, one stamp was its fingerprint alone."""
    return {"made_from": stored} if isinstance(stored, str) else stored


class RunManifest(_Record):
    format_version: int = FORMAT_VERSION
    moodmap: str = ""
    settings: Settings = Settings()
    models: Models = Models()
    read_as: ReadAs | None = None
    rows: RowCounts = RowCounts()
    repaired: dict[str, int] = {}  # rows, by the kind of damage that their text had
    # Those of the dropped rows that no day can claim, which each day's run therefore finds again.
    undated: dict[str, int] | None = None
    sharing_an_id: int = 0
    filters: str = ""
    emotions: dict[str, int] = {}
    feelings: dict[str, int] = {}
    other_language: int = 0
    languages: dict[str, int] = {}  # of the tweets whose language is stated or could be told
    wording_version: int = 1
    findings: list[str] = []
    notes: list[str] = []
    recipe: dict[str, Any] | None = None  # of a comparison
    seconds: dict[str, float] = {}
    stamps: dict[str, Annotated[Stamp, BeforeValidator(_as_stamp)]] = {}

    @staticmethod
    def new() -> "RunManifest":
        return RunManifest(
            format_version=FORMAT_VERSION, settings=Settings(), models=Models(), stamps={}
        )

    @property
    def emotion_model(self) -> EmotionModel:
        if self.models.emotion is None:
            raise InputError(
                "These tweets have no emotions. Give the folder of `moodmap classify` or `run`."
            )
        return self.models.emotion

    @property
    def entity_model(self) -> EntityModel:
        if self.models.entities is None:
            raise InputError("These tweets have no entities. Run `moodmap entities` first.")
        return self.models.entities

    def add_settings(self, **settings: object) -> None:
        self.settings = Settings.model_validate(
            self.settings.model_dump(exclude_unset=True) | settings
        )

    def to_bytes(self) -> bytes:
        return to_json(self.model_dump(exclude_unset=True))


def read_manifest(folder: Location, kind: FolderKind = TWEETS) -> RunManifest:
    recover(folder, kind)
    if not is_complete(folder, kind):
        raise InputError(
            f"{folder} is not a finished folder of tweets: it lacks run.json or tweets/. "
            "Give the --out folder of `moodmap classify` or `moodmap run`."
        )
    try:
        manifest = RunManifest.model_validate_json((folder / kind.marker).read())
    except ValidationError as error:
        raise InputError(
            f"{folder / kind.marker} is damaged, or newer than this moodmap. "
            "Restore it, or upgrade."
        ) from error
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer moodmap. Upgrade to read it.")
    return manifest
