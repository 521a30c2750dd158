// Seen from anywhere, a capsule is a line with round ends and a box is three polygons, so a 2D canvas can draw the creature.
const [canvas, button, slider, clock] = ["canvas", "button", "input", "output"].map(name => player.querySelector(name));
const pen = canvas.getContext("2d");
const {camera, scenery} = motion;

const HEIGHT_PER_WIDTH = 9 / 16;
// Dark tiles and shadows are veils over the haze. The tiles fade out at a reach that grows with the camera's distance.
const TILE_COLOUR = [60, 70, 80], TILE_OPACITY = 0.2, TILES_PER_METRE_AWAY = 3, MOST_TILES = 30;
const SHADOW_COLOUR = [30, 40, 50], SHADOW_OPACITY = 0.16, SHADOW_WIDTH = 0.8;
// A capsule looks round as a stack of strokes, each narrower, higher and lighter than the last.
const LAYERS = 10, NARROWING = 0.075, RISE = 1 / 3, DARKEST = 0.62, LIGHTENING = 0.05, GLOSS = 1 / 3;
const LIGHT = [0.23, -0.32, 0.92], CAPTION_COLOUR = [40, 44, 52], LINES = 22;
// In pixels. A canvas may skip a line of no length, which is what a ball is.
const NUDGE = 0.01;
const PIXELS_PER_RADIAN = 150, ELEVATIONS = [0.03, 1.55];
const ZOOM_STEP = 0.1, DISTANCES = [0.8 * motion.span, 8 * motion.span];

let {azimuth, elevation, distance} = camera;
let playing = true, time = 0, last = null, eye, axes, focal, blocks;
slider.max = motion.frames.length - 1;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);
const gap = (value, range) => Math.abs(value - clamp(value, range));
const css = (colour, opacity = 1) => `rgba(${colour},${opacity})`;
const toFloor = ([x, y, z]) => [x * motion.tilt[0] + z * motion.tilt[1], y, z * motion.tilt[0] - x * motion.tilt[1]];
const view = point => axes.map(axis => dot(axis, point) - dot(axis, eye));
const pixel = ([x, y, z]) => [canvas.width / 2 + focal * x / z, canvas.height / 2 - focal * y / z];
const moved = (point, direction, distance = 1) => point.map((value, n) => value + distance * direction[n]);
const cross = (a, b) => [0, 1, 2].map(n => a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3]);
const scaled = (direction, size) => direction.map(value => value * size / Math.hypot(...direction));

function aimAt(focus, zoom) {
  const [cosA, sinA] = [Math.cos(azimuth), Math.sin(azimuth)];
  const [cosE, sinE] = [Math.cos(elevation), Math.sin(elevation)];
  const right = [-sinA, cosA, 0];
  const up = [-cosA * sinE, -sinA * sinE, cosE];
  const forward = [-cosA * cosE, -sinA * cosE, -sinE];
  axes = [right, up, forward].map(toFloor);
  eye = focus.map((value, n) => value - zoom * distance * axes[2][n]);
  focal = camera.focalLength * Math.min(canvas.width, canvas.height * camera.aspect);
}

function polygon(corners, fill) {
  const seen = corners.map(view);
  const inFront = point => point[2] >= camera.near;
  pen.beginPath();
  seen.forEach((a, index) => {
    const b = seen[(index + 1) % seen.length];
    if (inFront(a)) pen.lineTo(...pixel(a));
    if (inFront(a) !== inFront(b)) {
      const share = (camera.near - a[2]) / (b[2] - a[2]);
      pen.lineTo(...pixel(a.map((value, n) => value + share * (b[n] - value))));
    }
  });
  pen.fillStyle = fill;
  pen.fill();
}

function stroke(ends, radius, style, narrowing = 0) {
  const [a, b] = ends.map(view);
  if (Math.min(a[2], b[2]) < camera.near) return;
  const depth = (a[2] + b[2]) / 2;
  const width = 2 * radius * focal / depth;
  const rise = RISE * narrowing * width;
  const [[x0, y0], [x1, y1]] = [a, b].map(pixel);
  pen.beginPath();
  pen.moveTo(x0, y0 - rise);
  pen.lineTo(x1 + NUDGE, y1 - rise);
  Object.assign(pen, {lineWidth: width * (1 - narrowing), lineCap: "round", strokeStyle: style});
  pen.stroke();
}

function drawTiles(focus, level, reach) {
  const [x, y] = focus.map(value => value / scenery.tile);
  for (let i = Math.round(x) - reach; i <= Math.round(x) + reach; i++) {
    for (let j = Math.round(y) - reach; j <= Math.round(y) + reach; j++) {
      const fade = 1 - Math.hypot(i - x, j - y) / reach;
      if ((i + j) % 2 === 0 || fade <= 0) continue;
      const corners = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]];
      const onFloor = corners.map(([u, v]) => [u * scenery.tile, v * scenery.tile, level]);
      polygon(onFloor, css(TILE_COLOUR, TILE_OPACITY * fade));
    }
  }
}

function drawBlocks([x, y], reach) {
  const nearby = blocks.filter(({xs, ys}) => Math.hypot(gap(x, xs), gap(y, ys)) < reach);
  const farFirst = (a, b) => a.base - b.base || gap(eye[0], b.xs) - gap(eye[0], a.xs) || gap(eye[1], b.ys) - gap(eye[1], a.ys);
  const [acrossX, acrossY, acrossZ] = scenery.blockColours.map(colour => css(colour));
  for (const {xs: [x0, x1], ys, top, base} of nearby.sort(farFirst)) {
    const [y0, y1] = ys.map(side => clamp(side, [y - reach, y + reach]));
    const nearX = eye[0] < x0 ? x0 : x1;
    const nearY = eye[1] < y0 ? y0 : y1;
    polygon([[nearX, y0, base], [nearX, y1, base], [nearX, y1, top], [nearX, y0, top]], acrossX);
    polygon([[x0, nearY, base], [x1, nearY, base], [x1, nearY, top], [x0, nearY, top]], acrossY);
    if (top < eye[2]) polygon([[x0, y0, top], [x1, y0, top], [x1, y1, top], [x0, y1, top]], acrossZ);
  }
}

function solidsIn(frame, clip) {
  const parts = frame.parts.map((ends, n) => ({
    ends: ends.map(toFloor), radius: clip.radii[n], colour: clip.colours[n], width: frame.widths[n] && toFloor(frame.widths[n]),
  }));
  if (!frame.target) return parts;
  const [x, y] = toFloor(frame.target);
  const marker = scenery.targetCapsules.map(([bottom, top, radius]) => (
    {ends: [[x, y, bottom], [x, y, top]], radius, colour: scenery.targetColour}));
  return [...parts, ...marker];
}

function facesOf({ends: [start, end], radius, width}) {
  const along = moved(end, start, -1).map(value => value / 2);
  const centre = moved(start, along), halves = [along, width, scaled(cross(along, width), radius)];
  return halves.flatMap((half, n) => [-1, 1].map(sign => {
    const middle = moved(centre, half, sign), [u, v] = [halves[(n + 1) % 3], halves[(n + 2) % 3]];
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([a, b]) => moved(moved(middle, u, a), v, b));
    return {corners, normal: scaled(half, sign)};
  }));
}

function drawShadows(solids, level) {
  const blockAt = (x, y) => blocks.findLast(({xs, ys}) => gap(x, xs) === 0 && gap(y, ys) === 0);
  const groundBelow = ([x, y]) => [x, y, blockAt(x, y)?.top ?? level];
  const veil = css(SHADOW_COLOUR, SHADOW_OPACITY);
  for (const solid of solids) {
    if (!solid.width) stroke(solid.ends.map(groundBelow), SHADOW_WIDTH * solid.radius, veil);
    else for (const {corners, normal} of facesOf(solid)) if (normal[2] > 0) polygon(corners.map(groundBelow), veil);
  }
}

function drawBox(box) {
  for (const {corners, normal} of facesOf(box)) {
    const tone = DARKEST + LAYERS * LIGHTENING * (1 + dot(normal, LIGHT)) / 2;
    if (dot(normal, moved(eye, corners[0], -1)) > 0) polygon(corners, css(box.colour.map(channel => channel * tone)));
  }
}

function drawSolids(solids) {
  const depth = ({ends: [a, b]}) => view(a)[2] + view(b)[2];
  for (const solid of solids.sort((a, b) => depth(b) - depth(a))) {
    const {ends, radius, colour, width} = solid;
    if (width) drawBox(solid);
    else for (let layer = 0; layer < LAYERS; layer++) {
      const shade = colour.map(channel => channel * (DARKEST + LIGHTENING * layer) + GLOSS * layer ** 2);
      stroke(ends, radius, css(shade), NARROWING * layer);
    }
  }
}

// Rounding must not take the slider's own time back to the frame before.
const frameIndex = () => Math.min(Math.floor(time * motion.rate + 1e-6), motion.frames.length - 1);
const clipTimes = clip => ["findIndex", "findLastIndex"].map((find, n) => (motion.frames[find](frame => frame.clip === clip) + n) / motion.rate);

function draw() {
  const index = frameIndex();
  const frame = motion.frames[index], clip = motion.clips[frame.clip];
  blocks = clip.blocks.map(([x0, x1, y0, y1, top]) => ({xs: [x0, x1], ys: [y0, y1], top, base: top > clip.level ? clip.level : 0}));
  const focus = toFloor(frame.focus);
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.width * HEIGHT_PER_WIDTH);
  aimAt(focus, frame.zoom);

  pen.fillStyle = css(scenery.haze);
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const level = motion.water ? focus[2] - scenery.seabedBelowFocus : 0;
  const tiles = Math.min(Math.ceil(TILES_PER_METRE_AWAY * frame.zoom * distance), MOST_TILES);
  drawTiles(focus, level, tiles);
  drawBlocks(focus, tiles * scenery.tile);
  const solids = solidsIn(frame, clip);
  drawShadows(solids, level);
  drawSolids(solids);
  const size = canvas.height / LINES;
  Object.assign(pen, {fillStyle: css(CAPTION_COLOUR), font: `${size}px system-ui, sans-serif`});
  clip.caption.split("\n").forEach((line, n) => pen.fillText(line, size, size * (1.6 + 1.3 * n)));

  slider.value = index;
  clock.value = `${(index / motion.rate).toFixed(2)} s`;
}

function play(on) {
  playing = on;
  button.textContent = on ? "Pause" : "Play";
}

button.onclick = () => play(!playing);
slider.oninput = () => {
  play(false);
  time = slider.value / motion.rate;
  draw();
};
canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = event => {
  if (!event.buttons) return;
  azimuth -= event.movementX / PIXELS_PER_RADIAN;
  elevation = clamp(elevation + event.movementY / PIXELS_PER_RADIAN, ELEVATIONS);
  draw();
};
canvas.onwheel = event => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  distance = clamp(distance * Math.exp(ZOOM_STEP * Math.sign(event.deltaY)), DISTANCES);
  draw();
};
for (const link of document.querySelectorAll(`[data-player="${player.id}"]`)) {
  link.onclick = () => {
    [time] = clipTimes(Number(link.dataset.clip));
    play(true);
  };
}
window.addEventListener("resize", draw);
requestAnimationFrame(function tick(now) {
  if (playing) {
    const elapsed = (now - (last ?? now)) / 1000;
    const [start, end] = motion.staysOnClip ? clipTimes(motion.frames[frameIndex()].clip) : [0, motion.frames.length / motion.rate];
    time = start + (time - start + elapsed) % (end - start);
    draw();
  }
  last = now;
  requestAnimationFrame(tick);
});
