// Signs in, and shows the view that the address names.

import { codingView } from "./coder.js";
import { alertBox, card, count, field, fill, form, h, para, soft, submit } from "./dom.js";
import { newStudyView } from "./lead/new-study.js";
import { studyView } from "./lead/study.js";
import { get, list, session } from "./service.js";

const view = document.getElementById("view");
let leaving = new AbortController();

async function show() {
  // A sign-in link holds its token after "#", which a browser never sends. It leaves the address bar.
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("token")) {
    session.open(link.get("token"));
    history.replaceState(null, "", link.has("study") ? `#/code/${encodeURIComponent(link.get("study"))}` : "#/");
  }
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  view.setAttribute("aria-busy", "true");
  const slow = setTimeout(() => signal.aborted || fill(view, h("h1", {}, "Loading…"), soft("If texts are still being prepared, this waits for them.")), 700);
  const content = await (session.token ? route(signal) : Promise.resolve(signIn())).catch(trouble);
  clearTimeout(slow);
  if (signal.aborted) return;
  fill(view, content).setAttribute("aria-busy", "false");
  document.title = `${view.querySelector("h1").textContent} – Nucleate`;
  view.focus({ preventScroll: true });
}

async function route(signal) {
  const me = await get("/v1/me");
  session.signedIn(me.role);
  const signOut = h("button.plain", { onclick: () => (session.close(), location.reload()) }, "Sign out");
  fill(document.getElementById("account"), h("span.soft", {}, me.name), " · ", signOut);
  const [, place, id = "", step] = location.hash.split("/");
  const path = `/v1/studies/${encodeURIComponent(id)}`;
  if (place === "code") return codingView(path, me, signal);
  if (me.role === "coder") return coderHome();
  if (place === "new") return newStudyView(id, signal);
  return place === "study" ? studyView(path, step, show, signal) : leadHome();
}

function trouble(error) {
  if (error.status === 401) return signIn("That link or token is not valid any more.");
  return [h("h1", {}, "This did not work"), card("", fill(alertBox(), error.message), h("button", { onclick: show }, "Try again"))];
}

function signIn(why) {
  fill(document.getElementById("account"));
  const enter = (values) => {
    session.open(encodeURIComponent(values.get("token").trim().replace(/^.*token=|&.*$/g, "")));
    return show();
  };
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "off" });
  return [
    h("h1", {}, "Sign in"),
    card(
      "",
      fill(alertBox(), why),
      para("Open the link that you were sent, or paste it here."),
      form(enter, h("div.row", {}, field("Link or token", token, ".grow"), submit("Sign in"))),
      soft("If Nucleate runs on your own computer, the window that started it says how to get a token."),
    ),
  ];
}

const studyList = (rows) => h("ul.list", {}, rows.map(([href, name, about]) => h("li", {}, h("a", { href, dir: "auto" }, name), h("span.soft", {}, about))));

async function leadHome() {
  const studies = (await list("/v1/studies")).reverse();
  const rows = studies.map((study) => [`#/study/${study.id}`, study.name, `Started ${study.created_at.slice(0, 10)}`]);
  return [
    h("h1", {}, "Your studies"),
    card(
      "",
      para("A study takes a file of texts and a few examples of your concepts, and ends with every text classified and each concept's share estimated."),
      para(h("a.button.main", { href: "#/new" }, "Start a study")),
      studyList(rows),
    ),
  ];
}

async function coderHome() {
  const rows = (await list("/v1/me/studies")).map((work) => [`#/code/${work.study_id}`, work.name, `${count(work.left, "text")} waiting`]);
  return [h("h1", {}, "Your studies"), card("", rows.length ? studyList(rows) : para("You are not in a study yet. Ask its lead for a link."))];
}

addEventListener("hashchange", show);
show();
