// Seen from anywhere, a capsule is a line with round ends, so a 2D canvas can draw the creature.
const [canvas, button, slider, clock] = ["canvas", "button", "input", "output"].map(
  name => document.querySelector(`#player ${name}`));
const pen = canvas.getContext("2d");
const haze = motion.water ? "140,199,224" : "247,249,251";
const NEAR = 0.05;
let azimuth = motion.blocks.length ? -2 : -1.08, elevation = 0.37, distance = 2 * motion.span;
let playing = true, time = 0, last = null, eye, axes;
slider.max = motion.frames.length - 1;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const toFloor = ([x, y, z]) => [x * motion.tilt[0] + z * motion.tilt[1], y, z * motion.tilt[0] - x * motion.tilt[1]];
const view = point => axes.map(axis => dot(axis, point) - dot(axis, eye));
const focal = () => 1.25 * canvas.width;
const pixel = ([x, y, z]) => [canvas.width / 2 + focal() * x / z, canvas.height / 2 - focal() * y / z];

function polygon(corners, fill) {
  const seen = corners.map(view);
  pen.beginPath();
  seen.forEach((a, index) => {
    const b = seen[(index + 1) % seen.length], share = (NEAR - a[2]) / (b[2] - a[2]);
    if (a[2] >= NEAR) pen.lineTo(...pixel(a));
    if ((a[2] >= NEAR) !== (b[2] >= NEAR)) pen.lineTo(...pixel(a.map((v, n) => v + share * (b[n] - v))));
  });
  pen.fillStyle = fill;
  pen.fill();
}

function stroke(ends, radius, style, lift = 0) {
  const [a, b] = ends.map(view);
  if (Math.min(a[2], b[2]) < NEAR) return;
  const width = 4 * radius * focal() / (a[2] + b[2]);
  pen.beginPath();
  for (const [x, y] of [pixel(a), pixel(b)]) pen.lineTo(x, y - lift * width / 3);
  Object.assign(pen, {lineWidth: width * (1 - lift), lineCap: "round", strokeStyle: style});
  pen.stroke();
}

function drawGround([x, y], level) {
  const reach = Math.min(Math.ceil(3 * distance), 30), [i0, j0] = [Math.round(2 * x), Math.round(2 * y)];
  for (let i = i0 - reach; i <= i0 + reach; i++) for (let j = j0 - reach; j <= j0 + reach; j++) {
    const fade = 1 - Math.hypot(i - 2 * x, j - 2 * y) / reach;
    if ((i + j) % 2 && fade > 0) polygon([[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]].map(
      ([u, v]) => [u / 2, v / 2, level]), `rgba(60,70,80,${0.2 * fade})`);
  }
  const gap = (low, high, at) => Math.max(low - at, at - high, 0);
  const blocks = motion.blocks.filter(b => Math.hypot(gap(b[0], b[1], x), gap(b[2], b[3], y)) < reach / 2);
  blocks.sort((a, b) => gap(b[0], b[1], eye[0]) - gap(a[0], a[1], eye[0]) || gap(b[2], b[3], eye[1]) - gap(a[2], a[3], eye[1]));
  for (let [x0, x1, y0, y1, top] of blocks) {
    [y0, y1] = [Math.max(y0, y - reach / 2), Math.min(y1, y + reach / 2)];
    const u = eye[0] < x0 ? x0 : x1, v = eye[1] < y0 ? y0 : y1;
    polygon([[u, y0, 0], [u, y1, 0], [u, y1, top], [u, y0, top]], "#a89f8c");
    polygon([[x0, v, 0], [x1, v, 0], [x1, v, top], [x0, v, top]], "#bcb29d");
    if (top < eye[2]) polygon([[x0, y0, top], [x1, y0, top], [x1, y1, top], [x0, y1, top]], "#e2d6bd");
  }
}

function draw() {
  const index = Math.min(Math.floor(time * motion.rate + 1e-6), motion.frames.length - 1), frame = motion.frames[index];
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.width * 9 / 16);
  const [ca, sa, ce, se] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
  axes = [[-sa, ca, 0], [-ca * se, -sa * se, ce], [-ca * ce, -sa * ce, -se]].map(toFloor);
  const focus = toFloor(frame.focus), level = motion.water ? focus[2] - 0.9 : 0;
  eye = focus.map((v, n) => v - distance * axes[2][n]);
  pen.fillStyle = `rgb(${haze})`;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  drawGround(focus, level);

  const capsules = frame.parts.map((ends, n) => [ends.map(toFloor), motion.radii[n], motion.colours[n]]);
  if (frame.target) {
    const [x, y] = toFloor(frame.target), green = [38, 178, 76];
    capsules.push([[[x, y, 0], [x, y, 0.35]], 0.015, green], [[[x, y, 0.45], [x, y, 0.451]], 0.11, green]);
  }
  const below = ([x, y]) => [x, y, motion.blocks.find(b => b[0] <= x && x < b[1] && b[2] <= y && y < b[3])?.[4] ?? level];
  for (const [ends, radius] of capsules) stroke(ends.map(below), 0.8 * radius, "rgba(30,40,50,0.16)");
  const depth = ([[a, b]]) => view(a)[2] + view(b)[2];
  for (const [ends, radius, colour] of capsules.sort((a, b) => depth(b) - depth(a))) {
    for (let layer = 0; layer < 10; layer++) {
      stroke(ends, radius, `rgb(${colour.map(c => c * (0.62 + 0.05 * layer) + layer * layer / 3)})`, layer * 0.075);
    }
  }
  slider.value = index;
  clock.value = `${(index / motion.rate).toFixed(2)} s`;
}

function play(on) {
  playing = on;
  button.textContent = on ? "Pause" : "Play";
}

button.onclick = () => play(!playing);
slider.oninput = () => { play(false); time = slider.value / motion.rate; draw(); };
canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = event => {
  if (!event.buttons) return;
  azimuth -= event.movementX / 150;
  elevation = Math.min(Math.max(elevation + event.movementY / 150, 0.03), 1.55);
  draw();
};
canvas.onwheel = event => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  distance = Math.min(Math.max(distance * Math.exp(Math.sign(event.deltaY) / 10), 0.8 * motion.span), 8 * motion.span);
  draw();
};
window.onresize = draw;
requestAnimationFrame(function tick(now) {
  if (playing) {
    time = (time + (now - (last ?? now)) / 1000) % (motion.frames.length / motion.rate);
    draw();
  }
  last = now;
  requestAnimationFrame(tick);
});
