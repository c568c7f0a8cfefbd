// All that is known of one entity, group, theme or spike.

function profile(subject) {
  const heading = make("h2", {}, make("bdi", {}, subject.name), " ",
    make("small", {}, `${kindOf(subject)}, ${counted(subject.tweets, "tweet")}`));
  return make("article", {}, heading, subject.kind === "spike" ? spikeParts(subject) : subjectParts(subject));
}

function subjectParts(subject) {
  const listed = (kind, title, names) => names?.length > 0 &&
    make("p", { class: `${kind} quiet` }, title, withCommas(names.map((name) => make("bdi", {}, name))), ".");
  const mostTelling = subject.rows.toSorted((one, other) => other.is_distinctive - one.is_distinctive || other.tweets - one.tweets);
  return [
    listed("merged", "Also written ", subject.merged),
    listed("phrases", "Its phrases: ", subject.phrases),
    subject.sides?.length > 0 && sides(subject),
    measuresTable(subject),
    subject.isOther && note("This is not a leading entity, so the report has only its counts."),
    subject.isCut && note("Its timeline, reasons and examples would not fit in this page. The tables beside it have them."),
    subject.feelings && make("p", { class: "feelings" }, make("b", {}, "Feelings: "),
      subject.feelings.map(([name, tweets]) => `${name} ${percent(tweets / subject.tweets)}`).join(", ")),
    subject.named && namedInTheme(subject),
    periods.length > 1 && !subject.isOther && !subject.isCut && overTime(subject),
    mostTelling.map((row) => voices(subject, row)),
  ];
}

function sides({ sides: [pro, con, net, low, high], tweets }) {
  return make("p", { class: "sides" },
    make("b", {}, "For: "), `${percent(pro / tweets)}. `,
    make("b", {}, "Against: "), `${percent(con / tweets)}. `,
    make("b", {}, "Net: "), `${points(net)} (${points(low)} to ${points(high)}).`);
}

function measuresTable({ rows, isOther }) {
  const counts = {
    "Emotion": (row) => [emotionName(row.emotion), row.is_distinctive && star()],
    "Tweets": (row) => number(row.tweets),
    "Share": (row) => percent(row.share),
  };
  const measures = {
    "Lift": (row) => `${row.lift.toFixed(1)}×`,
    "Distinct texts": (row) => number(row.texts),
    "Distinctiveness (95%)": (row) => `${row.distinctiveness.toFixed(2)} (${row.low.toFixed(2)} to ${row.high.toFixed(2)})`,
  };
  return table(isOther ? counts : { ...counts, ...measures }, rows);
}

function namedInTheme(theme) {
  return make("section", {}, make("h3", {}, "Whom it is about"), table({
    "Name": ([other]) => [linkTo(subjects[other]), " ", make("small", {}, kindOf(subjects[other]))],
    "Tweets on this theme": ([, tweets]) => number(tweets),
    "Share of its own": ([other, tweets]) => percent(tweets / subjects[other].tweets),
  }, theme.named));
}

function overTime(subject) {
  const own = spikesOf(subject).map((spike) => make("li", {}, linkTo(spike), ": ", emotionName(spike.emotion)));
  return make("section", {}, make("h3", {}, "Over time"), timeline(subject), own.length > 0 && make("ol", {}, own));
}

function voices(subject, { emotion, tweets }) {
  const own = (rows = []) => rows.filter(([place]) => emotions[place] === emotion).map((row) => row.slice(1));
  const [reasons, words, examples] = [subject.reasons, subject.words, subject.examples].map((rows) => own(rows));
  return reasons.length + words.length + examples.length > 0 && make("section", { class: "voices", style: colours(emotion) },
    make("h3", {}, emotionName(emotion), " ", make("small", {}, counted(tweets, "tweet"))),
    reasons.length > 0 && table({
      "Main themes": ([theme, , , , isDistinctive]) => [linkTo(subjects[theme]), isDistinctive && star()],
      "Tweets": ([, count]) => number(count),
      "Share": ([, , share]) => percent(share),
      "For the others": ([, , , usual]) => (usual === null ? "none" : percent(usual)),
    }, reasons),
    make("div", {}, words.map(([word]) => make("bdi", { class: "word" }, word))),
    examples.map(([text, date]) => quote(text, date)));
}

function spikeParts(spike) {
  const part = (title, pairs) => pairs.length > 0 && make("section", {}, make("h3", {}, title), table({
    "Name": ([address]) => linkTo(lookUp(address)),
    "Tweets in the spike": ([, tweets]) => number(tweets),
    "Share of it": ([, tweets]) => percent(tweets / spike.tweets),
  }, pairs));
  return [
    make("p", {}, emotionName(spike.emotion), ` had ${percent(spike.share)} of the tweets`,
      spike.owner && [" of ", linkTo(lookUp(spike.owner))],
      `, against a usual ${percent(spike.usualShare)}. Usual is from the other periods of ${spike.usualSpan}.`),
    note(`The spike has ${counted(spike.texts, "distinct text")}.`),
    part("Behind it", spike.entities) || (!spike.owner && note("No one entity explains much of it.")),
    part("What it is about", spike.themes),
    spike.examples.length > 0 && make("section", { style: colours(spike.emotion) },
      make("h3", {}, "Examples"), spike.examples.map(([text, date]) => quote(text, date))),
  ];
}
