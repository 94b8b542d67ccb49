import { element } from './dom.js';

const SPAN_MILLIS = 60_000;
const MARGIN = { left: 52, right: 2, top: 6, bottom: 18 };

/** The last minute of a few series, as lines on a canvas. A value that is not a number leaves a gap. */
export class Chart {
  #samples = [];
  #canvas;
  #legend;
  #series;
  #format;

  constructor(figure, series, format) {
    this.#canvas = figure.querySelector('canvas');
    this.#legend = figure.querySelector('.legend');
    this.#series = series;
    this.#format = format;
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  add(metrics) {
    const now = performance.now();
    const values = this.#series.map(series => (metrics ? series.read(metrics) : NaN));
    this.#samples = [...this.#samples.filter(sample => now - sample.time <= SPAN_MILLIS), { time: now, values }];
    this.#legend.replaceChildren(...this.#series.flatMap(({ label, colour }, index) =>
      (Number.isFinite(values[index]) ? [element('span', colour, `${label} ${this.#format(values[index])}`)] : [])));
    this.#draw();
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    this.#canvas.width = width * devicePixelRatio;
    this.#canvas.height = height * devicePixelRatio;
    const pen = this.#canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);

    const top = roundUp(Math.max(0, ...this.#samples.flatMap(sample => sample.values).filter(Number.isFinite)));
    const now = this.#samples.at(-1)?.time ?? 0;
    const x = time => width - MARGIN.right - ((now - time) / SPAN_MILLIS) * (width - MARGIN.left - MARGIN.right);
    const y = value => height - MARGIN.bottom - (value / top) * (height - MARGIN.top - MARGIN.bottom);

    pen.font = '11px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    pen.textAlign = 'right';
    for (const value of [0, top / 2, top]) {
      pen.fillStyle = this.#colour('line');
      pen.fillRect(MARGIN.left, Math.round(y(value)), width, 1);
      pen.fillStyle = this.#colour('faint');
      pen.fillText(this.#format(value), MARGIN.left - 8, y(value));
    }
    pen.fillText('now', width - MARGIN.right, height - 6);
    pen.textAlign = 'left';
    pen.fillText('a minute ago', MARGIN.left, height - 6);

    this.#series.forEach((series, index) => {
      for (const run of this.#runs(index)) {
        this.#drawRun(pen, series, run.map(sample => [x(sample.time), y(sample.values[index])]), y(0));
      }
    });
  }

  #runs(index) {
    const runs = [[]];
    for (const sample of this.#samples) {
      if (Number.isFinite(sample.values[index])) runs.at(-1).push(sample);
      else runs.push([]);
    }
    return runs.filter(run => run.length > 0);
  }

  #drawRun(pen, { colour, dashed, filled }, points, baseline) {
    pen.save();
    pen.strokeStyle = pen.fillStyle = this.#colour(colour);
    pen.lineWidth = dashed ? 1.25 : 2;
    pen.lineJoin = 'round';
    pen.setLineDash(dashed ? [4, 3] : []);
    pen.beginPath();
    points.forEach(point => pen.lineTo(...point));
    pen.stroke();
    if (filled) {
      pen.lineTo(points.at(-1)[0], baseline);
      pen.lineTo(points[0][0], baseline);
      pen.globalAlpha = 0.12;
      pen.fill();
    }
    pen.restore();
  }

  #colour(name) {
    return getComputedStyle(this.#canvas).getPropertyValue(`--${name}`);
  }
}

/** The next number that is round, and whose half is round too. */
function roundUp(value) {
  if (value === 0) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return [2, 4, 6, 8, 10].find(step => step * power >= value) * power;
}
