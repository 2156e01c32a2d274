// Errors that reach the caller with a status. The host's refusals are thrown as these too.

/** Its message gives the cause and the fix. Extend it for another status and code. */
export class Failure extends Error {
  status = 500;
  code = "failed";
}

/** An argument is malformed. */
export class Invalid extends Failure {
  status = 400;
  code = "invalid";
}

/** The plugin lacks a permission, or the session's posture forbids it. */
export class Denied extends Failure {
  status = 403;
  code = "denied";
}

/** The session, entry or file does not exist. */
export class NotFound extends Failure {
  status = 404;
  code = "not-found";
}

/** The request is sound, but not in the state that its target is in. */
export class Conflict extends Failure {
  status = 409;
  code = "conflict";
}

/** A size is past its limit. */
export class TooLarge extends Failure {
  status = 413;
  code = "too-large";
}

/** A count or a depth is past its limit. */
export class TooMany extends Failure {
  status = 429;
  code = "too-many";
}

/** A program did not end in time. */
export class TimedOut extends Failure {
  status = 504;
  code = "timed-out";
}

const REFUSALS = {
  invalid: Invalid,
  denied: Denied,
  "not-found": NotFound,
  conflict: Conflict,
  "too-large": TooLarge,
  "too-many": TooMany,
  "timed-out": TimedOut,
  other: Failure,
};

/**
 * Throws the refusal of a generated binding as a `Failure`.
 * @template T
 * @param {() => T} request
 */
export function refusable(request) {
  try {
    return request();
  } catch (error) {
    if (!(typeof error === "object" && error && "payload" in error)) throw error;
    const refusal = /** @type {import("sideroom:plugin/types@0.1.1").Error} */ (error.payload);
    throw new REFUSALS[refusal.tag](refusal.val);
  }
}
