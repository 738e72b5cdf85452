// A drive from above, with north up and the ego in the middle. Drawing is in metres.

const VIEW_METRES = 40; // across the shorter side, at least
const VIEW_PER_KMH = 0.7; // m
const SCALE_BAR = 10; // m
const SMALLEST_ACTOR = 1.1; // m; a smaller one would be hard to see
const LIGHT_COLOURS = ["light-red", "light-yellow", "light-green"]; // by LightState

// How each class looks. Its marks are in hundredths of its length and width, from its middle, with x forwards.
const RIDER = "M-45,0H45M22,-45V45";
const LOOKS = {
  car: { rounding: 0.3, marks: "M22,-36L10,-30V30L22,36ZM-30,-32V32" },
  van: { rounding: 0.18, marks: "M36,-38L26,-34V34L36,38Z" },
  truck: { rounding: 0.05, marks: "M42,-38V38M26,-50V50M22,-50V50" },
  bus: { rounding: 0.1, marks: "M45,-40V40M-42,-28H36M-42,28H36" },
  motorbike: { rounding: 0.5, marks: `${RIDER}M-15,-30V30` },
  bicycle: { rounding: 0.5, marks: RIDER },
  adult: { rounding: 0.5, marks: "M0,-35V35" },
  child: { rounding: 0.5, marks: "M0,-15V15" },
  animal: { rounding: 0.4, marks: "M-35,0H20M20,-25L40,0L20,25" },
  cone: { rounding: 0, marks: "M-25,-25L25,0L-25,25Z" },
  barrier: { rounding: 0, marks: "M-50,-50L50,-17M-50,-17L50,17M-50,17L50,50" },
  debris: { rounding: 0.1, marks: "M-30,-30L30,30M-30,30L30,-30" },
};

class TopView {
  constructor(canvas, drive) {
    const { lights, ...layers } = DATA.towns[drive.town];
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.drive = drive;
    this.layers = Object.fromEntries(Object.entries(layers).map(([layer, path]) => [layer, new Path2D(path)]));
    this.lights = lights.map((path) => new Path2D(path));
    this.route = new Path2D(drive.route);
  }

  draw(step) {
    const { canvas, pen, drive } = this;
    const [x, y, yaw] = ["x", "y", "yaw"].map((name) => drive.track[name][step - drive.start]);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const scale = Math.min(canvas.width, canvas.height) / Math.max(VIEW_METRES, VIEW_PER_KMH * Math.max(...drive.speed));
    pen.setTransform(scale, 0, 0, -scale, canvas.width / 2 - x * scale, canvas.height / 2 + y * scale);
    this.labels = [];
    this.drawTown();
    this.drawTrail(step);
    this.drawActor("ego", x, y, yaw, ...drive.body);
    this.drawSurroundings(step); // Over the ego, which would hide a pedestrian that it hits.
    this.drawInfractions(step);
    this.drawLabels(x, y);
    this.drawScale(scale / devicePixelRatio);
  }

  fill(path, name) {
    this.pen.fillStyle = colour(name);
    this.pen.fill(path);
  }

  stroke(path, name, width, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour(name), lineWidth: width });
    this.pen.setLineDash(dashes);
    this.pen.stroke(path);
  }

  drawTown() {
    const { layers } = this;
    for (const name of ["pavements", "roads"]) {
      this.fill(layers[name], name);
      this.stroke(layers[name], name, 0.2); // Closes the seams between lanes.
    }
    this.fill(layers.crosswalks, "crosswalks");
    this.fill(layers.scenery, "scenery");
    this.stroke(layers.solid, "paint", 0.15);
    this.stroke(layers.broken, "paint", 0.15, [3, 3]);
    this.stroke(layers.stops, "paint", 0.6);
    this.stroke(this.route, "route", 1.8);
  }

  drawTrail(step) {
    const trail = new Path2D();
    const { x, y } = this.drive.track;
    for (let at = 0; at <= step - this.drive.start; at++) trail.lineTo(x[at], y[at]);
    this.stroke(trail, "ego", 0.3);
  }

  /** Snapshots are several steps apart, so actors are moved evenly from one to the next. */
  drawSurroundings(step) {
    const index = this.drive.snapshots.findLastIndex((shot) => shot.step <= step);
    if (index < 0) return;
    const [last, next = last] = this.drive.snapshots.slice(index, index + 2);
    const share = next === last ? 0 : (step - last.step) / (next.step - last.step);
    const coming = new Map(next.actors.map((actor) => [actor[0], actor]));
    this.lights.forEach((line, light) => this.stroke(line, LIGHT_COLOURS[last.lights[light]] ?? "paint", 0.8));
    for (const actor of last.actors) {
      const [id, x, y, yaw] = actor;
      const [, nextX, nextY, nextYaw] = coming.get(id) ?? actor;
      const { role, shape, name } = this.drive.cast[id];
      const place = [x + share * (nextX - x), y + share * (nextY - y)];
      const turn = Math.atan2(Math.sin(nextYaw - yaw), Math.cos(nextYaw - yaw));
      this.drawActor(role, ...place, yaw + share * turn, ...shape);
      if (name) this.labels.push([name === shape[2] ? name : `${name} (${shape[2]})`, ...place, shape[1]]);
    }
  }

  drawActor(role, x, y, yaw, trueLength, trueWidth, actorClass) {
    const [length, width] = [trueLength, trueWidth].map((size) => Math.max(size, SMALLEST_ACTOR));
    const { rounding, marks } = LOOKS[actorClass];
    const body = new Path2D();
    body.roundRect(-length / 2, -width / 2, length, width, rounding * Math.min(length, width));
    const details = new Path2D();
    details.addPath(new Path2D(marks), new DOMMatrix().scale(length / 100, width / 100));
    this.pen.save();
    this.pen.translate(x, y);
    this.pen.rotate(yaw);
    this.fill(body, role);
    this.stroke(body, "paint", 0.1);
    this.stroke(details, "paint", 0.12);
    this.pen.restore();
  }

  /** The names of the scripted actors, the nearest first. Text is drawn in pixels, since the map's y axis points up. */
  drawLabels(egoX, egoY) {
    const { pen } = this;
    const toPixels = pen.getTransform();
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, { font: `11px ${STYLE.fontFamily}`, strokeStyle: colour("card"), lineWidth: 3, lineJoin: "round" });
    pen.setLineDash([]);
    pen.fillStyle = colour("ink");
    const away = ([, x, y]) => Math.hypot(x - egoX, y - egoY);
    const taken = [];
    for (const [text, x, y, width] of this.labels.sort((a, b) => away(a) - away(b))) {
      const corner = toPixels.transformPoint({ x: x + width / 2 + 1.5, y: y + width / 2 + 1 });
      const at = [corner.x / devicePixelRatio, corner.y / devicePixelRatio];
      const box = new DOMRect(...at, pen.measureText(text).width, 13);
      if (taken.some((other) => box.left < other.right && other.left < box.right && Math.abs(box.y - other.y) < box.height)) continue;
      taken.push(box);
      pen.strokeText(text, ...at);
      pen.fillText(text, ...at);
    }
  }

  drawInfractions(step) {
    for (const { place, time } of this.drive.marks.filter((mark) => mark.place)) {
      const ring = new Path2D();
      ring.arc(...place, 4, 0, 2 * Math.PI);
      const happened = Math.round(time * this.drive.rate) <= step;
      this.stroke(ring, "light-red", happened ? 0.35 : 0.15, happened ? [] : [0.6, 0.6]);
    }
  }

  drawScale(pixelsPerMetre) {
    const { pen, canvas } = this;
    const [width, top] = [SCALE_BAR * pixelsPerMetre, canvas.clientHeight - 30];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.fill(new Path2D(`M8,${top}h${width + 48}v22H8Z`), "card");
    this.stroke(new Path2D(`M14,${top + 8}v5h${width}v-5`), "muted", 1.5);
    Object.assign(pen, { fillStyle: colour("muted"), font: `11px ${STYLE.fontFamily}` });
    pen.fillText(`${SCALE_BAR} m`, width + 20, top + 15);
  }
}
