"use strict";
// The details that Python wrote, as objects that can be looked up by their addresses.

const details = JSON.parse(document.getElementById("details").textContent);
const { emotions, periods } = details;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const addressOf = (kind, key) => new URLSearchParams({ [kind]: key }).toString();
// Python and browsers escape a few characters differently.
const canonical = (address) => new URLSearchParams(address).toString();

function asSubject(stored) {
  const rows = stored.rows.map(([emotion, ...values]) => ({
    emotion: emotions[emotion],
    ...Object.fromEntries(values.map((value, place) => [details.measures[place], value])),
  }));
  const address = canonical(stored.address), [kind] = address.split("=");
  return { ...stored, address, kind, rows, tweets: sum(rows.map((row) => row.tweets)) };
}

function asOther([key, name, type, merged, rows]) {
  const entity = asSubject({ address: addressOf("entity", key), name, type, merged, rows, isOther: true });
  for (const row of entity.rows) row.share = row.tweets / entity.tweets;
  return entity;
}

function asSpike(stored) {
  const [tweets, texts, share, usualShare] = stored.counts, emotion = emotions[stored.emotion];
  const addresses = { address: canonical(stored.address), owner: canonical(stored.owner) };
  return { ...stored, ...addresses, kind: "spike", name: stored.when, emotion, tweets, texts, share, usualShare };
}

const subjects = details.subjects.map(asSubject);
const [whole, ...followed] = subjects;
const others = details.others.map(asOther);
const spikes = details.spikes.map(asSpike).sort((one, other) => one.column - other.column);
const byAddress = new Map([...followed, ...others, ...spikes].map((each) => [each.address, each]));

const lookUp = (address) => byAddress.get(canonical(address));
const spikesOf = (subject) => spikes.filter((spike) => spike.owner === subject.address);
