// Each section, shown anew for the chosen score and trackers.

const canPlay = (target, episode, frame) => {
  const reel = playable.get(target)?.reel;
  return reel && (episode === undefined || (reel.episode === episode && reel.frames.includes(frame)));
};

function playerLink(text, target, frame = null) {
  const open = (event) => {
    event.preventDefault();
    choose({ target, frame });
    $("#player").scrollIntoView();
    stage.focus({ preventScroll: true });
  };
  return element("a", { href: addressWith({ target, frame }), onclick: open }, text);
}

const targetCell = (name) => textCell(name, { node: canPlay(name) ? playerLink(name, name) : null });

function verdictOf(score, first, second) {
  const [one, other] = [first.place, second.place].sort((a, b) => a - b);
  const found = data.verdicts[score][`${one},${other}`];
  if (!found) return null;
  const [verdict, evidence, decided, ...figures] = found;
  const [mean, low, high] = one === first.place ? figures : [-figures[0], -figures[2], -figures[1]];
  return { verdict, evidence, decided, mean, low, high };
}

const verdictBox = (found) => (found ? [element("p", { class: "verdict" }, element("strong", {}, found.verdict), " ", found.evidence)] : []);

function showControls(score, trackers) {
  $("#score").value = score;
  for (const box of document.querySelectorAll("#trackers input")) box.checked = trackers.includes(data.trackers[box.value]);
  for (const run of document.querySelectorAll("#runs details")) run.hidden = !trackers.includes(data.trackers[run.dataset.tracker]);
  document.documentElement.style.setProperty("--controls", `${$("#controls").offsetHeight}px`);
}

function showLeaderboard(score, ranked) {
  const others = Object.keys(data.scores).filter((name) => name !== score);
  const meanCell = (tracker, name) => {
    const value = tracker.means[name];
    if (value === null) return blankCell(tracker.failed ? "failed" : "n/a");
    const text = name === "fps" ? value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0) : percent(value);
    const isBest = tracker.comparable && ranked.every((other) => !other.comparable || (other.means[name] ?? 0) <= value);
    return numberCell(value, text, { class: isBest && ranked.length > 1 && !data.scores[name].lowerIsBetter ? "strong" : null });
  };
  const intervalCell = (tracker) => {
    const ends = tracker.intervals[score];
    const text = ends?.map(percent).join("–");
    return ends ? numberCell(ends[0], text, { node: withBar(text, ...ends, tracker.colour) }) : blankCell("");
  };
  const row = (tracker) => {
    const name = trackerCell(tracker, ...tracker.remarks.map((remark) => element("span", { class: "flag" }, remark)));
    if (tracker.remarks.length) name.text += ` (${tracker.remarks.join("; ")})`;
    return [name, meanCell(tracker, score), intervalCell(tracker), ...others.map((other) => meanCell(tracker, other))];
  };
  const titles = ["Tracker", data.scores[score].title, "95% interval", ...others.map((name) => data.scores[name].title)];
  showTable($("#leaderboard .table"), "leaderboard", titles.map((title) => textCell(title)), ranked.map(row));
  $("#leaderboard .verdicts").replaceChildren(...verdictBox(ranked.length > 1 && verdictOf(score, ranked[0], ranked[1])));
}

function shownLosses(score, trackers) {
  return data.losses
    .map(([place, kind, target, episode, lost, found, frames]) => ({ tracker: data.trackers[place], kind, target, episode, lost, found, frames }))
    .filter((loss) => loss.kind === data.scores[score].kind && trackers.includes(loss.tracker));
}

function showFailures(score, losses) {
  const row = ({ tracker, target, episode, lost, found, frames }) => {
    const name = episode ? `${target} (${episode})` : target;
    const link = canPlay(target, episode, lost) ? playerLink(name, target, lost) : null;
    return [textCell(name, { node: link }), trackerCell(tracker), numberCell(lost), found === null ? blankCell("never") : numberCell(found), numberCell(frames)];
  };
  const titles = ["Target", "Tracker", "Lost at frame", "Found again", "Frames lost"];
  const kind = data.scores[score].kind;
  $("#failures .note span").textContent = losses.length ? `These are the longest losses by ${kind} IoU.` : `By ${kind} IoU, there is no loss.`;
  $("#failures .table").hidden = !losses.length;
  showTable($("#failures .table"), "failures", titles.map((title) => textCell(title)), losses.map(row));
}

function showPlots(score, trackers) {
  const { curves, speed } = data.scores[score];
  const charts = [...curves.map((name) => [data.curves[name], name]), [speed, "speed"]].filter(([text]) => text);
  const figures = charts.map(([text, name]) => filteredChart(text, name, trackers)).filter(Boolean);
  const apart = trackers.filter((tracker) => !tracker.comparable || tracker.means[score] === null).map((tracker) => tracker.label);
  $("#plots .row").replaceChildren(...figures);
  $("#plots .note").textContent = apart.length ? `Not plotted, for want of this score on the same sequences: ${apart.join(", ")}.` : "";
}

function showDifferences(score, ranked) {
  $("#differences").hidden = ranked.length < 2;
  if (ranked.length < 2) return;
  const first = ranked.find((tracker) => tracker.label === chosen().get("first")) ?? ranked[0];
  const rest = ranked.filter((tracker) => tracker !== first);
  const second = rest.find((tracker) => tracker.label === chosen().get("second")) ?? rest[0];
  offer($("#first"), ranked.map(({ label }) => [label, label]), first.label);
  offer($("#second"), rest.map(({ label }) => [label, label]), second.label);
  const found = verdictOf(score, first, second);
  $("#differences .verdicts").replaceChildren(...verdictBox(found ?? { verdict: "These two cannot be compared by this score.", evidence: "" }));

  const pairs = data.targets.map((name, n) => [name, first.targets[score][n], second.targets[score][n]]);
  const gaps = pairs.filter(([, a, b]) => found && typeof a === "number" && typeof b === "number").sort((p, q) => q[1] - q[2] - (p[1] - p[2]));
  const reach = gaps.reduce((most, [, a, b]) => Math.max(most, Math.abs(a - b)), 0.01);
  const row = ([name, a, b]) => {
    const bar = withBar(signed(a - b), 0.5, 0.5 + (a - b) / reach / 2, (a > b ? first : second).colour);
    return [targetCell(name), numberCell(a - b, signed(a - b), { node: bar }), numberCell(a, percent(a)), numberCell(b, percent(b))];
  };
  const headers = [textCell("Target"), textCell(`Difference in ${data.scores[score].title}`), trackerCell(first), trackerCell(second)];
  $("#gaps").hidden = !gaps.length;
  showTable($("#gaps"), "differences", headers, gaps.map(row));

  const pairCell = (one, other) => {
    const gap = one !== other && verdictOf(score, one, other);
    if (!gap) return blankCell(one === other ? "" : "n/a");
    const ends = `${signed(gap.low)} to ${signed(gap.high)}`;
    const more = { node: [signed(gap.mean), element("small", {}, ends)], class: gap.decided ? "strong" : null, title: gap.evidence };
    return numberCell(gap.mean, `${signed(gap.mean)} (${ends})`, more);
  };
  const columns = [textCell("Tracker"), ...ranked.map((tracker) => trackerCell(tracker))];
  showTable($("#pairs"), "pairs", columns, ranked.map((one) => [trackerCell(one), ...ranked.map((other) => pairCell(one, other))]));
}

function showBreakdowns(score, ranked) {
  const names = ranked.map((tracker) => trackerCell(tracker));
  const cells = (part, row) => ranked.map((tracker) => heatCell(tracker[part][score][row]));
  const title = capitalised(data.scores[score].title);
  $("#attributes").hidden = !data.attributes.length;
  $("#attributes h2").textContent = `${title} by attribute`;
  const byAttribute = data.attributes.map(([name, count], row) => [textCell(name), numberCell(count), ...cells("attributes", row)]);
  showTable($("#attributes .table"), "attributes", [textCell("Attribute"), textCell("Targets"), ...names], byAttribute);
  $("#targets h2").textContent = `${title} by target`;
  const byTarget = data.targets.map((name, row) => [targetCell(name), ...cells("targets", row)]);
  showTable($("#targets .table"), "targets", [textCell("Target"), ...names], byTarget);
}

function showAll() {
  const [score, trackers] = [chosenScore(), shownTrackers()];
  const way = data.scores[score].lowerIsBetter ? -1 : 1;
  const worth = (tracker) => (tracker.means[score] === null ? -9 : way * tracker.means[score]);
  const ranked = [...trackers].sort((a, b) => b.comparable - a.comparable || worth(b) - worth(a));
  const losses = shownLosses(score, trackers);
  showControls(score, trackers);
  showLeaderboard(score, ranked);
  showPlayer(losses.find((loss) => canPlay(loss.target, loss.episode, loss.lost)));
  showFailures(score, losses);
  showPlots(score, trackers);
  showDifferences(score, ranked);
  showBreakdowns(score, ranked);
}

function hideTrackers() {
  const unticked = [...document.querySelectorAll("#trackers input")].filter((box) => !box.checked);
  choose({ hide: unticked.map((box) => data.trackers[box.value].label) });
}

offer($("#score"), choosable.map((name) => [name, data.scores[name].title]));
$("#score").addEventListener("change", (event) => choose({ score: event.target.value }));
for (const id of ["first", "second"]) $(`#${id}`).addEventListener("change", (event) => choose({ [id]: event.target.value }));
for (const tracker of data.trackers) {
  $("#trackers").append(element("label", {}, element("input", { type: "checkbox", value: tracker.place, onchange: hideTrackers }), nameOf(tracker)));
}
if (data.trackers.length > 4) {
  const button = (text, hide) => element("button", { type: "button", onclick: () => choose({ hide }) }, text);
  $("#trackers").append(element("span", {}, button("All", []), " ", button("None", data.trackers.map(({ label }) => label))));
}
addEventListener("popstate", showAll);
showAll();
