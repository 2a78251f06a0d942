// Signs in, and shows the view that the address names.

import { CoderHome } from "./coder/home.js";
import { CoderView } from "./coder/view.js";
import { get, session } from "./service.js";
import { SignIn } from "./sign-in.js";
import { Heading, Problem } from "./ui/layout.js";
import { useLoad } from "./ui/loading.js";
import { html, render, useLayoutEffect, useState } from "./ui/preact.js";

// A sign-in link holds its token after "#", which a browser never sends. It leaves the address bar.
function readAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("token")) {
    session.open(link.get("token"));
    const study = link.get("study");
    history.replaceState(null, "", study ? `#/code/${encodeURIComponent(study)}` : "#/");
  }
  const [, place, id = "", view] = location.hash.split("/");
  return { token: session.token, place, id: encodeURIComponent(id), view };
}

async function enter() {
  if (!session.token) return { me: null };
  const me = await get("/v1/me");
  session.signedIn(me.role);
  return { me, ...(me.role !== "coder" && (await import("./lead/routes.js"))) };
}

function signOut() {
  session.close();
  location.reload();
}

function Page() {
  const [address, setAddress] = useState(readAddress);
  const { data, error, retry } = useLoad(enter, [address.token]);
  const follow = () => setAddress(readAddress());
  useLayoutEffect(() => addEventListener("hashchange", follow), []);
  const me = data?.me;

  function content() {
    if (error?.status === 401 || me === null) {
      return html`<${SignIn} isRefused=${Boolean(error)} onToken=${follow} />`;
    }
    if (error) {
      return html`<${Heading}>This did not work<//><${Problem} error=${error} retry=${retry} />`;
    }
    if (!me) return html`<p aria-busy="true">Loading…</p>`;
    if (address.place === "code") {
      return html`<${CoderView} key=${address.id} id=${address.id} me=${me} />`;
    }
    if (me.role === "coder") return html`<${CoderHome} />`;
    return html`<${data.LeadView} address=${address} me=${me} />`;
  }

  const account = html`<div class="account">
    ${me?.role === "administrator" && html`<a href="#/lab">Administration</a>`}
    <span class="soft" dir="auto">${me?.name}</span>
    <button type="button" class="plain" onClick=${signOut}>Sign out</button>
  </div>`;
  return html`
    <header class="top"><a class="brand" href="#/">Nucleate</a>${me && account}</header>
    <main key=${address.token}>${content()}</main>`;
}

render(html`<${Page} />`, document.getElementById("page"));
