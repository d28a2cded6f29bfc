import { expect, test } from 'vitest';
import { fixture } from '../support/scratch.js';
import { compile } from '../support/typescript.js';

test('right uses compile, and wrong ones do not', () => {
  expect(compile([fixture('type-checks.mts')], '--noEmit')).toEqual({ status: 0, errors: '' });
});
