// Tweets over time. The chart is drawn for the width that it gets, so its text stays readable.

const [MARGIN, ROW, MARKER, FEW_TWEETS] = [42, 18, 20, 10];

function timeline(subject) {
  const counts = emotions.map(() => periods.map(() => 0));
  for (const [emotion, column, tweets] of subject.timeline ?? []) counts[emotion][column] = tweets;
  const totals = periods.map((_, column) => sum(counts.map((row) => row[column])));
  const peak = totals.reduce((best, total, column) => (total > totals[best] ? column : best), 0);
  const describe = (column) => (periods[column] ? `${periods[column]}: ${counted(totals[column], "tweet")}` : "No tweets");
  const summary = `The busiest period is from ${describe(peak)}.`;
  const figure = make("figure", { "aria-label": `Tweets over time. ${summary}` }), caption = note(summary);

  let drawnWidth = 0;
  const redraw = () => {
    if (!figure.clientWidth || figure.clientWidth === drawnWidth) return;
    drawnWidth = figure.clientWidth;
    figure.replaceChildren(timelineChart(counts, totals, spikesOf(subject), drawnWidth));
  };
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(figure);
  figure.addEventListener("pointermove", ({ clientX }) => {
    const across = (clientX - figure.getBoundingClientRect().left - MARGIN) / (drawnWidth - MARGIN);
    caption.textContent = describe(Math.max(0, Math.floor(across * periods.length)));
  });
  figure.addEventListener("pointerleave", () => (caption.textContent = summary));

  const rows = () => [
    ["start", ...emotions.map((emotion) => emotion.name)],
    ...periods.flatMap((name, column) => (name ? [[name, ...counts.map((row) => row[column])]] : [])),
  ];
  const undated = subject.tweets - sum(totals);
  return make("div", { class: "timeline" }, figure, caption,
    undated > 0 && note(`Not drawn: ${number(undated)} of its tweets, which have no time, or one far from all others.`),
    periods.includes(null) && note("A dashed line marks a long time without tweets."),
    make("div", { class: "save" }, saveChart(figure), saveRows(figure, rows)));
}

function timelineChart(counts, totals, ownSpikes, width) {
  const x = (column) => MARGIN + ((width - MARGIN) * column) / periods.length;
  const markers = placeMarkers(ownSpikes, x, width), most = Math.max(...totals, 1);
  const top = ROW + MARKER * (1 + Math.max(-1, ...markers.map((marker) => marker.level)));
  const [volume, shares] = [{ top, height: 100 }, { top: top + 100 + 1.6 * ROW, height: 100 }];
  const bottom = shares.top + shares.height, stride = Math.ceil((periods.length * 150) / (width - MARGIN));
  const label = (text, left, y, anchor = "start") => draw("text", { x: left, y, "text-anchor": anchor }, text);
  const rule = (left, from, to, dashes = "none") =>
    draw("path", { d: `M${left} ${from}V${to}`, stroke: "#8c95a1", "stroke-dasharray": dashes });
  const compact = most.toLocaleString("en", { notation: "compact" });
  return draw("svg", { viewBox: `0 0 ${width} ${bottom + ROW + 4}`, "font-size": 12, "font-family": "sans-serif", fill: "currentColor" },
    label(`Tweets per ${details.unit}`, MARGIN, 12), label(compact, MARGIN - 5, top + 9, "end"),
    stacked(counts, x, volume, () => most),
    label("Shares (pale if tweets are few)", MARGIN, shares.top - 6), label("100%", MARGIN - 5, shares.top + 9, "end"),
    draw("g", { opacity: 0.35 }, stacked(counts, x, shares, (column) => totals[column] || 1)),
    stacked(counts, x, shares, (column) => (totals[column] < FEW_TWEETS ? Infinity : totals[column])),
    periods.map((name, column) => !name && rule(x(column + 0.5), top, bottom, "3 3")),
    periods.map((name, column) => name && column % stride === 0 && x(column) < width - 115 &&
      [rule(x(column), bottom, bottom + ROW), label(name, x(column) + 3, bottom + 14)]),
    markers.map(({ spike, left, level }, place) => {
      const y = top - MARKER * (level + 0.5);
      return draw("a", { href: `#${spike.address}`, class: "marker", "aria-label": `Spike, ${spike.name}` },
        rule(x(spike.column + 0.5), y, top + volume.height * (1 - totals[spike.column] / most)),
        draw("circle", { cx: left, cy: y, r: MARKER / 2 - 1, fill: spike.emotion.ink }),
        draw("text", { x: left, y: y + 4, fill: "white", "text-anchor": "middle" }, String(place + 1)));
    }));
}

/** Draw a band for each emotion, one above the other. `fullAt` gives the tweets that fill a column. */
function stacked(counts, x, { top, height }, fullAt) {
  const floors = periods.map(() => top + height);
  return counts.map((row, emotion) => {
    const bars = row.map((tweets, column) => {
      const size = (height * tweets) / fullAt(column), floor = floors[column];
      floors[column] -= size;
      return size ? `M${x(column)} ${floor}v${-size}H${x(column + 1)}v${size}z` : "";
    });
    return draw("path", { d: bars.join(""), fill: emotions[emotion].fill });
  });
}

/** Keep the markers inside the chart, and put each above any that it would cover. */
function placeMarkers(ownSpikes, x, width) {
  const lastAtLevel = [];
  return ownSpikes.map((spike) => {
    const left = Math.min(x(spike.column + 0.5), width - MARKER / 2);
    const free = lastAtLevel.findIndex((last) => left - last >= MARKER), level = free < 0 ? lastAtLevel.length : free;
    lastAtLevel[level] = left;
    return { spike, left, level };
  });
}
