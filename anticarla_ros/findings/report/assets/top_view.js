// A drive from above, with north up and the ego in the middle. Drawing is in metres.

const VIEW_METRES = 52; // across the shorter side
const SCALE_BAR = 10; // m
const SMALLEST_ACTOR = 1.1; // m; a pedestrian at true size would be a speck
const LIGHT_COLOURS = ["light-red", "light-yellow", "light-green"]; // by LightState

class TopView {
  constructor(canvas, drive) {
    const { name, lights, ...layers } = DATA.towns[drive.town];
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.drive = drive;
    this.layers = Object.fromEntries(Object.entries(layers).map(([layer, path]) => [layer, new Path2D(path)]));
    this.lights = lights.map((path) => new Path2D(path));
    this.route = new Path2D(drive.route);
  }

  draw(step) {
    const { canvas, pen, drive } = this;
    const [x, y, yaw] = drive.track[step - drive.start];
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const scale = Math.min(canvas.width, canvas.height) / VIEW_METRES;
    pen.setTransform(scale, 0, 0, -scale, canvas.width / 2 - x * scale, canvas.height / 2 + y * scale);
    this.drawTown();
    this.drawTrail(step);
    this.drawSurroundings(step);
    this.drawBox("ego", x, y, yaw, ...drive.body);
    this.drawInfractions(step);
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
    for (const [x, y] of this.drive.track.slice(0, step - this.drive.start + 1)) trail.lineTo(x, y);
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
      const [id, role, x, y, ...shape] = actor;
      const [, , nextX, nextY] = coming.get(id) ?? actor;
      this.drawBox(role, x + share * (nextX - x), y + share * (nextY - y), ...shape);
    }
  }

  drawBox(role, x, y, yaw, trueLength, trueWidth) {
    const [length, width] = [trueLength, trueWidth].map((size) => Math.max(size, SMALLEST_ACTOR));
    const body = new Path2D();
    body.roundRect(-length / 2, -width / 2, length, width, SMALLEST_ACTOR / 2);
    this.pen.save();
    this.pen.translate(x, y);
    this.pen.rotate(yaw);
    this.fill(body, role);
    this.stroke(body, "paint", 0.12);
    if (length > 2 * SMALLEST_ACTOR) this.stroke(new Path2D("M0.5,-0.5L1.2,0L0.5,0.5"), "paint", 0.2);
    this.pen.restore();
  }

  drawInfractions(step) {
    for (const { x, y, time } of this.drive.infractions) {
      const ring = new Path2D();
      ring.arc(x, y, 4, 0, 2 * Math.PI);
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
