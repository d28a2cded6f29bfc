// A row has a name, a figure for each client, and perhaps a target that it meets or misses.
const PEERS = { usual: '(a)', tuned: '(b)' };

const info = (name, figures) => ({ name, ...figures });
const below = (name, figures, limit) => ({ name, ...figures, target: `under ${limit}`, isMet: figures.host < limit });

function timesLess(name, figures, factors) {
  const target = Object.entries(factors)
    .map(([peer, factor]) => `${factor}x less than ${PEERS[peer]}`)
    .join(', ');
  return {
    name,
    ...figures,
    target,
    isMet: Object.entries(factors).every(([peer, factor]) => figures[peer] / figures.host >= factor),
  };
}

function atMost(name, figures, { times = 1, plus = 0 }) {
  const target = plus ? `within ${plus} of (b)` : `within ${times}x of (b)`;
  return { name, ...figures, target, isMet: figures.host <= figures.tuned * times + plus };
}

function asMarkdown({ name, host, usual, tuned, target = '', isMet }) {
  const short = (value) => (value >= 100 ? value.toFixed(0) : String(Number(value.toFixed(value >= 10 ? 0 : 1))));
  // Memory is too noisy for one.
  const hasRatio = !name.includes('MiB', name.lastIndexOf(','));
  const peer = (value) =>
    value === undefined ? '' : short(value) + (hasRatio ? ` (${(value / host).toFixed(1)}x)` : '');
  return `| ${[name, short(host), peer(usual), peer(tuned), target && `${target}: ${isMet ? 'met' : '**missed**'}`].join(' | ')} |`;
}

module.exports = { asMarkdown, atMost, below, info, timesLess };
