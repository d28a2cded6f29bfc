// A row has a name, a figure for each client, and perhaps a target that it meets or misses.
const PEERS = { usual: '(a)', tuned: '(b)', best: '(c)' };

const info = (name, figures) => ({ name, ...figures });
const below = (name, figures, limit) => ({ name, ...figures, target: `under ${limit}`, isMet: figures.host < limit });

function timesLess(name, figures, factors) {
  const target = Object.entries(factors)
    .map(([peer, factor]) => `${factor > 1 ? `${factor}x ` : ''}less than ${PEERS[peer]}`)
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

/** Rows for a table of their own. `groups` gives each figure's values by column, under an ending for the columns' names. */
function inColumns(title, groups) {
  const [first] = Object.values(groups);
  const columns = [...new Set(Object.values(first).toSorted(byMostColumns).flatMap(Object.keys))];
  const cellsOf = (name) =>
    Object.entries(groups).flatMap(([ending, all]) =>
      columns.map((column) => [column + ending, all[name][column] ?? null]),
    );
  return Object.keys(first).map((name) => ({ name, title, cells: Object.fromEntries(cellsOf(name)) }));
}

const byMostColumns = (one, other) => Object.keys(other).length - Object.keys(one).length;
const short = (value) => (value >= 100 ? value.toFixed(0) : String(Number(value.toFixed(value >= 10 ? 0 : 1))));
const line = (cells) => `| ${cells.join(' | ')} |`;

function headOf({ title, cells }) {
  if (!cells)
    return `${line(['Work', 'codex-host', '(a) usual', '(b) tuned', '(c) best', 'Target'])}\n|---|--:|--:|--:|--:|---|`;
  return `${line([title, ...Object.keys(cells)])}\n|---|${'--:|'.repeat(Object.keys(cells).length)}`;
}

function asMarkdown({ name, cells, host, usual, tuned, best, target = '', isMet }) {
  if (cells) return line([name, ...Object.values(cells).map((value) => (value === null ? '' : short(value)))]);
  // Memory is too noisy for one.
  const hasRatio = !name.includes('MiB', name.lastIndexOf(','));
  const peer = (value) =>
    value === undefined ? '' : short(value) + (hasRatio ? ` (${(value / host).toFixed(1)}x)` : '');
  return line([
    name,
    short(host),
    peer(usual),
    peer(tuned),
    peer(best),
    target && `${target}: ${isMet ? 'met' : '**missed**'}`,
  ]);
}

module.exports = { asMarkdown, atMost, below, headOf, inColumns, info, timesLess };
