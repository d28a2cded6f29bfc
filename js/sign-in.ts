import type { Channel } from './channel.js';
import { check, checkObject } from './errors.js';
import type { Prompts } from './prompts.js';
import type { SignInOptions } from './types/host.js';

interface Page {
  url: string;
  userCode: string;
}

export async function signIn(channel: Channel, prompts: Prompts, options: SignInOptions) {
  checkObject(options, 'options');
  const { signal, open, showCode, type = 'chatgpt', ...fields } = options as SignInOptions & Partial<Callbacks>;
  if (type === 'chatgpt') {
    check(typeof open === 'function', 'open', "a function that shows the URL in a browser, or a type such as 'apiKey'");
  } else if (type === 'chatgptDeviceCode') {
    check(typeof showCode === 'function', 'showCode', 'a function that shows { verificationUrl, userCode }');
  }
  const show = ({ url, userCode }: Page) =>
    type === 'chatgpt' ? open?.call(options, url) : showCode?.call(options, { verificationUrl: url, userCode });
  const key = channel.newKey();
  prompts.handlers.set(key, { openUrl: async (page: Page) => void (await show(page)) });
  try {
    return await channel.call('signIn', { type, ...fields }, { key, signal });
  } finally {
    prompts.handlers.delete(key);
  }
}

type Callbacks = Pick<Extract<SignInOptions, { open: unknown }>, 'open'> &
  Pick<Extract<SignInOptions, { showCode: unknown }>, 'showCode'>;
