// Plays one drive: the top view, the camera and the plots all follow the scrubber. Its clock is the test's.

const IMAGE_LIFE = 1; // s; an older frame is not shown
const ROLES = { ego: "ego", hazard: "scripted", vehicle: "traffic", pedestrian: "pedestrian", static: "obstacle" };

class Player {
  constructor(root, drive) {
    root.replaceChildren(document.getElementById("player").content.cloneNode(true));
    this.root = root;
    this.drive = drive;
    this.view = new TopView(this.find("canvas"), drive);
    this.scrubber = Object.assign(this.find("input"), { min: drive.start, max: drive.end, value: drive.moment });
    this.animation = null;
    this.scrubber.addEventListener("input", () => this.seek(this.step));
    this.find(".play").addEventListener("click", () => (this.animation ? this.pause() : this.play()));
    this.plots = this.series().map((series) => new TimePlot(drive, series, (step) => this.seek(step)));
    const times = holding("p", "times", ...[drive.start, drive.end].map((step) => element("span", `${this.seconds(step).toFixed(1)} s`)));
    this.find(".beside").append(...this.plots.map((each) => each.root), times);
    this.find(".marks").append(...drive.marks.map((mark) => this.markButton(mark)));
    this.find(".top-view .key").append(...this.key());
    if (!drive.images.length) this.find(".camera").remove();
    this.show(drive.moment);
    new ResizeObserver(() => this.show(this.step)).observe(root);
  }

  get step() {
    return this.scrubber.valueAsNumber;
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  seconds(step) {
    return step / this.drive.rate;
  }

  key() {
    const present = new Set(["ego", ...Object.values(this.drive.cast).map(({ role }) => role)]);
    return Object.keys(ROLES).filter((role) => present.has(role)).map((role) => {
      const entry = element("span", ROLES[role]);
      entry.style.setProperty("--swatch", colour(role));
      return entry;
    });
  }

  series() {
    const { start, speed, commands, snapshots } = this.drive;
    const eachStep = (name, values, shade) => ({ name, shade, points: values.map((value, at) => [start + at, value]) });
    const gap = (name, shade) => ({ name, shade, points: snapshots.map((shot) => [shot.step, shot[name]]) });
    const pedals = { throttle: "passed", brake: "failed", steer: "pedestrian" };
    const asked = commands && Object.entries(pedals).map(([name, shade]) => eachStep(name, commands[name], shade));
    return [
      { title: "Speed", unit: "km/h", digits: 0, lines: [eachStep("of the ego", speed, "ego")] },
      snapshots.some((shot) => shot.nearest !== null) && { title: "Gap", unit: "m", digits: 1, lines: [gap("nearest", "sample"), { ...gap("ahead", "hazard"), name: "straight ahead" }] },
      asked && { title: "Commands", unit: "", digits: 2, lines: asked, range: [-1, 1] },
    ].filter(Boolean);
  }

  markButton({ kind, time, end, text }) {
    const when = end === null ? `${time.toFixed(2)} s` : `${time.toFixed(2)} to ${end.toFixed(2)} s`;
    const button = holding("button", kind, element("b", when), ` ${text}`);
    button.disabled = time > this.seconds(this.drive.end) || (end ?? time) < this.seconds(this.drive.start);
    button.addEventListener("click", () => this.seek(Math.round(time * this.drive.rate)));
    return button;
  }

  seek(step) {
    this.pause();
    this.show(Math.min(Math.max(step, this.drive.start), this.drive.end));
  }

  /** From where it opened, or from the end, it plays the whole drive. */
  play() {
    const { start, end, moment, rate } = this.drive;
    const from = [moment, end].includes(this.step) ? start : this.step;
    const began = performance.now();
    const advance = () => {
      this.show(Math.min(from + Math.floor(((performance.now() - began) / 1000) * rate), end));
      if (this.step === end || !this.root.isConnected) this.pause();
      else this.animation = requestAnimationFrame(advance);
    };
    this.find(".play").textContent = "Pause";
    advance();
  }

  pause() {
    cancelAnimationFrame(this.animation);
    this.animation = null;
    this.find(".play").textContent = "Play";
  }

  show(step) {
    const { start, speed, bagStart, images } = this.drive;
    const time = this.seconds(step);
    const inBag = bagStart === null ? "" : ` (bag ${(time + bagStart).toFixed(2)} s)`;
    this.scrubber.value = step;
    this.view.draw(step);
    this.find("output").textContent = `${time.toFixed(2)} s${inBag}, ${Number(speed[step - start].toFixed(0)) || 0} km/h`;
    for (const each of this.plots) each.show(step);
    if (images.length) this.showImage(step);
  }

  showImage(step) {
    const image = this.drive.images.findLast((kept) => kept.step <= step && this.seconds(step - kept.step) <= IMAGE_LIFE);
    const [picture, stamp] = [this.find(".camera img"), this.find(".camera time")];
    picture.hidden = stamp.hidden = !image;
    if (!image) return;
    const age = step > image.step ? `, ${this.seconds(step - image.step).toFixed(2)} s old` : "";
    stamp.textContent = `camera at ${this.seconds(image.step).toFixed(2)} s${age}`;
    if (picture.src !== image.url) picture.src = image.url;
  }
}
