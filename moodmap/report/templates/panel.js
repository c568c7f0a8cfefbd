// The panel shows what the page's address names: one thing, or two side by side.

const dialog = find("dialog"), compare = find("#compare");
const namedInAddress = () => [...new URLSearchParams(location.hash.slice(1))]
  .filter(([, key]) => key).slice(0, 2).map(([kind, key]) => addressOf(kind, key));

function go(addresses) {
  history.pushState(null, "", location.href.split("#")[0] + (addresses.length ? `#${addresses.join("&")}` : ""));
  showAddress();
}

function missing(address) {
  const [[kind, key]] = new URLSearchParams(address);
  return make("article", {}, make("h2", {}, make("bdi", {}, key)), note(`This report has no such ${kind}.`));
}

function showAddress() {
  const addresses = namedInAddress();
  if (!addresses.length) return dialog.close();
  const profiles = addresses.map((address) => (lookUp(address) ? profile(lookUp(address)) : missing(address)));
  profiles[0].querySelector("h2").id = "subject-name";
  find("#profile").replaceChildren(...profiles);
  compare.value = addresses[1] ?? "";
  if (!dialog.open) dialog.showModal();
  else if (!dialog.contains(document.activeElement)) find("#profile").focus();
  find("#profile").scrollTop = 0;
}

compare.append(make("option", { value: "" }, "Compare with…"),
  ...Object.entries(Object.groupBy([...followed, ...spikes], (each) => each.kind)).map(([kind, alike]) =>
    make("optgroup", { label: kind }, alike.map((each) => make("option", { value: each.address }, each.name)))));
compare.addEventListener("change", () => go([namedInAddress()[0], compare.value].filter(Boolean)));

document.addEventListener("click", (event) => {
  const link = event.target.closest("a"), href = link?.getAttribute("href") ?? link?.getAttribute("xlink:href");
  const address = href?.slice(1) ?? event.target.dataset.address ?? "";
  // The second click of a double one lands on whatever the first has opened.
  if (event.detail > 1 && dialog.open) event.preventDefault();
  else if (event.target === dialog) dialog.close();
  else if (lookUp(address) && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go([address]);
  }
});
dialog.addEventListener("close", () => !dialog.open && namedInAddress().length && go([]));
addEventListener("popstate", showAddress);
showAddress();
