let serial = 0;

/** Gives the queued message. */
export async function enqueue(thread, text) {
  const params = { input: [{ type: 'text', text }], clientUserMessageId: `message-${++serial}` };
  return (await thread.request('thread/queue/add', params)).queuedSubmission;
}

export async function queuedTexts(thread) {
  return (await thread.request('thread/queue/list')).data.map(({ input }) => input[0].text);
}

/** The results of the thread's next turns. */
export function turnsEnded(thread, count) {
  const results = [];
  return new Promise((resolve) => {
    thread.on('turn', function listener({ result }) {
      if (results.push(result) < count) return;
      thread.off('turn', listener);
      resolve(Promise.all(results));
    });
  });
}
