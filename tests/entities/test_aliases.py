import pytest

from moodmap.errors import InputError


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="aliases.csv", encoding="utf-8"):
        (tmp_path / name).write_text(content, encoding, newline="")
        return str(tmp_path / name)

    return to_file


@pytest.fixture
def keys(tag, write):
    def of(text, aliases):
        return [key for _, _, key in tag(text, aliases=write(aliases))[0]]

    return of


@pytest.mark.parametrize(
    "content",
    [
        "Narendra Modi,Modi,@pm_office\n",
        "\ufeffNarendra Modi; Modi\r\n;\r\nNarendra Modi;@pm_office\r\n",
        "Narendra Modi\tModi\t@pm_office",
        "alias,name\nModi,Narendra Modi\n@pm_office,Narendra Modi\n",
        "My list\n\nName,Aliases,Notes\nNarendra Modi,Modi | @pm_office,speaks\n",
        'name,aliases\nNarendra Modi,"Modi, @pm_office"\n',
        "Name;Spellings\nNarendra Modi;Modi,@pm_office\n",
    ],
)
def test_a_file_however_it_is_saved(keys, content):
    text = "Narendra Modi speaks, thanks @PM_Office, go modi #NarendraModi #narendramodi"
    assert keys(text, content) == ["narendramodi"] * 5


def test_a_name_that_the_tagger_misses_is_found(tag, write):
    text = "the slow kettle is open again"
    assert tag(text) == [[]]
    aliases = write("name,alias,type\nSlow Kettle Cafe,slow kettle,organisation")
    assert tag(text, "slow", "kettle", aliases=aliases) == [
        [("slow kettle", "ORG", "slowkettlecafe")],
        [],
        [],
    ]


@pytest.mark.parametrize("kind", ["Location", "LOC.", "ＬＯＣ"])
def test_a_type_however_it_is_typed(tag, write, kind):
    assert tag("go zorp", aliases=write(f"name,type\nZorp,{kind}"))[0][0][1] == "LOC"


def test_a_name_without_a_type_gets_a_likely_one(tag, write):
    assert tag("go sleeplesstown") == [[]]  # a name that the tagger finds keeps its type
    found = tag("go sleeplesstown", aliases=write("New York,sleepless town"))
    assert found[0][0][1:] == ("LOC", "newyork")


def test_a_letter_or_a_number_is_a_name_if_it_is_listed(keys):
    assert keys("saw it on X and on 9", "Twitter,X\nChannel Nine,9") == ["twitter", "channelnine"]


def test_an_alias_inside_a_longer_name_is_left_alone(keys):
    assert keys("I met Michelle Obama today", "Barack Obama,Obama") == ["michelleobama"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("come with us", []),
        ("PLEASE COME WITH US", []),
        ("see you next week", []),
        ("new US rules for Next", ["unitedstates", "nextretail"]),
    ],
)
def test_an_everyday_word_must_be_written_as_the_name(keys, text, expected):
    assert keys(text, "United States,US\nNext Retail,Next") == expected


def test_ignoring_one_spelling_ignores_the_entity(tag, write):
    files = {
        "aliases": write("Narendra Modi,Modi"),
        "ignore": write("modi\r\n\r\n#YouTube\n", "i.txt"),
    }
    found = tag("Narendra Modi is in Delhi, via @YouTube", **files)
    assert found == [[("Delhi", "LOC", "delhi")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Rahul Gandhi,Gandhi\nSonia Gandhi,Gandhi", "'Gandhi' stands for both"),
        ("Modi => Narendra Modi", "is not one name"),
        ("alias,name\nModi,", "has no name"),
        ("\n", "lists no name"),
        ("name,also called\nNarendra Modi,Modi", "name it aliases"),
    ],
)
def test_an_unclear_file_is_refused(keys, content, message):
    with pytest.raises(InputError, match=message):
        keys("text", content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_word_lists_are_read_in_any_encoding(tag, write, encoding):
    files = {
        "aliases": write("Café Müller,the müller café,Müller’s\n", encoding=encoding),
        "ignore": write("Zürich\nGenève\n", "i.txt", encoding),
    }
    [found] = tag("We met at the Müller café in Zürich", **files)
    assert [key for _, _, key in found] == ["cafemuller"]


def test_a_name_to_ignore_may_have_a_comma(tag, write):
    text = "From Paris to Texas, and on to Boston"
    [found] = tag(text, ignore=write("Paris, Texas\nBoston\n"))
    assert [key for _, _, key in found] == ["paris", "texas"]
    with pytest.raises(InputError, match="Write one a line"):
        tag(text, ignore=write("Paris, Texas, Boston\n"))


def test_a_missing_file_is_named(tag, tmp_path):
    with pytest.raises(InputError, match=r"nothing\.txt"):
        tag("text", ignore=str(tmp_path / "nothing.txt"))
