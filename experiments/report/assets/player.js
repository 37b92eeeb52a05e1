// The player. Every frame is reached by seeking, in play too, so the outlines can never run ahead of the picture.

const playable = new Map(data.reels.flatMap((reel) => reel.targets.map((target) => [target.name, { reel, target }])));
const [stage, canvas, overlay] = [".stage", ".stage canvas", ".stage svg"].map($);
const player = { at: 0, playing: false, zoom: 1, centre: null, drawing: false, wanted: false };

const files = new Map();
function opened(name, open) {
  const text = document.getElementById(`file-${name}`)?.textContent;
  if (text && !files.has(name)) files.set(name, open(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))])));
  if (files.size > 80) files.delete(files.keys().next().value); // a browser allows only so many videos
  return files.get(name);
}
const outlinesIn = (name) =>
  opened(name, (blob) => new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).json());
const videoIn = (name) =>
  opened(name, async (blob) => {
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });
    video.src = URL.createObjectURL(new Blob([blob], { type: "video/webm" }));
    await new Promise((done) => (video.onloadeddata = video.onerror = done));
    return video.error ? null : video;
  });

async function pictureAt(name, at) {
  const video = await videoIn(name);
  const time = (at + 0.5) / data.videoRate;
  if (video && Math.abs(video.currentTime - time) > 1e-4) {
    await new Promise((done) => Object.assign(video, { onseeked: done, onerror: done, currentTime: time }));
  }
  return video;
}

// A tracker without the chosen kind of IoU has no line and no marks, but its outline shows.
function shownTraces() {
  const kind = data.scores[chosenScore()].kind;
  const places = shownTrackers().map((tracker) => tracker.place);
  return player.target.traces.filter((trace) => trace.kind === kind && places.includes(trace.tracker));
}

const nearest = (frame) => {
  const distances = player.reel.frames.map((kept) => Math.abs(kept - frame));
  return distances.indexOf(distances.reduce((a, b) => Math.min(a, b)));
};

async function draw() {
  player.wanted = true;
  if (player.drawing) return;
  player.drawing = true;
  try {
    while (player.wanted) {
      player.wanted = false;
      await drawFrame({ ...player });
    }
  } finally {
    player.drawing = false;
  }
}

async function drawFrame({ reel, target, at }) {
  const trackers = shownTrackers().filter((tracker) => reel.outlines[tracker.place]).reverse();
  const names = [reel.truth, ...trackers.map((tracker) => reel.outlines[tracker.place])];
  const [picture, ...lists] = await Promise.all([pictureAt($("#picture").value || reel.video, at), ...names.map(outlinesIn)]);
  const [truth, ...outlines] = lists.map((list) => list?.[at][target.id] ?? "");
  const marked = (d, attributes) => [element("path", { d, class: "halo" }), element("path", { d, ...attributes })];
  overlay.replaceChildren(
    ...marked(truth, { class: "truth" }),
    ...trackers.flatMap((tracker, n) => marked(outlines[n], { class: "outline", "data-tracker": tracker.label, ...strokeOf(tracker) })),
  );
  const view = viewOn(reel, truth ? overlay.firstChild.getBBox() : null);
  overlay.setAttribute("viewBox", view.join(" "));
  [canvas.width, canvas.height] = [stage.clientWidth, stage.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (picture) canvas.getContext("2d").drawImage(picture, ...view, 0, 0, canvas.width, canvas.height);
  if (reel === player.reel) describeFrame(at);
}

// The view follows the truth, until the reader drags it.
function viewOn(reel, truth) {
  if (truth) player.followed = [truth.x + truth.width / 2, truth.y + truth.height / 2];
  const centre = player.centre ?? player.followed ?? reel.size.map((side) => side / 2);
  const size = reel.size.map((side) => side / player.zoom);
  const corner = centre.map((middle, axis) => Math.min(Math.max(middle - size[axis] / 2, 0), reel.size[axis] - size[axis]));
  return (player.view = [...corner, ...size]);
}

function describeFrame(at) {
  const { reel } = player;
  const frame = reel.frames[at];
  $("#scrub").value = at;
  $("#position").textContent = `Frame ${frame} of ${reel.length}`;
  $("#position").title = reel.names[at];
  stage.dataset.frame = frame;
  $("#timeline .cursor")?.setAttribute("transform", `translate(${player.xOf(frame)} 0)`);
  const traces = shownTraces();
  const way = reel.backward ? -1 : 1;
  const row = (tracker) => {
    const trace = traces.find((one) => one.tracker === tracker.place);
    const isLost = trace?.losses.some(([lost, found]) => way * frame >= way * lost && (found === null || way * frame < way * found));
    const overlap = trace?.overlaps[at];
    const text = !reel.outlines[tracker.place] ? "no result" : overlap == null ? "n/a" : `IoU ${(overlap / 100).toFixed(2)}`;
    const flag = isLost ? element("span", { class: "flag" }, "lost") : null;
    return element("li", {}, element("span", {}, nameOf(tracker), flag), element("span", {}, text));
  };
  const key = element("li", {}, element("span", {}, swatch({ stroke: "#fff" }, "truth"), "truth"), element("span", { class: "none" }, "▼ lost  ▲ found"));
  $("#now").replaceChildren(key, ...shownTrackers().map(row));
}

function showTimeline() {
  const svg = parsedChart(player.target.chart);
  const traces = shownTraces();
  for (const line of svg.querySelectorAll('[id^="mask-"], [id^="box-"]')) {
    if (!traces.some((trace) => line.id === `${trace.kind}-${trace.tracker}`)) line.remove();
  }
  for (const text of svg.querySelectorAll("text")) {
    if (text.textContent === "IoU") text.textContent = `${capitalised(data.scores[chosenScore()].kind)} IoU`;
  }
  $("#timeline").replaceChildren(chartFigure(svg, "iou"));
  const area = part(svg, "area").getBBox();
  const last = Math.max(player.reel.length - 1, 1);
  player.xOf = (frame) => area.x + (area.width * frame) / last;
  for (const trace of traces) {
    const { colour, label } = data.trackers[trace.tracker];
    const mark = (frame, y, height, what) =>
      element("path", { d: `M${player.xOf(frame) - 3.5} ${y}h7l-3.5 ${height}z`, fill: colour, class: what }, element("title", {}, `${label} ${what} it at frame ${frame}`));
    for (const [lost, found] of trace.losses) {
      svg.append(mark(lost, area.y + area.height - 9, 7, "lost"));
      if (found !== null) svg.append(mark(found, area.y + area.height - 2, -7, "found"));
    }
  }
  svg.append(element("path", { class: "cursor", d: `M0 ${area.y}v${area.height}` }));
  const follow = (event) => {
    if (!event.buttons) return;
    const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    goTo(nearest(((x - area.x) / area.width) * last));
  };
  svg.addEventListener("pointerdown", follow);
  svg.addEventListener("pointermove", follow);
}

function goTo(at) {
  player.at = Math.min(Math.max(at, 0), player.reel.frames.length - 1);
  clearTimeout(player.remembering); // a browser allows only so many changes of the address
  player.remembering = setTimeout(() => choose({ target: player.target.name, frame: player.reel.frames[player.at] }, { quietly: true }), 150);
  return draw();
}

async function togglePlay() {
  const run = (player.playing = player.playing ? false : {});
  $("#play").textContent = run ? "Pause" : "Play";
  const [way, end] = player.reel.backward ? [-1, 0] : [1, player.reel.frames.length - 1];
  if (run && player.at === end) await goTo(player.reel.frames.length - 1 - end);
  while (run && player.playing === run) {
    if (player.at === end) return togglePlay();
    await Promise.all([goTo(player.at + way), new Promise((done) => setTimeout(done, 1000 / player.reel.rate))]);
  }
}

function zoomTo(zoom) {
  player.zoom = Math.min(Math.max(zoom, 1), 8);
  player.centre = null;
  $("#zoom").value = player.zoom;
  stage.classList.toggle("zoomed", player.zoom > 1);
  draw();
}

function goToLoss(way) {
  const places = shownTraces().flatMap((trace) => trace.losses.map(([lost]) => nearest(lost)));
  const ahead = places.filter((at) => way * at > way * player.at).sort((a, b) => way * (a - b));
  if (ahead.length) goTo(ahead[0]);
}

function showPlayer(worst) {
  if (!playable.size) return;
  clearTimeout(player.remembering);
  $(".player").hidden = false;
  const asked = playable.has(chosen().get("target"));
  const name = asked ? chosen().get("target") : (player.target?.name ?? worst?.target ?? playable.keys().next().value);
  const isNew = player.target?.name !== name;
  if (isNew && player.playing) togglePlay();
  const { reel } = Object.assign(player, playable.get(name), isNew && { centre: null, followed: null });
  if (asked || isNew) player.at = nearest(asked ? Number(chosen().get("frame") ?? (reel.backward ? reel.length : 0)) || 0 : (worst?.lost ?? 0));
  offer($("#target"), [...playable].map(([key, one]) => [key, key + (one.reel.episode && ` (${one.reel.episode})`)]), name);
  const pictures = reel.pictures.filter((picture) => shownTrackers().includes(data.trackers[picture.tracker]));
  const titles = pictures.map((picture) => [picture.video, `${data.trackers[picture.tracker].label}: ${picture.name}`]);
  const before = $("#picture").selectedOptions[0]?.textContent;
  offer($("#picture"), [["", "the frame"], ...titles], titles.find(([, title]) => title === before)?.[0] ?? "");
  $("#picture-choice").hidden = !pictures.length;
  $("#scrub").max = reel.frames.length - 1;
  stage.style.setProperty("--aspect", reel.size[0] / reel.size[1]);
  showTimeline();
  draw();
}

const KEYS = {
  " ": togglePlay,
  ArrowLeft: (event) => goTo(player.at - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => goTo(player.at + (event.shiftKey ? 10 : 1)),
  Home: () => goTo(0),
  End: () => goTo(Infinity),
  n: () => goToLoss(1),
  p: () => goToLoss(-1),
  "+": () => zoomTo(player.zoom * 2),
  "=": () => zoomTo(player.zoom * 2),
  "-": () => zoomTo(player.zoom / 2),
};

// The keys work while the player is in view, except where they belong to a control.
addEventListener("keydown", (event) => {
  const { top, bottom } = stage.getBoundingClientRect();
  const isTheControls = event.target.matches("select, .scroll") || (event.key === " " && event.target.matches("button, input:not(#scrub), summary"));
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || !player.reel || isTheControls || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!$(".player").contains(event.target) && (bottom < 0 || top > innerHeight || ["Home", "End"].includes(event.key))) return;
  event.preventDefault();
  action(event);
});
addEventListener("resize", () => player.reel && draw());
stage.addEventListener("pointermove", (event) => {
  if (!event.buttons || player.zoom === 1) return;
  const [x, y, width, height] = player.view;
  const scale = width / stage.clientWidth;
  player.centre = [x + width / 2 - event.movementX * scale, y + height / 2 - event.movementY * scale];
  draw();
});
$("#play").addEventListener("click", togglePlay);
$("#back").addEventListener("click", () => goTo(player.at - 1));
$("#forward").addEventListener("click", () => goTo(player.at + 1));
$("#scrub").addEventListener("input", (event) => goTo(Number(event.target.value)));
$("#zoom").addEventListener("change", (event) => zoomTo(Number(event.target.value)));
$("#picture").addEventListener("change", draw);
$("#target").addEventListener("change", (event) => choose({ target: event.target.value, frame: null }));
