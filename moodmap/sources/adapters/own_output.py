"""The tweets that moodmap wrote. Their `language` may be a guess, so only `lang` is stated."""

from moodmap.sources.adapters import Adapter

ADAPTER = Adapter(marks=["id text lang is_retweet basis language"], unread=["language"])
