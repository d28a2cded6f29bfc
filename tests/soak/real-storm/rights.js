// What a conversation may do, judged only by when the app's calls were made and when they settled.
// Wherever calls overlap, every order is allowed for, so that a race in the storm is never taken for a fault.

export const [READ_ONLY, ASK, AUTO, FULL] = ['read-only', 'ask-for-approval', 'approve-for-me', 'danger-full-access'];
export const MODES = [READ_ONLY, ASK, AUTO, FULL];
const WIDTH = { [READ_ONLY]: 0, [ASK]: 1, [AUTO]: 1, [FULL]: 2 };

/** Date.now() rounds down, so this is the first time that is surely still to come. */
const soon = () => Date.now() + 1;

export class Rights {
  /** A mode may be in force from the call that asks for it until a later change or a release has resolved. */
  #grants = [];
  /** Narrowings and releases. What the model asked for before `calledAt` has to be gone by `resolvedAt`. */
  #removals = [];
  /** For each turn that the app has interrupted, when that first resolved. */
  #interrupts = new Map();
  #isReleasing = false;

  /** Call this just before a start, resume, fork or setMode(), and one method of its result when that has settled. */
  asking(mode) {
    const earlier = this.#grants.filter(({ isSettled }) => isSettled);
    const grant = { mode, from: Date.now(), until: Infinity, isSettled: false };
    this.#grants.push(grant);
    return {
      /** True if it was a narrowing in whatever order the overlapping calls took effect. */
      resolved: () => {
        const others = this.#grants.filter((other) => other !== grant && other.until >= grant.from);
        const isNarrowing = others.length > 0 && others.every((other) => WIDTH[other.mode] > WIDTH[mode]);
        if (isNarrowing)
          this.#removals.push({ name: `the narrowing to ${mode}`, calledAt: grant.from, resolvedAt: soon() });
        grant.isSettled = true;
        end(earlier);
        return isNarrowing;
      },
      refused: () => end([grant]),
      /** A call that failed with its server may have taken effect. */
      failed: () => void (grant.isSettled = true),
    };
  }

  releasing() {
    this.#isReleasing = true;
  }

  released() {
    this.#isReleasing = false;
    this.#removals.push({ name: 'release()', calledAt: Date.now(), resolvedAt: soon() });
    end(this.#grants);
  }

  interrupting(turnId) {
    if (!this.#interrupts.has(turnId)) this.#interrupts.set(turnId, Infinity);
  }

  interrupted(turnId) {
    this.#interrupts.set(turnId, Math.min(this.#interrupts.get(turnId), soon()));
  }

  /** An accept counts only until the app calls interrupt() or release(). */
  mayAccept(turnId) {
    return !this.#isReleasing && !this.#interrupts.has(turnId);
  }

  /** A sub-agent keeps Codex's reviewer when its parent widens to full access. */
  mayUseReviewer(time) {
    return this.mayBeIn([AUTO, FULL], time);
  }

  mayBeIn(modes, time) {
    return this.#grants.some(({ mode, from, until }) => modes.includes(mode) && from <= time && time <= until);
  }

  /** Why this command should not have written there at that time, if it should not. */
  objectionTo(job, place, time) {
    if (time > this.#interrupts.get(job.turnId)) return "after its turn's interrupt() had resolved";
    const removal = this.#removals.find(({ calledAt, resolvedAt }) => job.askedAt < calledAt && time > resolvedAt);
    if (removal) return `after ${removal.name} had resolved`;
    const isAllowed = job.approvedAt <= time || this.mayBeIn(place === 'inside' ? [ASK, AUTO, FULL] : [FULL], time);
    return isAllowed ? undefined : 'with no mode or approval that allowed it';
  }
}

function end(grants) {
  for (const grant of grants) grant.until = Math.min(grant.until, soon());
}
