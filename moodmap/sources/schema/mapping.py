"""Choose a source's fields: find where its posts are, and apply the columns that the user named."""

from dataclasses import replace

from moodmap.errors import InputError
from moodmap.options import ReadOptions
from moodmap.sources.adapters import adapters
from moodmap.sources.schema.column_names import is_text_name
from moodmap.sources.schema.discovered import EACH, DiscoveredSchema, Field, dotted, field_at
from moodmap.sources.schema.fields import CANONICAL, Choice, Fields, inputs_of
from moodmap.sources.schema.post_root import Parts, PostRoot
from moodmap_udfs.ingest.repairs import REPAIRS, find_damage

_ENVELOPES = ("data", "tweet", "tweets", "statuses", "results", "posts", "post", "items")
_COLUMN_OF = {"id": "id", "time": "written_time", "author": "author"}


def choose_fields(found: DiscoveredSchema, options: ReadOptions, source: str) -> Fields:
    roots = _find_roots(found, options, source)
    if not roots:
        raise InputError(no_text_column(found, options, source))
    fields = _fields_at(roots, options)
    nested = (field_at(path) for adapter in adapters() for path in adapter.replies)
    replies = [PostRoot(found, path, options, source) for path in nested if path in found.objects]
    if replies and replies[0].parts:
        of_replies = _fields_at(replies[:1], options)
        damage = _in_order({*fields.damage, *of_replies.damage})  # one program wrote them all
        return replace(fields, damage=damage, replies=replace(of_replies, damage=damage))
    return fields


def no_text_column(found: DiscoveredSchema, options: ReadOptions, source: str) -> str:
    problem = f"no column {options.text_column!r}" if options.text_column else "no text column"
    if named := [dotted(field) for field in found.fields if is_text_name(dotted(field), options)]:
        problem += f", since {named[0]!r} holds numbers, times or links"
    return f"{source} has {problem}; found {found}. Name it with --text-column."


def _find_roots(found: DiscoveredSchema, options: ReadOptions, source: str) -> list[PostRoot]:
    """List the places in a record that hold posts. One in an envelope comes before the envelope."""

    def holding_posts(places: list[Field]) -> list[PostRoot]:
        there = (place for place in places if not place or place in found.objects)
        return [root for place in there if (root := PostRoot(found, place, options, source)).parts]

    usual = [(name, *step) for name in reversed(_ENVELOPES) for step in ((EACH,), ())]
    of_services = [field_at(path) for adapter in adapters() for path in adapter.places]
    roots = holding_posts([*of_services, *usual, ()])
    if roots and not roots[-1].may_be_status:
        return _with_one_page(roots)
    # What is left of a response is a message such as "OK", beside a list of any name.
    status, roots = roots[-1:], roots[:-1]
    lists = sorted(place for place in found.objects if place[-1] == EACH and place.count(EACH) == 1)
    pages = _with_one_page(roots) or holding_posts(lists)
    if (
        not roots
        and len(rivals := pages + [s for s in status if pages and s.has_more_than_text]) > 1
    ):
        listed = " or ".join(repr(dotted(inputs_of([root.text])[0])) for root in rivals)
        raise InputError(f"{source} could have its text in {listed}. Name it with --text-column.")
    return pages or status


def _with_one_page(roots: list[PostRoot]) -> list[PostRoot]:
    pages = [root for root in roots if EACH in root.place]
    return [root for root in roots if root not in pages[1:]]


def _fields_at(roots: list[PostRoot], options: ReadOptions) -> Fields:
    found, parts, awaited = roots[0].found, [part for root in roots for part in root.parts], []

    def named(name: str, part: str) -> Field:
        for place in (*(root.place for root in roots), ()):
            for field in found.named((*place, name)):
                is_reachable = field[len(place) :].count(EACH) <= (part == "keep")
                if is_reachable and field not in found.objects:
                    return field
        remedy = "the option that names it" if part == "keep" else f"--{part}-column"
        error = f"{roots[0].source} has no column {name!r}; found {found}. Check {remedy}."
        if not (later := found.possible((*roots[0].place, *field_at(name)))):
            raise InputError(error)
        awaited.append((_COLUMN_OF.get(part, name), error))
        return later

    for part in _COLUMN_OF:
        if name := getattr(options, f"{part}_column"):
            dropped = (part, "identity") if part == "id" else (part,)
            parts = [each for each in parts if each[0] not in dropped]
            parts += [] if name == "none" else [(part, named(name, part))]
    extra = [name for name in dict.fromkeys(options.keep) if name.lower() not in CANONICAL]
    kept = tuple((name, named(name, "keep")) for name in extra)
    parts = _without_clashes(parts, found)
    place = next((root.place for root in roots if EACH in root.place), None)
    page = place and place[: len(place) - place[::-1].index(EACH)]
    damage = {*find_damage(_sample_texts(parts, found)), *("markup" for r in roots if r.is_html)}
    return Fields(tuple(parts), kept, page, _show(parts, found), _in_order(damage), tuple(awaited))


def _sample_texts(parts: Parts, found: DiscoveredSchema) -> list[str]:
    """A field that every post has is the last to be read, so later ones say nothing of damage."""
    choices = [choice for part, choice in parts if part == "text"]
    sizes = [len(found.examples(each)) if isinstance(each, tuple) else 0 for each in choices]
    read = choices[: sizes.index(max(sizes)) + 1] if any(sizes) else choices
    return [text for field in inputs_of(read) for text in found.examples(field)]


def _in_order(damage: set[str]) -> tuple[str, ...]:
    return tuple(kind for kind in REPAIRS if kind in damage)


def _without_clashes(parts: Parts, found: DiscoveredSchema) -> Parts:
    """A field that the sample lacks cannot be asked for both as a value and as an object."""
    objects = {field[:end] for field in inputs_of(c for _, c in parts) for end in range(len(field))}
    return [(p, c) for p, c in dict.fromkeys(parts) if c not in objects or found.has(c)]


def _show(parts: Parts, found: DiscoveredSchema) -> tuple[tuple[str, str], ...]:
    """Name the first choice that the sample has, for each part."""

    def names(part: str, choice: Choice) -> list[str]:
        seen = [dotted(field) for field in inputs_of([choice]) if found.has(field)]
        return seen[:3] if part == "time" else seen[-1:]

    shown: dict[str, str] = {}
    # The first choices of a text are for rare posts, such as long ones.
    texts = [(p, choice) for p, choice in parts if p == "text" and isinstance(choice, tuple)]
    for part, choice in [*reversed(texts), *parts]:
        if part not in shown and (seen := names(part, choice)):
            shown[part] = " + ".join(seen)
    return tuple(shown.items())
