import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['**/*.test.js'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 20 } },
    // The package is tested as built, by Node's own loader.
    server: { deps: { external: [/\/lib\//] } },
  },
});
