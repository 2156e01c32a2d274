import { useState } from "preact/hooks";
import { token } from "../api/client";
import { submitting } from "../ui/keys";
import logo from "../ui/logo.svg";
import { Problem } from "../ui/Notes";
import { t } from "../words";

export function SignIn() {
  const [text, setText] = useState("");
  const signIn = () => {
    const [, fragment] = text.trim().split("#token=");
    token.value = fragment
      ? (new URLSearchParams(`token=${fragment}`).get("token") ?? "")
      : text.trim();
  };
  return (
    <main>
      <form class="centered" onSubmit={submitting(signIn)}>
        <img src={logo} alt="" width={44} height={44} />
        <h1>{t().signIn}</h1>
        <p class="muted">{t().signInHow}</p>
        <Problem text={token.value && t().signInStale} />
        <div class="field-row">
          <input
            required
            pattern="\s*[!-~]+\s*"
            autocomplete="off"
            aria-label={t().signInField}
            placeholder={`${location.origin}/#token=…`}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button type="submit" class="button primary">
            {t().signInSubmit}
          </button>
        </div>
      </form>
    </main>
  );
}
