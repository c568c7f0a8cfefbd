"""Each service's records, as one post and one retweet of it, in every container."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FULL, CUT = "third delay on this line #furious <3", "RT @ana: third delay on…"
ISO, TWITTER = "2024-03-05T14:30:00.000Z", "Tue Mar 05 14:30:00 +0000 2024"
WHEN = "2024-03-05 14:30:00"
FIRST, SECOND = "1500000000000000001", "1500000000000000002"


def v1(id, name, **more):
    user = {"screen_name": name, "id": 7}
    return {"id": int(id), "id_str": id, "created_at": TWITTER, "lang": "en", "user": user, **more}


def v2(id, name, **more):
    return {"id": id, "created_at": ISO, "lang": "en", "author_id": name.upper(), **more}


def scraped(id, name, **more):
    return {"id": int(id), "date": ISO, "lang": "en", "user": {"username": name}, **more}


def toot(id, name, **more):
    return {"id": id, "created_at": ISO, "account": {"acct": name, "id": "9"}, **more}


V1 = v1(FIRST, "ana", text="third delay on…", extended_tweet={"full_text": FULL})
V1_BOTH = [V1, v1(SECOND, "bo", text=CUT, retweeted_status=V1)]
V2 = v2(FIRST, "ana", text="third delay on…", note_tweet={"text": FULL})
LINKS = [{"type": "quoted", "id": "5"}, {"type": "retweeted", "id": FIRST}]
V2_RETWEET = v2(SECOND, "bo", text=CUT, referenced_tweets=LINKS)
INCLUDES = {
    "tweets": [{"id": "5", "text": "quoted"}, V2],
    "users": [{"id": name.upper(), "username": name} for name in ("bo", "ana")],
}
SCRAPED = scraped(FIRST, "ana", content=FULL, renderedContent="shown")
HTML = '<p>third delay on this line <a href="x" class="hashtag">#<span>furious</span></a> &lt;3</p>'
TOOT = toot(FIRST, "ana", content=HTML, language="en")


def renamed(record):
    """X now says post for tweet, in the names of its fields."""
    written = json.dumps(record)
    for name in ("note_tweet", "referenced_tweets", '"tweets"'):
        written = written.replace(name, name.replace("tweet", "post"))
    return json.loads(written)


def gnip(id, name, verb, **more):
    about = {"postedTime": ISO, "twitter_lang": "en", "actor": {"preferredUsername": name}}
    return {"id": f"tag:search.twitter.com,2005:{id}", "verb": verb, **about, **more}


def web(id, name, text, legacy=(), **more):
    user = {"user_results": {"result": {"core": {"screen_name": name}}}}
    legacy = {"full_text": text, "created_at": TWITTER, "lang": "en", **dict(legacy)}
    return {"rest_id": id, "core": user, "legacy": legacy, **more}


def saved(id, platform, data):
    return {"item_id": id, "source_platform": platform, "timestamp_collected": 1, "data": data}


V2_PAGE = {"data": [V2, V2_RETWEET], "includes": INCLUDES, "meta": {"result_count": 2}}
GNIP = gnip(FIRST, "ana", "post", body="third delay on…", long_object={"body": FULL})
WEB = web(FIRST, "ana", "third…", note_tweet={"note_tweet_results": {"result": {"text": FULL}}})
WEB_RETWEET = web(SECOND, "bo", CUT, {"retweeted_status_result": {"result": WEB}})
SHAPES = {
    "v1": V1_BOTH,
    "v1 search": [{"statuses": V1_BOTH, "search_metadata": {"count": 2}}],
    "v2 page": [V2_PAGE],
    "v2 page of posts": [renamed(V2_PAGE)],
    "gnip": [GNIP, gnip(SECOND, "bo", "share", body=CUT, object=GNIP)],
    "zeeschuimer": [saved(each["rest_id"], "twitter.com", each) for each in (WEB, WEB_RETWEET)],
    "v2 stream": [{"data": tweet, "includes": INCLUDES} for tweet in (V2, V2_RETWEET)],
    "v2 flattened": [
        V2 | {"author": {"username": "ana"}},
        V2_RETWEET | {"author": {"username": "bo"}, "referenced_tweets": [LINKS[0], LINKS[1] | V2]},
    ],
    "snscrape": [SCRAPED, scraped(SECOND, "bo", content=CUT, retweetedTweet=SCRAPED)],
    "mastodon": [TOOT | {"reblog": None}, toot(SECOND, "bo", content="", reblog=TOOT)],
}
EXPECTED = [
    (FIRST, FULL, WHEN, "en", "ana", False),
    (SECOND, FULL, WHEN, "en", "bo", True),
]


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.fixture
def read_records(read_source, request, tmp_path):
    def run(records, container):
        source = tmp_path / "tweets"
        if container == "mongodb":
            address, twitter = request.getfixturevalue("database")
            twitter.tweets.insert_many(map(dict, records))
            source = f"{address}.tweets"
        elif container == "parquet":
            pq.write_table(pa.Table.from_struct_array(pa.array(records)), source)
        else:
            source.write_text(
                lines(records) if container == "lines" else json.dumps(records, indent=2)
            )
        return read_source(source)

    return run


@pytest.mark.parametrize("container", ["lines", "array", "parquet", "mongodb"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_in_every_container(read_records, shape, container):
    rows, counts = read_records(SHAPES[shape], container)
    assert list(map(tuple, rows)) == EXPECTED
    assert counts == {"read": 2, "kept": 2, "dropped": {}}


def test_a_bare_page_is_never_an_empty_success(read):
    page = {
        "data": [{"id": "1", "text": "we won #proud"}, {"id": "2", "text": "rain again #gloomy"}]
    }
    assert read(lines([page | {"meta": {}}]))[1]["kept"] == 2


def test_notices_and_empty_pages_are_no_posts(read):
    notices = [{"delete": {"status": {"id": 1}}}, {"limit": {"track": 5}}]
    empty_page = {"meta": {"result_count": 0}}
    files = ([*notices, V1], notices, [*SHAPES["v2 page"], empty_page], [empty_page])
    assert read(*map(lines, files))[1]["dropped"] == {"duplicate": 1, "not_a_post": 6}


def test_extended_json_keeps_ids_exact(read):
    tweet = {"_id": {"$oid": "553bbecae8f1e57878b72a1c"}, "text": '{"$5"}'}
    records = [
        tweet | {"id": {"$numberLong": FIRST}, "created_at": {"$date": ISO}},
        tweet | {"created_at": {"$date": {"$numberLong": "1709649000000"}}},
    ]
    rows, _ = read("\n".join(json.dumps(record, indent="\t") for record in records))
    assert [row[:3] for row in rows] == [
        (id, '{"$5"}', WHEN) for id in (FIRST, "553bbecae8f1e57878b72a1c")
    ]


def test_an_archive_folder_gives_its_tweets_alone(read_source, tmp_path):
    tweet = {"tweet": {"id_str": FIRST, "full_text": FULL, "created_at": TWITTER}}
    files = {
        "tweets.js": f"window.YTD.tweets.part0 = {json.dumps([tweet], indent=2)}",
        "like.js": 'window.YTD.like.part0 = [{"like": {"fullText": "not mine"}}]',
        "manifest.js": "window.__THAR_CONFIG = {}",
    }
    (tmp_path / "data").mkdir()
    for name, content in files.items():
        (tmp_path / "data" / name).write_text(content)
    assert [row[:3] for row in read_source(tmp_path)[0]] == [EXPECTED[0][:3]]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("container", ["lines", "mongodb"])
def test_jetstream_has_posts_among_its_events(read_records, version, container):
    def event(collection, record, operation="create"):
        commit = {"operation": operation, "collection": collection, "rkey": "k", "record": record}
        if version == 2:
            payload = {"did": "did:plc:a", "seq": 1, "time": ISO, **commit}
            return {"$type": "message", "payload": payload}
        return {"did": "did:plc:a", "time_us": 1709649000000000, "kind": "commit", "commit": commit}

    post = {"$type": "app.bsky.feed.post", "text": FULL, "langs": ["en", "pt"]}
    events = [
        event("app.bsky.feed.post", post),
        event("app.bsky.feed.post", post | {"text": ""}),
        event("app.bsky.feed.post", None, "delete"),
        event("org.example.note", post),
        {"did": "did:plc:a", "time_us": 1, "kind": "identity"}
        if version == 1
        else event(None, None),
    ]
    [row], counts = read_records(events, container)
    uri = "at://did:plc:a/app.bsky.feed.post/k"
    assert tuple(row) == (uri, FULL, WHEN, "en", "did:plc:a", False)
    assert counts["dropped"] == {"empty": 1, "not_a_post": 3}


def test_zeeschuimer_has_posts_of_other_sites(read):
    photo = {"caption": {"text": "sunrise"}, "taken_at": 1709649000, "user": {"username": "ana"}}
    clip = {"desc": "dancing", "createTime": "1709649000", "author": {"uniqueId": "bo"}}
    rows, _ = read(
        lines([saved("1_7", "instagram.com", photo)]), lines([saved("2", "tiktok.com", clip)])
    )
    assert [(*row[:3], row.author) for row in rows] == [
        ("1_7", "sunrise", WHEN, "ana"),
        ("2", "dancing", WHEN, "bo"),
    ]


@pytest.mark.parametrize("container", ["lines", "mongodb"])
def test_a_mastodon_outbox_has_notes_and_boosts(read_records, container):
    actor, about = "https://example.social/users/ana", {"published": ISO}
    note = {"id": f"{actor}/statuses/1", "content": HTML, "contentMap": {"en": HTML}}
    items = [
        about | {"type": "Announce", "actor": actor, "object": "https://example.org/notes/9"},
        about | {"type": "Create", "actor": actor, "object": note},
    ]
    [row], counts = read_records([{"type": "OrderedCollection", "orderedItems": items}], container)
    assert tuple(row) == (note["id"], FULL, WHEN, "en", actor, False)
    assert counts["dropped"] == {"not_a_post": 1}


@pytest.mark.parametrize("container", ["lines", "parquet", "mongodb"])
def test_a_repost_in_a_bluesky_feed_is_a_retweet_by_whoever_reposted(read_records, container):
    post = {
        "uri": "at://a/1",
        "author": {"handle": "ana"},
        "record": {"text": "hi", "createdAt": ISO},
    }
    reason = {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"handle": "bo"}, "indexedAt": ISO}
    pinned = {"$type": "app.bsky.feed.defs#reasonPin"}
    feed = [{"post": post, "reason": pinned}, {"post": post, "reason": reason}]
    rows, _ = read_records([{"feed": feed}], container)
    assert [(row.text, *row[-2:]) for row in rows] == [("hi", "ana", False), ("hi", "bo", True)]


def test_an_edited_post_counts_once_as_its_latest_version(read):
    first = v2(FIRST, "ana", text="I love it", edit_history_tweet_ids=[FIRST])
    edited = v2(SECOND, "ana", text="I loved it", edit_history_tweet_ids=[FIRST, SECOND])
    [row], counts = read(lines([edited | {"created_at": ISO.replace(":30", ":40")}, first]))
    assert (row[:2], counts["dropped"]) == ((SECOND, "I loved it"), {"duplicate": 1})


def test_a_status_from_two_mastodon_servers_counts_once(read):
    copies = [TOOT | {"uri": "https://a.example/1", "id": id} for id in ("7", "8")]
    _, counts = read(lines([*copies, TOOT | {"uri": "https://a.example/2", "id": "9"}]))
    assert counts == {"read": 3, "kept": 2, "dropped": {"duplicate": 1}}


def test_reddit_has_submissions_and_comments(read):
    about = {"subreddit": "trains", "created_utc": 1709649000, "author": "ana"}
    submissions = [
        about | {"id": "a", "title": "Late again", "selftext": "Third time."},
        about | {"id": "b", "title": "Lovely view", "selftext": "[removed]", "author": "[deleted]"},
    ]
    comments = [about | {"id": "c", "body": "Same here"}, about | {"id": "d", "body": "[deleted]"}]
    listing = {"kind": "Listing", "data": {"children": [{"data": comments[0] | {"id": "e"}}]}}
    rows, counts = read(lines(submissions), lines(comments), lines([listing]))
    assert [(*row[:3], row.author) for row in rows] == [
        ("a", "Late again\nThird time.", WHEN, "ana"),
        ("b", "Lovely view", WHEN, None),
        ("c", "Same here", WHEN, "ana"),
        ("e", "Same here", WHEN, "ana"),
    ]
    assert counts["dropped"] == {"empty": 1}


@pytest.mark.parametrize("is_page", [True, False])
@pytest.mark.parametrize("container", ["lines", "parquet", "mongodb"])
def test_youtube_has_comments_and_their_replies(read_records, is_page, container):
    def comment(id, shown):
        snippet = {"textDisplay": shown, "publishedAt": ISO, "authorDisplayName": "@ana"}
        return {"kind": "youtube#comment", "id": id, "snippet": snippet}

    threads = [
        {"id": "a", "snippet": {"topLevelComment": comment("a", "<b>so</b> good")}},
        {
            "id": "b",
            "snippet": {"topLevelComment": comment("b", "it&#39;s<br>fine")},
            "replies": {"comments": [comment("b.1", "it isn&#39;t")]},
        },
    ]
    rows, _ = read_records([{"items": threads}] if is_page else threads, container)
    assert [(*row[:3], row.author) for row in rows] == [
        (id, text, WHEN, "@ana")
        for id, text in [("a", "so good"), ("b", "it's\nfine"), ("b.1", "it isn't")]
    ]


def test_a_youtube_comment_as_it_was_typed_is_no_html(read):
    snippet = {"textOriginal": "try\n<div>", "textDisplay": "try<br>&lt;div&gt;"}
    rows, _ = read(lines({"id": id, "snippet": snippet} for id in "ab"))
    assert [row.text for row in rows] == ["try\n<div>"] * 2


def test_mastodon_paragraphs_stay_apart(read):
    [row], _ = read(lines([TOOT | {"content": "<p>one<br />two</p><p>it&#39;s &lt;b&gt;</p>"}]))
    assert row.text == "one\ntwo\nit's <b>"


def test_named_and_kept_fields_are_found_inside_a_page(read):
    tweets = [{"id": "1", "text": "a", "said": "b", "public_metrics": {"like_count": 3}}]
    [row], _ = read(
        lines([{"data": tweets}]), text_column="said", keep=("public_metrics.like_count",)
    )
    assert (row.text, row[-1]) == ("b", "3")


def test_a_broken_object_in_an_array_costs_no_other(read):
    array = json.dumps([{"id": n, "text": f"post {n}"} for n in range(5)], indent=2)
    _, counts = read(array.replace('post 1"', "post 1")[:-12])
    assert counts == {"read": 5, "kept": 3, "dropped": {"malformed": 2}}
