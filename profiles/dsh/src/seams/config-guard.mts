import type { Context } from '@deepseek-ai/cordis';

/** The state of a Cordis plugin that has loaded. */
const ACTIVE = 2;

/** DSH has a row's new configuration checked before it saves it. It saves nothing if `objectionTo` gives a reason. */
export function guardConfig<Config>(
  ctx: Context,
  row: string,
  objectionTo: (config: Partial<Config>) => string | undefined,
): void {
  ctx.on(
    'internal/config',
    function (_, next) {
      const config = next();
      const objection = this.entry?.options.name === row && this.state === ACTIVE && objectionTo(Object(config));
      if (objection) throw new Error(objection);
      return config;
    },
    { global: true },
  );
}
