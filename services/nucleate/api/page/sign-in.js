import { session } from "./service.js";
import { Field, Form, Submit } from "./ui/forms.js";
import { Card, Heading } from "./ui/layout.js";
import { html } from "./ui/preact.js";

export function SignIn({ isRefused, onToken }) {
  function enter(values) {
    const pasted = values.get("token").trim();
    session.open(encodeURIComponent(pasted.replace(/^.*token=|&.*$/g, "")));
    onToken();
  }
  return html`
    <${Heading}>Sign in<//>
    <${Card}>
      ${isRefused && html`<p class="error" role="alert">That link or token is not valid any more.</p>`}
      <p>Open the link that you were sent, or paste it here.</p>
      <${Form} action=${enter}>
        <div class="row">
          <${Field} label="Link or token" name="token" type="password" autocomplete="off" required grow />
          <${Submit}>Sign in<//>
        </div>
      <//>
      <p class="soft">If Nucleate runs on your own computer, the window that started it says how to
        get a token.</p>
    <//>`;
}
