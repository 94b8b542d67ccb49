import { getMetrics } from './api.js';
import { Chart } from './chart.js';
import { byId, element, setText, sleep } from './dom.js';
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

const isSet = name => metrics => metrics.get(name) > 0;
const isCutOff = metrics => metrics.get('cluster_serving') === 0 || metrics.get('cluster_role{role="candidate"}') === 1;

const ALERTS = [
  [isSet('disk_full'), 'The disk is full. Writes are refused until there is room; reads and deletes still work.'],
  [isSet('store_failed'), 'The store has failed, and refuses writes until it is restarted. The server’s log says why.'],
  [isSet('damaged_records_total'), 'The server has met damaged records. “tapekv verify” says which.'],
  [isCutOff, 'This member of the cluster takes no requests just now. “tapekv cluster status” says why.'],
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

export async function startDashboard({ onRecovery }) {
  const latencies = ['tcp', 'http'].flatMap(protocol => [latencyOf(protocol, 'p50', 0.5), latencyOf(protocol, 'p99', 0.99)]);
  const charts = [
    new Chart(byId('throughput'), [rateOf('tcp'), rateOf('http')], formatCount),
    new Chart(byId('latency'), latencies, formatSeconds),
  ];
  for (let wasDown = false; ; await sleep(POLL_MILLIS)) {
    const metrics = await getMetrics().catch(() => null);
    const isDown = !metrics || isCutOff(metrics);
    setText(byId('state'), isDown ? `Not ${metrics ? 'serving' : 'answering'}` : 'Live');
    byId('state').className = `pill ${isDown ? 'error' : 'good'}`;
    document.body.classList.toggle('offline', isDown);
    setText(byId('alerts'), ALERTS.filter(([applies]) => metrics && applies(metrics)).map(([, text]) => text).join(' '));
    if (metrics) showTiles(metrics);
    else byId('tiles').querySelectorAll('dd').forEach(figure => setText(figure, '–'));
    charts.forEach(chart => chart.add(metrics));
    if (wasDown && !isDown) onRecovery();
    wasDown = isDown;
  }
}

function showTiles(metrics) {
  const tiles = TILES.filter(tile => tile.read(metrics) !== undefined).map(({ label, read, format }) =>
    element('div', '', element('dt', '', label), element('dd', '', format(read(metrics)))));
  byId('tiles').replaceChildren(...tiles);
}
