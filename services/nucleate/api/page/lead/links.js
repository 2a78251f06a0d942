// Sign-in links. Each holds a token, which the service shows only once.

import { list, post, remove } from "../service.js";
import { Button, Field } from "../ui/forms.js";
import { html, useLayoutEffect, useRef } from "../ui/preact.js";

export const validTokens = async () => (await list("/v1/tokens")).filter((one) => !one.revoked_at);

export async function revokeAll({ name, lab }, except) {
  const isOld = (one) => one.lab === lab && one.name === name && one.id !== except;
  for (const { id } of (await validTokens()).filter(isOld)) await remove(`/v1/tokens/${id}`);
}

// The new link comes first, so that a failure leaves nobody without one.
export async function newLink({ name, role, lab }, study) {
  const issued = await post("/v1/tokens", { name, role, lab });
  await revokeAll(issued, issued.id);
  const url = `${location.origin}/#token=${issued.token}${study ? `&study=${study}` : ""}`;
  return { name: issued.name, url };
}

export function ShownLink({ name, url }) {
  const box = useRef();
  useLayoutEffect(() => {
    const input = box.current.querySelector("input");
    input.focus();
    input.select();
  }, [url]);
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const copy = () => navigator.clipboard.writeText(url).then(() => "Copied.");
  return html`<div ref=${box} class="outcome">
    <div class="row">
      <${Field} label="Link for ${name}" value=${url} readonly grow />
      <${Button} action=${copy}>Copy<//>
    </div>
    <p class="soft">
      Send it to them alone: it signs them in. It is shown only now, but can be renewed.
      ${isLocal && " It works only on this computer, unless Nucleate runs on a server."}
    </p>
  </div>`;
}
