// Plays one drive: the top view, the camera and the cursors of the plots all follow the scrubber.

const KMH_PER_MPS = 3.6;
const STRIP_FRAMES = 6;
const IMAGE_LIFE = 1; // s; an older frame would be taken for the present
const PLOT_MARGIN = { l: 44, r: 8, t: 4, b: 22 };

class Player {
  constructor(root, drive) {
    this.root = root;
    this.drive = drive;
    this.view = new TopView(this.find("canvas"), drive);
    this.scrubber = Object.assign(this.find("input"), { min: drive.start, max: drive.end, value: drive.failure });
    this.animation = null;
    this.scrubber.addEventListener("input", () => this.seek(this.step));
    this.find(".play").addEventListener("click", () => (this.animation ? this.pause() : this.play()));
    this.find(".to-failure").addEventListener("click", () => this.seek(drive.failure));
    this.drawPlots();
    this.find(".strip")?.append(...this.stripFrames().map((image) => this.thumbnail(image)));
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

  seek(step) {
    this.pause();
    this.show(step);
  }

  /** At the failure or the end, it plays the whole drive. */
  play() {
    const { start, end, failure, rate } = this.drive;
    const from = [failure, end].includes(this.step) ? start : this.step;
    const began = performance.now();
    const advance = () => {
      this.show(Math.min(from + Math.floor(((performance.now() - began) / 1000) * rate), end));
      if (this.step === end) this.pause();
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
    const { start, end, track } = this.drive;
    const speed = track[step - start][3] * KMH_PER_MPS;
    this.scrubber.value = step;
    this.view.draw(step);
    this.find("output").textContent = `${this.seconds(step).toFixed(1)} s, ${Math.round(speed)} km/h`;
    for (const cursor of this.root.querySelectorAll(".cursor")) {
      const width = cursor.parentElement.clientWidth - PLOT_MARGIN.l - PLOT_MARGIN.r;
      cursor.style.left = `${PLOT_MARGIN.l + (width * (step - start)) / (end - start)}px`;
    }
    if (this.drive.images.length) this.showImage(step);
  }

  showImage(step) {
    const image = this.drive.images.findLast((kept) => kept.step <= step && this.seconds(step - kept.step) <= IMAGE_LIFE);
    const picture = this.find(".camera img");
    picture.hidden = !image;
    if (image && picture.src !== image.url) picture.src = image.url;
  }

  stripFrames() {
    const { images } = this.drive;
    const count = Math.min(STRIP_FRAMES, images.length);
    const spacing = (images.length - 1) / Math.max(count - 1, 1);
    return Array.from({ length: count }, (_, index) => images[Math.round(index * spacing)]);
  }

  thumbnail({ step, url }) {
    const time = `${this.seconds(step).toFixed(1)} s`;
    const button = element("button");
    button.append(Object.assign(new Image(), { src: url, alt: `The camera at ${time}` }), element("span", time));
    button.addEventListener("click", () => this.seek(step));
    return button;
  }

  drawPlots() {
    const { start, track, snapshots } = this.drive;
    const line = (name, x, y, shade) => ({ name, x, y, mode: "lines", line: { color: colour(shade), width: 2 } });
    const times = track.map((_, index) => this.seconds(start + index));
    const speeds = track.map(([, , , speed]) => speed * KMH_PER_MPS);
    const gapTimes = snapshots.map((shot) => this.seconds(shot.step));
    const gap = (name, shade) => line(name, gapTimes, snapshots.map((shot) => shot[name]), shade);
    this.drawPlot(".speed", "km/h", [line("speed", times, speeds, "ego")]);
    this.drawPlot(".gap", "m", [gap("nearest", "sample"), gap("ahead", "hazard")]);
  }

  drawPlot(selector, unit, traces) {
    const { start, end, failure } = this.drive;
    const at = this.seconds(failure);
    const mark = { color: colour("failed"), width: 1.5, dash: "dot" };
    plot(this.find(selector), traces, {
      margin: { ...PLOT_MARGIN, autoexpand: false },
      showlegend: false,
      hovermode: "x",
      xaxis: axis("", { range: [this.seconds(start), this.seconds(end)], ticksuffix: " s", showgrid: false }),
      yaxis: axis(unit, { rangemode: "tozero", hoverformat: ".1f", nticks: 4 }),
      shapes: [{ type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1, line: mark }],
    });
  }
}
