// A provider's key. The extension signs in by its own code, so its tokens are in the plugin's storage.

import { setting } from "../sdk/config.js";
import { Denied } from "../sdk/failure.js";
import { imply } from "../sdk/manifest.js";
import { Scope, Stored } from "../sdk/storage.js";
import { unabortedSignal } from "./context.js";
import { extension } from "./extension.js";

/**
 * @param {string} provider
 * @returns {Stored<any>}
 */
function credentialsOf(provider) {
  return new Stored(Scope.everywhere(), `credentials:${provider}`, null);
}

/**
 * @param {string} provider
 * @param {any} oauth
 */
export function offerSignIn(provider, oauth) {
  imply({ permissions: ["notices"] });
  extension.commands.set(`login-${provider}`, {
    description: `Sign in to ${oauth.name}`,
    async handler(_, { ui }) {
      credentialsOf(provider).set(await oauth.login(callbacks(ui)));
      ui.notify(`Signed in to ${oauth.name}.`);
    },
  });
  extension.commands.set(`logout-${provider}`, {
    description: `Sign out of ${oauth.name}`,
    handler(_, { ui }) {
      credentialsOf(provider).delete();
      ui.notify(`Signed out of ${oauth.name}.`);
    },
  });
}

/** @param {any} ui */
function callbacks(ui) {
  /** @param {{ message: string }} prompt */
  async function onPrompt({ message }) {
    const answer = await ui.input(message);
    if (answer === undefined) throw new Denied("the sign-in was cancelled");
    return answer;
  }
  return {
    onPrompt,
    onManualCodeInput: () => onPrompt({ message: "Paste the code or the address:" }),
    onAuth: (/** @type {any} */ { url, instructions = "" }) =>
      ui.notify(`Open ${url}\n${instructions}`.trim()),
    onDeviceCode: (/** @type {any} */ { verificationUri, userCode }) =>
      ui.notify(`Open ${verificationUri} and type ${userCode}`),
    onProgress: (/** @type {string} */ text) => ui.notify(text),
    async onSelect(/** @type {{ message: string, options: any[] }} */ { message, options }) {
      const labels = options.map(({ label }) => label);
      return options[labels.indexOf(await ui.select(message, labels))]?.id;
    },
    signal: unabortedSignal(),
  };
}

/**
 * @param {string} provider
 * @param {{ oauth?: any, apiKey?: string }} config
 * @returns {Promise<string | undefined>}
 */
export async function apiKeyOf(provider, { oauth, apiKey }) {
  const stored = credentialsOf(provider);
  let credentials = oauth && stored.get();
  if (credentials && credentials.expires <= Date.now()) {
    credentials = await oauth.refreshToken(credentials, unabortedSignal());
    stored.set(credentials);
  }
  if (credentials) return oauth.getApiKey(credentials);
  const given = setting(`${provider}-api-key`);
  // `$NAME` and `!command` stand for a variable and a program's output, which a plugin has not.
  if (given || !/^[$!]/.test(apiKey ?? "")) return given || apiKey;
  const signIn = oauth ? `, or sign in with /login-${provider}` : "";
  throw new Denied(`${provider} has no key; give the setting ${provider}-api-key${signIn}`);
}
