/** The same choices for the same seed. */
export function seeded(seed) {
  let state = seed;
  const next = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return {
    below,
    pick: (list) => list[below(list.length)],
    chance: (probability) => next() < probability,
    shuffled: ([...list]) => Array.from({ length: list.length }, () => list.splice(below(list.length), 1)[0]),
  };
}
