import { getMetrics } from './api.js';
import { Chart } from './chart.js';
import { byId, element } from './dom.js';
import { formatBytes, formatCount, formatSeconds } from './format.js';

const POLL_MILLIS = 1000;
const ROLES = ['leader', 'follower', 'candidate', 'joining', 'starting'];

const ofProtocol = (metrics, name, protocol) => metrics.get(`${name}{protocol="${protocol}"}`);
const ofBoth = (metrics, name) => ofProtocol(metrics, name, 'tcp') + ofProtocol(metrics, name, 'http');

/** A tile whose figure the server does not report is left out. */
const TILES = [
  { label: 'Keys', read: metrics => metrics.get('keys'), format: formatCount },
  { label: 'Live data', read: metrics => metrics.get('live_bytes'), format: formatBytes },
  { label: 'Dead data', read: metrics => metrics.get('dead_bytes'), format: formatBytes },
  { label: 'Connections', read: metrics => ofBoth(metrics, 'connections'), format: formatCount },
  { label: 'Errors', read: metrics => ofBoth(metrics, 'errors_total'), format: formatCount },
  { label: 'Backlog', read: metrics => metrics.get('actor_backlog'), format: formatCount },
  { label: 'Role', read: metrics => ROLES.find(role => metrics.get(`cluster_role{role="${role}"}`)), format: String },
  { label: 'Lag (entries)', read: metrics => metrics.get('cluster_lag_entries'), format: formatCount },
];

const rateOf = protocol => ({
  label: protocol.toUpperCase(),
  colour: protocol,
  filled: true,
  read: metrics => ofProtocol(metrics, 'requests_per_second', protocol),
});

const latencyOf = (protocol, label, quantile) => ({
  label: `${protocol.toUpperCase()} ${label}`,
  colour: protocol,
  dashed: quantile === 0.5,
  read: metrics => metrics.get(`request_seconds{protocol="${protocol}",quantile="${quantile}"}`),
});

export async function startDashboard() {
  const latencies = ['tcp', 'http'].flatMap(protocol => [latencyOf(protocol, 'p50', 0.5), latencyOf(protocol, 'p99', 0.99)]);
  const charts = [
    new Chart(byId('throughput'), [rateOf('tcp'), rateOf('http')], formatCount),
    new Chart(byId('latency'), latencies, formatSeconds),
  ];
  for (;;) {
    const metrics = await getMetrics().catch(() => null);
    byId('state').textContent = metrics ? 'Live' : 'Not answering';
    byId('state').className = `pill ${metrics ? 'good' : 'error'}`;
    if (metrics) showTiles(metrics);
    charts.forEach(chart => chart.add(metrics));
    await new Promise(resume => setTimeout(resume, POLL_MILLIS));
  }
}

function showTiles(metrics) {
  const tiles = TILES.filter(tile => tile.read(metrics) !== undefined).map(({ label, read, format }) =>
    element('div', '', element('dt', '', label), element('dd', '', format(read(metrics)))));
  byId('tiles').replaceChildren(...tiles);
}
